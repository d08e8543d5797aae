package export

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// inDuckDB writes rows as Parquet, and returns what another program says of the file, which its query calls t.
func inDuckDB(t *testing.T, query string, columns []model.Column, rows ...model.Item) string {
	t.Helper()
	program, widths := testkit.Program(t, "duckdb"), Widths{}
	for _, row := range rows {
		widths.Add(row, DecimalColumns(columns))
	}
	var out bytes.Buffer
	writeAll(t, NewParquet(&out, columns, widths), rows)
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "t.parquet"), out.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	duck := exec.CommandContext(t.Context(), program, "-list", "-noheader", "-c",
		"SET autoinstall_known_extensions = false; CREATE VIEW t AS FROM 't.parquet'; "+query)
	duck.Dir = folder
	said, err := duck.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	return strings.TrimSpace(string(said))
}

func TestDuckDBReadsParquetWithItsTypes(t *testing.T) {
	columns := []model.Column{{Name: "이름", Type: model.Text}, {Name: "n", Type: model.Int}, {Name: "price", Type: model.Price},
		{Name: "rate", Type: model.Number}, {Name: "day", Type: model.Date}, {Name: "at", Type: model.DateTime},
		{Name: "open", Type: model.Bool}, {Name: "tags", Type: model.List}}
	row := func(texts ...string) model.Item {
		item := model.Item{}
		for i, text := range texts {
			item[columns[i].Name] = model.Of(text)
		}
		return item
	}
	got := inDuckDB(t, `SELECT string_agg(column_type, ' ') FROM (DESCRIBE t); SELECT * REPLACE (epoch("at") AS "at") FROM t`, columns,
		row("=한\xff", "-9007199254740993", "-19.99", "0.000000000012", "1969-12-31", "2025-09-03T05:05:00Z", "false", `["x"]`),
		row("", "0", "12345678901234567890123456789"), row())
	want := `VARCHAR BIGINT DECIMAL(38,9) DECIMAL(38,12) DATE TIMESTAMP WITH TIME ZONE BOOLEAN JSON
=한` + "\uFFFD" + `|-9007199254740993|-19.990000000|0.000000000012|1969-12-31|1756875900.0|false|["x"]
|0|12345678901234567890123456789.000000000|NULL|NULL|NULL|NULL|NULL
NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := inDuckDB(t, "SELECT count(*) FROM t", columns); got != "0" {
		t.Errorf("an empty table has %s rows", got)
	}
}

func TestLongTextsGoIntoSeveralRowGroups(t *testing.T) {
	long := model.Item{"body": model.Of(strings.Repeat("x", rowGroupBytes/2))}
	got := inDuckDB(t, "SELECT count(*), min(length(body)) = max(length(body)) FROM t; SELECT num_row_groups FROM parquet_file_metadata('t.parquet')",
		[]model.Column{{Name: "body", Type: model.Text}}, long, long, long)
	if got != "3|true\n2" {
		t.Errorf("got %s", got)
	}
}

func TestParquetRefusesWhatItWouldChange(t *testing.T) {
	for text, as := range map[string]model.Type{"n/a": model.Price, "0.0000000001": model.Number, strings.Repeat("9", 30): model.Number,
		"1.5": model.Int, "soon": model.Date, "today": model.DateTime, "maybe": model.Bool, "[": model.List} {
		err := NewParquet(io.Discard, []model.Column{{Name: "a", Type: as}}, nil).Write(model.Item{"_id": model.Of("7"), "a": model.Of(text)})
		if err == nil || !strings.Contains(err.Error(), "_id 7") {
			t.Errorf("%s as %s: %v", text, as, err)
		}
	}
}
