package cli

import (
	"context"

	"sujip/internal/config"
	"sujip/internal/mcp"
)

type mcpCmd struct{}

func (*mcpCmd) Help() string {
	return `An agent's client starts this command. Without a config it can still read pages and postings.

Example:

    sujip mcp -c /srv/collect/sujip.yaml`
}

func (*mcpCmd) Run(ctx context.Context, e *env) error {
	a, err := e.loadOptional()
	if err != nil {
		return err
	}
	backend := a.StartOnDemand(ctx, func() (*config.Config, error) { return config.Load(e.configPath()) })
	defer backend.Stop()
	return mcp.ServeStdio(ctx, backend, a.Version)
}
