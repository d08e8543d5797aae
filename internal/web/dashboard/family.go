package dashboard

import (
	"slices"

	"sujip/internal/model"
)

// family is a row's parent and children, as its page shows them.
type family struct {
	Parent, ParentID string
	Children         []childRows
}

type childRows struct {
	Table   string
	Columns []model.Column
	Rows    []rowLine
	More    bool
}

func (v *visit) family(table string, id int64, row model.Item) (f family, err error) {
	parent, pages, err := v.app.Family(v.ctx, table, id, rowsPerPage)
	if f.Parent = parent; parent != "" {
		f.ParentID = row[model.ParentColumn].Text
	}
	for _, page := range pages {
		children := childRows{Table: page.Table.Name, More: page.Next != 0,
			Columns: slices.DeleteFunc(page.Table.Columns, func(c model.Column) bool { return c.Name == model.ParentColumn })}
		for _, child := range page.Rows {
			line := rowLine{ID: child["_id"].Text}
			for _, column := range children.Columns {
				line.Cells = append(line.Cells, v.cell(column, child[column.Name], inTable))
			}
			children.Rows = append(children.Rows, line)
		}
		f.Children = append(f.Children, children)
	}
	return f, err
}
