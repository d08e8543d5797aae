package dashboard

import (
	"strings"
	"testing"
	"time"

	"sujip/internal/model"
)

func TestCells(t *testing.T) {
	l := locale{english, time.FixedZone("KST", 9*3600)}
	for _, c := range []struct {
		name       string
		of         model.Type
		text, want string
	}{
		{"won", model.Int, "-9223372036854775807", "-9,223,372,036,854,775,807"},
		{"won", model.Int, "-123", "-123"},
		{"rate", model.Number, "1234.56789", "1,234.56789"},
		{"release_year", model.Int, "2026", "2026"},
		{"at", model.DateTime, "2025-09-02T16:30:00Z", "2025-09-03 01:30:00"},
		{"tags", model.List, `["a","b"]`, "a · b"},
		{"sizes", model.List, `[1,2]`, "[1,2]"},
		{"title", model.Text, strings.Repeat("가", inTable+1), strings.Repeat("가", inTable) + "…"},
	} {
		if got := l.cell(model.Column{Name: c.name, Type: c.of}, model.Of(c.text), inTable).Text; got != c.want {
			t.Errorf("%s: got %s, want %s", c.text, got, c.want)
		}
	}
}
