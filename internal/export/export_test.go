package export

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sujip/internal/model"
)

var formats = []string{"jsonl", "csv", "tsv", "xlsx"}

func written(t *testing.T, format string, columns []model.Column, rows ...model.Item) []byte {
	t.Helper()
	var out bytes.Buffer
	w, err := NewWriter(&out, format, columns)
	if err != nil {
		t.Fatal(err)
	}
	writeAll(t, w, rows)
	return out.Bytes()
}

func writeAll(t *testing.T, w Writer, rows []model.Item) {
	t.Helper()
	for _, row := range rows {
		if err := w.Write(row); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestTextFormats(t *testing.T) {
	columns := []model.Column{{Name: "이름", Type: model.Text}, {Name: "=n", Type: model.Int}, {Name: "tags", Type: model.List}}
	rows := []model.Item{
		{"이름": model.Of("a, \"b\"\nc"), "=n": model.Of("-9007199254740993"), "tags": model.Of(`["x"]`)},
		{"이름": model.Of("-1\t2"), "=n": model.Bad("many", "not a number")},
	}
	for format, want := range map[string]string{
		"jsonl": `{"이름":"a, \"b\"\nc","=n":-9007199254740993,"tags":["x"]}` + "\n" + `{"이름":"-1\u00092","=n":null,"tags":null}` + "\n",
		"csv":   "\ufeff이름,'=n,tags\r\n\"a, \"\"b\"\"\nc\",-9007199254740993,\"[\"\"x\"\"]\"\r\n'-1\t2,,\r\n",
		"tsv":   "\ufeff이름\t'=n\ttags\r\n\"a, \"\"b\"\"\nc\"\t-9007199254740993\t\"[\"\"x\"\"]\"\r\n\"'-1\t2\"\t\t\r\n",
	} {
		if got := string(written(t, format, columns, rows...)); got != want {
			t.Errorf("%s:\n got %q\nwant %q", format, got, want)
		}
	}
}

func TestFormulaGuard(t *testing.T) {
	for _, c := range []struct {
		t          model.Type
		text, want string
	}{
		{model.Text, "=1+1", "'=1+1"},
		{model.Text, "+1", "'+1"},
		{model.Text, "-5", "'-5"},
		{model.Text, "@SUM(A1)", "'@SUM(A1)"},
		{model.Text, "  =1", "'  =1"},
		{model.Text, "\tx", "'\tx"},
		{model.Text, "＝1", "'＝1"},
		{model.Text, "a=1", "a=1"},
		{model.Text, "", `""`},
		{model.Text, "a;=1+1;b", "a;'=1+1;b"},
		{model.Text, "a;\" @x", `"a;"" '@x"`},
		{model.Text, "a\t+1\n-2", "\"a\t'+1\n'-2\""},
		{model.Text, "a,=1", `"a,=1"`},
		{model.Text, "To do:\n- 우유 사기\n- cmd|x!A0", "\"To do:\n- 우유 사기\n'- cmd|x!A0\""},
		{model.HTML, "=1", "'=1"},
		{model.Price, "-19.9", "-19.9"},
		{model.Int, "-1+A1", "'-1+A1"},
		{model.Date, "=TODAY()", "'=TODAY()"},
	} {
		got := string(written(t, "csv", []model.Column{{Name: "v", Type: c.t}}, model.Item{"v": model.Of(c.text)}))
		if want := "\ufeffv\r\n" + c.want + "\r\n"; got != want {
			t.Errorf("%s %q: got %q, want %q", c.t, c.text, got, want)
		}
	}
}

func TestNoSeparatorFindsAFormula(t *testing.T) {
	random, signs := rand.New(rand.NewPCG(3, 4)), []rune(",;\t\r\n\"' =@+a")
	columns := []model.Column{{Name: "a", Type: model.Text}, {Name: "b", Type: model.Text}}
	cell := func() model.Value {
		text := make([]rune, random.IntN(7))
		for i := range text {
			text[i] = signs[random.IntN(len(signs))]
		}
		return model.Of(string(text))
	}
	for range 1000 {
		row := model.Item{"a": cell(), "b": cell()}
		for _, format := range []string{"csv", "tsv"} {
			file := written(t, format, columns, row)
			for _, separator := range ",;\t" {
				reader := csv.NewReader(bytes.NewReader(file))
				reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, true, -1
				rows, err := reader.ReadAll()
				for _, text := range slices.Concat(rows...) {
					if strings.IndexAny(strings.TrimLeft(text, " "), "=@+") == 0 || err != nil {
						t.Fatalf("%q read with %q has the cell %q (%v)", file, separator, text, err)
					}
				}
			}
		}
	}
}

func TestAnyTextComesBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "수", "😀", ",", "\t", "\n", `"`, " ", "<", "&", "]]>", "'", ";"}
	columns := []model.Column{{Name: "a", Type: model.Text}, {Name: "b", Type: model.Text}}
	rows := make([]model.Item, 300)
	for i := range rows {
		text := "x"
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		rows[i] = model.Item{"a": model.Of(text), "b": model.Of(strconv.Itoa(i))}
	}
	for format, separator := range map[string]rune{"csv": ',', "tsv": '\t'} {
		reader := csv.NewReader(bytes.NewReader(written(t, format, columns, rows...)))
		reader.Comma = separator
		records, err := reader.ReadAll()
		if err != nil || len(records) != len(rows)+1 {
			t.Fatalf("%s: %d records, %v", format, len(records), err)
		}
		for i, row := range rows {
			if got := records[i+1][0]; got != row["a"].Text {
				t.Errorf("%s: got %q, want %q", format, got, row["a"].Text)
			}
		}
	}
	sheet := readWorkbook(t, written(t, "xlsx", columns, rows...))["Rows"]
	for i, row := range rows {
		if got := sheet[i+1].Cells[0].Text; got != row["a"].Text {
			t.Errorf("xlsx: got %q, want %q", got, row["a"].Text)
		}
	}
}

