package app

import (
	"context"
	"io"

	"sujip/internal/export"
	"sujip/internal/model"
	"sujip/internal/store"
)

// exportWriter starts a table's file. For Parquet it first reads the decimal columns, whose places the file must state.
func exportWriter(ctx context.Context, db *store.Store, table store.Table, in ExportInput, out io.Writer) (export.Writer, error) {
	if in.Format != "parquet" {
		return export.NewWriter(out, in.Format, table.AllColumns())
	}
	widths, decimals := export.Widths{}, export.DecimalColumns(table.Columns)
	if len(decimals) > 0 {
		err := db.EachValue(ctx, table.Name, decimals, func(row model.Item) error {
			widths.Add(row, decimals)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return export.NewParquet(out, table.AllColumns(), widths), nil
}
