package export

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"sujip/internal/model"
)

// rowGroupBytes is how much text goes into a row group, which is held in memory until it is whole.
const rowGroupBytes = 24 << 20

// columnar writes Parquet.
type columnar struct {
	out      *parquet.GenericWriter[any] // its schema is known only at run time
	columns  []model.Column
	encoders []encoder
	rows     []parquet.Row // always one, which is used again
	held     int
}

// NewParquet starts a Parquet file. Its decimal columns keep the values that widths has seen exactly.
func NewParquet(w io.Writer, columns []model.Column, widths Widths) Writer {
	c := &columnar{columns: columns, rows: []parquet.Row{make(parquet.Row, len(columns))}}
	root := orderedGroup{parquet.Group{}, columns}
	options := []parquet.WriterOption{parquet.Compression(&parquet.Snappy), parquet.DefaultEncoding(&parquet.Plain)}
	for _, column := range columns {
		node, encode := parquetType(column.Type, widths[column.Name])
		root.Group[column.Name], c.encoders = parquet.Optional(node), append(c.encoders, encode)
		// The least and the greatest of a text column would put whole articles into each page's header.
		if node.Type().Kind() == parquet.ByteArray {
			options = append(options, parquet.SkipPageBounds(column.Name), parquet.SkipPageStatistics(column.Name))
		}
	}
	c.out = parquet.NewGenericWriter[any](w, append(options, parquet.NewSchema("row", root))...)
	return c
}

func (c *columnar) Write(row model.Item) error {
	for i, column := range c.columns {
		v := row[column.Name]
		if !v.IsSet() {
			c.rows[0][i] = parquet.NullValue().Level(0, 0, i)
			continue
		}
		encoded, ok := c.encoders[i](v.Text)
		if !ok {
			return fmt.Errorf("the row with _id %s has %q in %s, which a Parquet column of type %s cannot hold: correct that row, or export as jsonl",
				cmp.Or(row["_id"].Text, "?"), model.Excerpt(v.Text), column.Name, column.Type)
		}
		c.rows[0][i] = encoded.Level(0, 1, i)
		c.held += len(v.Text)
	}
	if _, err := c.out.WriteRows(c.rows); err != nil || c.held < rowGroupBytes {
		return err
	}
	c.held = 0
	return c.out.Flush()
}

func (c *columnar) Close() error { return c.out.Close() }

// orderedGroup keeps the table's order of columns, which parquet.Group would sort by name.
type orderedGroup struct {
	parquet.Group
	columns []model.Column
}

func (g orderedGroup) Fields() []parquet.Field {
	place := func(field parquet.Field) int {
		return slices.IndexFunc(g.columns, func(c model.Column) bool { return c.Name == field.Name() })
	}
	return slices.SortedFunc(slices.Values(g.Group.Fields()), func(a, b parquet.Field) int { return place(a) - place(b) })
}