func TestUnknownFormat(t *testing.T) {
	if _, err := NewWriter(io.Discard, "xls", nil); err == nil || !strings.Contains(err.Error(), "xlsx") {
		t.Errorf("got %v, want an error that lists the formats", err)
	}
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailedWriteIsReported(t *testing.T) {
	for _, format := range formats {
		w, err := NewWriter(fullDisk{}, format, []model.Column{{Name: "v", Type: model.Text}})
		if err == nil {
			err = errors.Join(w.Write(model.Item{"v": model.Of("x")}), w.Close())
		}
		if !errors.Is(err, errFull) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

// BenchmarkWrite takes one row for each iteration: -benchtime 1000000x is a million rows.
func BenchmarkWrite(b *testing.B) {
	columns := []model.Column{
		{Name: "id", Type: model.Int}, {Name: "title", Type: model.Text}, {Name: "url", Type: model.URL},
		{Name: "price", Type: model.Price}, {Name: "seen", Type: model.DateTime},
	}
	for _, format := range formats {
		b.Run(format, func(b *testing.B) {
			w, err := NewWriter(io.Discard, format, columns)
			if err != nil {
				b.Fatal(err)
			}
			random := rand.New(rand.NewPCG(1, 2))
			row := model.Item{"price": model.Of("1299.9"), "seen": model.Of("2025-09-03T05:05:00Z")}
			for b.Loop() {
				id := strconv.Itoa(random.IntN(1e12))
				row["id"], row["title"], row["url"] = model.Of(id), model.Of("오늘의 시세, "+id), model.Of("https://shop.example/item/"+id)
				if err := w.Write(row); err != nil {
					b.Fatal(err)
				}
			}
			if err := w.Close(); err != nil {
				b.Fatal(err)
			}
		})
	}
}
