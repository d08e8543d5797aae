package cli

import (
	"bytes"
	"fmt"

	"sujip/internal/config"
)

type schemaCmd struct{}

func (*schemaCmd) Help() string {
	return `Example:

    sujip schema > sujip.schema.json

Then start sujip.yaml with this line:

    # yaml-language-server: $schema=sujip.schema.json`
}

func (*schemaCmd) Run(e *env) error {
	schema, err := config.Schema()
	if err == nil {
		_, err = fmt.Fprintf(e.out, "%s\n", bytes.TrimSpace(schema))
	}
	return err
}
