package cli

import (
	"cmp"
	"strings"

	"sujip/internal/app"
	"sujip/internal/k8s"
)

type k8sCmd struct {
	Image     string `required:"" placeholder:"IMAGE" help:"The container image, whose entry point is sujip."`
	Workers   *int   `placeholder:"N" help:"Print Deployments with this many workers, and no CronJobs."`
	Name      string `default:"sujip" help:"What every object's name starts with."`
	Namespace string `placeholder:"NAME" help:"The namespace of every object (default: kubectl's)."`
	Secret    string `placeholder:"NAME" help:"The Secret that holds the config's variables (default: as --name)."`
}

func (*k8sCmd) Help() string {
	return `The config goes into a ConfigMap as it is written. Its variables come from a
Secret that you make; here, stand-ins will do for them.

Examples:

    sujip k8s --image registry.example/sujip:1.0 | kubectl apply -f -
    sujip k8s --image registry.example/sujip:1.0 --workers 4`
}

func (c *k8sCmd) Run(e *env) error {
	if c.Workers != nil && *c.Workers < 1 {
		return app.Invalidf("--workers must be 1 or more")
	}
	a, err := e.load()
	if err != nil {
		return err
	}
	release, err := a.Manifests(k8s.Options{Image: c.Image, Name: c.Name, Namespace: c.Namespace,
		Secret: cmp.Or(c.Secret, c.Name), Workers: orZero(c.Workers)})
	if err != nil {
		return err
	}
	if len(release.Variables) > 0 {
		e.say("The pods take %s from a Secret: kubectl create secret generic %s --from-env-file=FILE",
			strings.Join(release.Variables, ", "), release.Secret)
	}
	return release.Write(e.out)
}
