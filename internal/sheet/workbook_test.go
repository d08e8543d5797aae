package sheet

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"
)

// book packs a workbook. Each sheet is its attributes and the inside of its worksheet element.
func book(tb testing.TB, properties string, sheets ...[2]string) []byte {
	tb.Helper()
	parts := map[string]string{
		"xl/sharedStrings.xml": `<sst><si><t>name</t></si><si><r><t>東</t></r><r><t>京_x000D_` + "\n" + `都</t></r><rPh><t>トウキョウ</t></rPh></si></sst>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="yyyy&quot;년&quot;\ m&quot;월&quot;\ h:mm"/><numFmt numFmtId="165" formatCode="00000"/>` +
			`<numFmt numFmtId="166" formatCode="[Red]#,##0&quot; days&quot;"/></numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>` +
			`<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="166"/><xf numFmtId="10"/><xf numFmtId="20"/></cellXfs></styleSheet>`,
	}
	list, links := "", `<Relationship Id="a" Type="x/styles" Target="styles.xml"/><Relationship Id="b" Type="x/sharedStrings" Target="/xl/sharedStrings.xml"/>`
	for i, s := range sheets {
		list += fmt.Sprintf(`<sheet %s r:id="s%d"/>`, s[0], i)
		links += fmt.Sprintf(`<Relationship Id="s%d" Type="x/worksheet" Target="worksheets/%[1]d.xml"/>`, i)
		parts[fmt.Sprintf("xl/worksheets/%d.xml", i)] = "<worksheet>" + s[1] + "</worksheet>"
	}
	parts["xl/workbook.xml"] = "<workbook><workbookPr " + properties + "/><sheets>" + list + "</sheets></workbook>"
	parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + links + "</Relationships>"
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, text := range parts {
		part, err := archive.Create(name)
		if err == nil {
			_, err = part.Write([]byte(text))
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes()
}

// grid writes rows whose cells are split by |. A cell that is no markup is a text.
func grid(rows ...string) string {
	out := "<sheetData>"
	for _, row := range rows {
		out += "<row>"
		for cell := range strings.SplitSeq(row, "|") {
			if !strings.HasPrefix(cell, "<") {
				cell = `<c t="inlineStr"><is><t>` + cell + "</t></is></c>"
			}
			out += cell
		}
		out += "</row>"
	}
	return out + "</sheetData>"
}

func readBook(file []byte, name string, wanted ...string) string {
	s, err := XLSX(file, name, wanted)
	return cells(s, err, wanted...)
}

func TestACellGivesWhatItsFormatMeans(t *testing.T) {
	for cell, want := range map[string]string{
		`<c t="s"><v>1</v></c>`:                         "東京\n都",
		`<c><v>0.30000000000000004</v></c>`:             "0.3",
		`<c><v>1.5E-3</v></c>`:                          "0.0015",
		`<c><v>9007199254740993</v></c>`:                "9007199254740993",
		`<c s="1"><v>45903</v></c>`:                     "2025-09-03",
		`<c s="2"><v>45903.586805555555</v></c>`:        "2025-09-03 14:05:00",
		`<c s="3"><v>6236</v></c>`:                      "06236",
		`<c s="4"><v>45903</v></c>`:                     "45903",
		`<c s="5"><v>0.125</v></c>`:                     "12.5%",
		`<c s="6"><v>0.5</v></c>`:                       "12:00:00",
		`<c t="b"><v>0</v></c>`:                         "FALSE",
		`<c><f>1+1</f><v>2</v></c>`:                     "2",
		`<c><f>1+1</f><v/></c>`:                         "!",
		`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`:         "!",
		`<c t="s"><v>7</v></c>`:                         "error: ",
		`<c r="XFE2" t="str"><v>beyond the end</v></c>`: "error: ",
	} {
		file := book(t, "", [2]string{`name="a"`, grid(`<c t="s"><v>0</v></c>`, cell)})
		if got := readBook(file, "", "name"); got != want && (want != "error: " || !strings.HasPrefix(got, want)) {
			t.Errorf("%s: got %q, want %q", cell, got, want)
		}
	}
	mac := book(t, `date1904="1"`, [2]string{`name="a"`, grid("name", `<c s="1"><v>44441</v></c>`)})
	if got := readBook(mac, "", "name"); got != "2025-09-03" {
		t.Errorf("a date that counts from 1904: got %q", got)
	}
}

func TestSheetsAndMergedCells(t *testing.T) {
	prices := grid("Prices of May", "region|price|", "|min|max", "east|1|2", "|3|4") +
		`<mergeCells count="4"><mergeCell ref="A4:A5"/><mergeCell ref="A1:C1"/><mergeCell ref="A2:A3"/><mergeCell ref="B2:C2"/></mergeCells>`
	file := book(t, "", [2]string{`name="old" state="hidden"`, grid("region|max", "west|9")}, [2]string{`name="Read me"`, grid("Hello")}, [2]string{`name="May"`, prices})
	for name, want := range map[string]string{"": "east|2/east|4", " may": "east|2/east|4", "2": "east|2/east|4", "old": "west|9"} {
		if got := readBook(file, name, "region", "max"); got != want {
			t.Errorf("sheet %q: got %q, want %q", name, got, want)
		}
	}
	if got := readBook(file, "June", "region"); !strings.Contains(got, `"May"`) {
		t.Errorf("a missing sheet does not name the others: %s", got)
	}
}

func TestAWorkbookThatIsCutOrTooLargeIsRefused(t *testing.T) {
	whole := book(t, "", [2]string{`name="a"`, grid("name", "pear")})
	for want, file := range map[string][]byte{
		"cut or damaged":  whole[:len(whole)-30],
		"unpacks to over": book(t, "", [2]string{`name="a"`, strings.Repeat(" ", 24<<20)}),
		"one value has":   book(t, "", [2]string{`name="a"`, grid("name", strings.Repeat("x", 2<<20))}),
		"invalid char":    book(t, "", [2]string{`name="a"`, `<!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]>` + grid("name", "&e;")}),
	} {
		if got := readBook(file, "", "name"); !strings.Contains(got, want) {
			t.Errorf("got %.200q, want %q", got, want)
		}
	}
}

func FuzzWorksheet(f *testing.F) {
	f.Add(grid("name|b", `<c r="B2" s="2"><v>1.5</v></c>`, `<c t="s"><v>1</v></c>`)+`<mergeCell ref="A2:B3"/>`, "[h]:mm")
	f.Fuzz(func(t *testing.T, inside, format string) {
		readBook(book(t, "", [2]string{`name="a"`, inside}), "", "name")
		if cell := parseFormat(format).cell("45903.5", false); cell.Text == "" {
			t.Errorf("the format %q loses its number", format)
		}
	})
}
