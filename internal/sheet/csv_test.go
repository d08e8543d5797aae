package sheet

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// cells returns the wanted columns, a line for each row. A cell with a fault is "!".
func cells(s *Sheet, err error, wanted ...string) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var lines []string
	for row, err := range s.Rows() {
		if err != nil {
			return "error: " + err.Error()
		}
		var texts []string
		for _, name := range wanted {
			for _, col := range s.Headings.Find(name) {
				if cell := row.At(col); cell.Fault != "" {
					texts = append(texts, "!")
				} else {
					texts = append(texts, cell.Text)
				}
			}
		}
		lines = append(lines, strings.Join(texts, "|"))
	}
	return strings.Join(lines, "/")
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const plain = "pear|1/fig|2"
	for text, want := range map[string]string{
		"name,unit price\npear,1\nfig,2":                                      plain,
		"name;unit price;\r\npear;1;\r\n;;\r\nfig;2;\r\n\x1a":                 plain,
		"name\tunit price\rpear\t1\rfig\t2\r":                                 plain,
		"sep=|\r\nname|unit price\r\npear|1\r\nfig|2\r\n":                     plain,
		"Name\nas of May, 2025\n\n\" NAME \", \"Unit_Price\"\npear,1\nfig,2":  plain,
		"name,unit price\npear,1\n\ufeffname,unit price\nfig,2\n":             plain,
		"name,unit price\npear,1\nfig,2\n\nSource: the market":                plain,
		"name,unit price\npear,1\n\nplum,\nfig,2\n":                           "pear|1/plum|/fig|2",
		"name,unit price\n5\" disk,=\"007\"\n\"Big\" sale,\"a\r\n\"\"b\"\"\"": "5\" disk|007/\"Big\" sale|a\n\"b\"",
		"name;unit price\npear, ripe;1,5\n":                                   "pear, ripe|1,5",
		"name,unit price\npear,#DIV/0!\n":                                     "pear|!",
		"unit price\n1,200\n3,400\n":                                          "1,200/3,400",
		"name,unit price\npear, ripe,1\nfig,2\n":                              "!|!/fig|2",
		"name,unit price\n\"pear,1\nfig,2\n":                                  "error: a quote in line 2",
		"name,unit price\n\"pear,1\nfig,\"2\"\n":                              "error: a quote in line 2",
		"name,unit price,note\npear,1,x\nfig,2":                               "error: the CSV stops in line 3",
	} {
		wanted := []string{"name", "unit price"}
		s, err := CSV(text, wanted)
		if got := cells(s, err, wanted...); got != want && (!strings.HasPrefix(want, "error") || !strings.Contains(got, want[len("error: "):])) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestWhatAWriterQuotesComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var file bytes.Buffer
		w := csv.NewWriter(&file)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "separator"), rapid.Bool().Draw(t, "crlf")
		records, want := [][]string{{"id", "text"}}, []string{}
		for _, text := range rapid.SliceOf(rapid.StringMatching("[a가,;|\t\n\" ]{0,6}z")).Draw(t, "texts") {
			records, want = append(records, []string{"1", text}), append(want, "1|"+text)
		}
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		s, err := CSV(file.String(), records[0])
		if got := cells(s, err, records[0]...); got != strings.Join(want, "/") {
			t.Fatalf("%q gives %q", &file, got)
		}
	})
}

func FuzzCSV(f *testing.F) {
	f.Add("title\n\na;b\r\n\"1\"\"\";=\"2\"\r\n")
	f.Add("sep=,\na,b,\n1,2,3,4\n\n※ note")
	f.Fuzz(func(t *testing.T, text string) {
		for _, wanted := range [][]string{nil, {"a", "b#1"}} {
			s, err := CSV(text, wanted)
			if got := cells(s, err, wanted...); len(got) > 300+20*len(text)*(1+strings.Count(text, "a")+strings.Count(text, "A")) {
				t.Errorf("%d bytes give %d", len(text), len(got))
			}
		}
	})
}
