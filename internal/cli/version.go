package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

// version is set by the release build, with -ldflags "-X sujip/internal/cli.version=1.2.3".
var version string

// currentVersion falls back on what the Go tool noted of the checkout.
func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "dev"
}

type versionCmd struct {
	JSON bool `help:"Print a line of JSON."`
}

func (*versionCmd) Help() string {
	return `Example:

    sujip version`
}

func (c *versionCmd) Run(e *env) error {
	build := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{currentVersion(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if c.JSON {
		return printJSON(e.out, build)
	}
	_, err := fmt.Fprintf(e.out, "sujip %s (%s, %s)\n", build.Version, build.Go, build.Platform)
	return err
}
