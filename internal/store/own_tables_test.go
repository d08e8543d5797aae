package store

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestEveryTableOfSujipsIsDescribed(t *testing.T) {
	f := openFixture(t, filepath.Join(t.TempDir(), "sujip.db"))
	var described []string
	for _, own := range ownTables() {
		described = append(described, own.name)
		columns := got(f.physicalColumns(t.Context(), own.name))
		for _, name := range append([]string{own.source, own.run}, own.tables...) {
			if name != "" && !columns[name] {
				t.Errorf("%s has no column %s", own.name, name)
			}
		}
		if columns["source"] && own.source == "" || columns["run"] && own.source+own.run == "" || columns["table_name"] && len(own.tables) == 0 {
			t.Errorf("%s has a column for a source, a run or a table, which ownTables must name", own.name)
		}
	}
	slices.Sort(described)
	made := got(f.ask("SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE 'sujip%' ORDER BY name"))
	same(t, "the tables in ownTables", described, strings.Fields(made))
}
