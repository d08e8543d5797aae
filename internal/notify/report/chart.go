package report

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"sujip/internal/model"
)

// maxBars is how many bars still have room to be told apart.
const maxBars = 120

// Chart is a picture, with the words that go beside it. They are not drawn, since the binary has no Korean font.
type Chart struct {
	PNG    []byte
	Legend []Series
	// Key explains the numbers on the x axis, where its labels could not be drawn.
	Key []string
	// More is how many series were left out.
	More int
}

// Series is one line, or one colour of bars.
type Series struct {
	Name   string
	colour color.RGBA
	values map[string]float64 // by x
}

// Colour returns the series' colour for CSS.
func (s Series) Colour() string {
	return fmt.Sprintf("#%02x%02x%02x", s.colour.R, s.colour.G, s.colour.B)
}

func palette() []color.RGBA {
	return []color.RGBA{
		{0x25, 0x63, 0xeb, 0xff}, {0xea, 0x58, 0x0c, 0xff}, {0x05, 0x96, 0x69, 0xff}, {0xc0, 0x26, 0xd3, 0xff},
		{0xca, 0x8a, 0x04, 0xff}, {0x08, 0x91, 0xb2, 0xff}, {0xdc, 0x26, 0x26, 0xff}, {0x47, 0x55, 0x69, 0xff},
		{0x65, 0xa3, 0x0d, 0xff}, {0x7c, 0x3a, 0xed, 0xff}, {0xf4, 0x72, 0xb6, 0xff}, {0x92, 0x40, 0x0e, 0xff},
	}
}

// newChart draws the columns x, series and y, or x and y.
func newChart(kind string, columns []model.Column, rows [][]model.Value) (*Chart, error) {
	y := min(len(columns), 3) - 1
	if y < 1 || columns[y].Type != model.Number {
		return nil, errors.New("the query must give the columns x, series and y, or x and y, where y is a number")
	}
	chart, colours := &Chart{}, palette()
	p := plot{bars: kind == "bar", low: math.Inf(1), high: math.Inf(-1)}
	seen, places := map[string]bool{}, map[string]int{}
	for _, row := range rows {
		x, name := row[0].Text, columns[y].Name
		if y == 2 {
			name = row[1].Text
		}
		if !seen[x] {
			seen[x], p.xs = true, append(p.xs, x)
		}
		at, known := places[name]
		if !known {
			if at = len(places); at < len(colours) {
				p.series = append(p.series, Series{Name: name, colour: colours[at], values: map[string]float64{}})
			}
			places[name] = at
		}
		if number, err := strconv.ParseFloat(row[y].Text, 64); err == nil && at < len(colours) {
			p.series[at].values[x], p.low, p.high = number, min(p.low, number), max(p.high, number)
		}
	}
	switch {
	case p.low > p.high || math.IsInf(p.high-p.low, 0):
		return nil, errors.New("there is no number to draw")
	case p.bars && len(p.xs)*len(p.series) > maxBars:
		return nil, fmt.Errorf("there would be over %d bars; use `chart: line`", maxBars)
	case !p.bars:
		sortTimeline(p.xs, columns[0].Type)
	}
	p.labels = slices.Clone(p.xs)
	if slices.ContainsFunc(p.xs, func(x string) bool {
		return len(x) > 20 || strings.ContainsFunc(x, func(r rune) bool { return r > '~' })
	}) {
		for i := range p.xs {
			p.labels[i] = strconv.Itoa(i + 1)
		}
		for i := range p.labelled() {
			chart.Key = append(chart.Key, p.labels[i]+": "+model.Excerpt(p.xs[i]))
		}
	}
	var err error
	chart.PNG, err = p.draw()
	chart.Legend, chart.More = p.series, len(places)-len(p.series)
	return chart, err
}

// sortTimeline puts numbers and dates in order, however the table lists them. Other labels keep the query's order.
func sortTimeline(xs []string, t model.Type) {
	switch {
	case t == model.Number:
		slices.SortFunc(xs, func(a, b string) int {
			first, _ := strconv.ParseFloat(a, 64)
			second, _ := strconv.ParseFloat(b, 64)
			return cmp.Compare(first, second)
		})
	case !slices.ContainsFunc(xs, func(x string) bool { return len(x) < len("2025-09") || x[4] != '-' }):
		slices.Sort(xs)
	}
}
