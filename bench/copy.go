package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// copy copies the table of the export into another SQLite file, and into the server if there is one.
func (b *bench) copy(ctx context.Context) error {
	fmt.Printf("copy: %d rows\n", products)
	p, _, err := b.collectProducts(ctx)
	if err != nil {
		return err
	}
	defer p.remove()
	targets := [][2]string{{"into SQLite", filepath.Join(p.dir, "copy.db")}}
	if server := os.Getenv(serverVariable); server != "" {
		if p.schema, err = newSchema(server); err != nil {
			return err
		}
		targets = append(targets, [2]string{"into PostgreSQL", p.schema.url})
	}
	for _, into := range targets {
		c, err := measure(ctx, io.Discard, b.sujip, "copy", into[1], "-c", p.config())
		if err != nil {
			return err
		}
		if err := b.countProducts(ctx, p, into[1]); err != nil {
			return err
		}
		show(into[0], c)
		b.atMost("  MB", c.MB, 150)
	}
	return nil
}

func (b *bench) countProducts(ctx context.Context, p *project, database string) error {
	config := filepath.Join(p.dir, "copy.yaml")
	if err := os.WriteFile(config, fmt.Appendf(nil, "database: %q\n", database), 0o600); err != nil {
		return err
	}
	var lines lineCounter
	_, err := measure(ctx, &lines, b.sujip, "export", "products", "-c", config)
	if err == nil && lines != products {
		err = fmt.Errorf("the copy has %d rows, and not %d", lines, products)
	}
	return err
}
