package cli

import (
	"context"
	"fmt"
)

type backupCmd struct {
	File string `arg:"" help:"The copy to write. It must not exist yet."`
}

func (*backupCmd) Help() string {
	return `The copy is whole and checked, and sujip may go on running meanwhile. For a database server it names that server's own tool.

Example:

    sujip backup backups/2025-09-03.db`
}

func (c *backupCmd) Run(ctx context.Context, e *env) error {
	a, err := e.loadOptional() // `posting` stores rows with none
	if err != nil {
		return err
	}
	if err := a.Backup(ctx, c.File); err != nil {
		return err
	}
	_, err = fmt.Fprintf(e.out, "Wrote and checked %s.\n", printable(c.File))
	return err
}
