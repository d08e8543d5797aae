package extract

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
)

func converterFor(t *testing.T, field string) (*Converter, model.Column) {
	t.Helper()
	cfg, err := config.Parse(filepath.Join(t.TempDir(), "sujip.yaml"),
		[]byte("sources: [{name: s, url: 'https://shop.example/list/?p=1', timezone: Asia/Seoul, key: [], fields: {f: {select: b, "+field+"}}}]"))
	if err != nil {
		t.Fatal(err)
	}
	return NewConverter(cfg.Sources[0]), cfg.Sources[0].Outputs[0].Column
}

func TestAConversionSaysWhatItLoses(t *testing.T) {
	read := time.Date(2025, 9, 3, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		from                    model.Type
		text, field, want, loss string
	}{
		{model.Text, "1,417,500원", "type: int", "1417500", ""},
		{model.Text, "1.200", "type: number", "", "locale"},
		{model.Text, "N/A", "type: price", "", "no price"},
		{model.Text, "2 days ago", "type: date", "2025-09-01", ""},
		{model.Text, "a < b & c", "type: html", "a &lt; b &amp; c", ""},
		{model.Text, "/item/1", "type: url", "https://shop.example/item/1", ""},
		{model.Text, "item/1", "type: url", "", "relative"},
		{model.Text, "5", "type: int, all: true", "[5]", ""},
		{model.Number, "1.085", "type: price", "1.085", ""},
		{model.Number, "19.9", "type: int", "", " "},
		{model.Int, "-5", "type: text", "-5", ""},
		{model.Int, "20250903", "type: date", "2025-09-03", ""},
		{model.Date, "2025-09-03", "type: int", "", "no number"},
		{model.Date, "2025-09-03", "type: datetime", "2025-09-02T15:00:00Z", ""},
		{model.DateTime, "2025-09-02T15:00:00Z", "type: date", "2025-09-03", ""},
		{model.DateTime, "2025-09-02T16:00:00Z", "type: date", "2025-09-03", "time of day"},
		{model.HTML, "<p>Tea &amp; cake</p>", "type: text", "Tea & cake", "markup"},
		{model.List, `["a"]`, "type: text", "a", ""},
		{model.List, `[1.085,2]`, "type: number", "1.085", "first"},
	} {
		converter, column := converterFor(t, c.field)
		v, loss := converter.Convert(c.from, column, c.text, read)
		if v.Text != c.want || (loss == "") != (c.loss == "") || !strings.Contains(loss, c.loss) {
			t.Errorf("%s %q as %s: got %q (%s), want %q (%s)", c.from, c.text, c.field, v.Text, loss, c.want, c.loss)
		}
	}
}

func TestStoredValuesSettleEachOther(t *testing.T) {
	converter, column := converterFor(t, "type: number")
	for _, text := range []string{"37.566", "37.5665"} {
		converter.Convert(model.Text, column, text, time.Time{})
	}
	if !converter.Settle() {
		t.Fatal("the values showed nothing")
	}
	if v, loss := converter.Convert(model.Text, column, "37.566", time.Time{}); v.Text != "37.566" || loss != "" {
		t.Errorf("got %q (%s)", v.Text, loss)
	}
}
