package chart

import (
	"bytes"
	"image/png"
	"strings"
	"testing"

	"sujip/internal/model"
)

// chartOf draws rows given as "x,series,y x,series,y".
func chartOf(kind, text string) (*Picture, error) {
	var rows [][]model.Value
	for line := range strings.FieldsSeq(text) {
		var row []model.Value
		for cell := range strings.SplitSeq(line, ",") {
			row = append(row, model.Of(cell))
		}
		rows = append(rows, row)
	}
	return NewPicture(kind, []model.Column{{Name: "x"}, {Name: "series"}, {Name: "y", Type: model.Number}}, rows)
}

func TestALineRunsThroughTimeAndBreaksWhereAValueIsMissing(t *testing.T) {
	chart, err := chartOf("line", "2025-09-04,가람,20 2025-09-03,가람,10 2025-09-05,가람, 2025-09-06,가람,15")
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(chart.PNG))
	if err != nil {
		t.Fatal(err)
	}
	heightAt := func(percent int) int {
		for y := range height {
			if r, _, b, _ := picture.At(width*percent/100, y).RGBA(); b > 2*r {
				return height - y
			}
		}
		return 0
	}
	if early, late, gap := heightAt(20), heightAt(35), heightAt(63); early == 0 || late <= early || gap != 0 {
		t.Errorf("the line is at %d, then %d, and at %d on the day with no value", early, late, gap)
	}
}

func TestLabelsThatCannotBeDrawnGoIntoAKey(t *testing.T) {
	chart, err := chartOf("bar", "가람,a,3 나래,a,-1")
	if err != nil || strings.Join(chart.Key, " ") != "1: 가람 2: 나래" {
		t.Errorf("got %v, %v", chart, err)
	}
}

func TestRowsThatShareALabelAreAllDrawn(t *testing.T) {
	for _, kind := range []string{"bar", "line"} {
		chart, err := chartOf(kind, "가람,a,3 가람,b,4 나래,a,5 가람,a,9")
		if err != nil || strings.Join(chart.Key, " ") != "1: 가람 2: 나래 3: 가람" || len(chart.Legend[0].values) != 3 {
			t.Errorf("%s: got %v, %v", kind, chart, err)
		}
	}
}

func TestOddRanges(t *testing.T) {
	for _, rows := range []string{"1,a,0", "1,a,5 2,a,5", "1,a,0.00001 2,a,0.00002", "1,a,-9000000000000000000 2,a,9000000000000000000 3,a,"} {
		for _, kind := range []string{"line", "bar"} {
			if _, err := chartOf(kind, rows); err != nil {
				t.Errorf("%s of %s: %v", kind, rows, err)
			}
		}
	}
	if _, err := chartOf("line", "1,a,"); err == nil {
		t.Error("nothing was drawn as a chart")
	}
}

func TestTicks(t *testing.T) {
	for want, at := range map[string][2]float64{"0": {1e-17, 0.1}, "0.3": {0.30000000000000004, 0.1}, "1500": {1500, 500}, "120k": {120000, 20000}, "-4M": {-4e6, 2e6}} {
		if got := (axis{step: at[1]}).shortLabel(at[0]); got != want {
			t.Errorf("%v: got %s, want %s", at, got, want)
		}
	}
}
