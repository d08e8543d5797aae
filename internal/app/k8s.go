package app

import "sujip/internal/k8s"

// Manifests plans the Kubernetes objects that run the config.
func (a *App) Manifests(options k8s.Options) (*k8s.Release, error) {
	release, err := k8s.Plan(a.Config, options)
	if err != nil {
		return nil, Invalid(err)
	}
	a.warn()
	for _, note := range release.Notes {
		a.Log.Warn(note)
	}
	return release, nil
}
