package chart

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-analyze/charts"

	"sujip/internal/model"
)

const (
	// maxBars is how many bars still have room to be told apart.
	maxBars = 120
	// The picture has twice the pixels that it is shown with, for dense screens.
	width, height, fontSize = 1200, 480, 16
)

// Picture is a PNG, with the words that go beside it. They are not drawn, since the binary has no Korean font.
type Picture struct {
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
	colour charts.Color
	values map[slot]float64
}

// slot is a place on the x axis. Rows of a series that share a label each get their own, so that none is lost.
type slot struct {
	label  string
	repeat int
}

// Colour returns the series' colour for CSS.
func (s Series) Colour() string {
	return fmt.Sprintf("#%02x%02x%02x", s.colour.R, s.colour.G, s.colour.B)
}

func palette() []charts.Color {
	var colours []charts.Color
	for hex := range strings.FieldsSeq("2563eb ea580c 059669 c026d3 ca8a04 0891b2 dc2626 475569 65a30d 7c3aed f472b6 92400e") {
		colours = append(colours, charts.ColorFromHex(hex))
	}
	return colours
}

// NewPicture draws the columns x, series and y, or x and y.
func NewPicture(kind string, columns []model.Column, rows [][]model.Value) (*Picture, error) {
	y := min(len(columns), 3) - 1
	if y < 1 || columns[y].Type != model.Number {
		return nil, errors.New("the query must give the columns x, series and y, or x and y, where y is a number")
	}
	chart, colours := &Picture{}, palette()
	p := plot{bars: kind == "bar", low: math.Inf(1), high: math.Inf(-1)}
	seen, places, repeats := map[slot]bool{}, map[string]int{}, map[[2]string]int{}
	for _, row := range rows {
		x, name := slot{label: row[0].Text}, columns[y].Name
		if y == 2 {
			name = row[1].Text
		}
		x.repeat = repeats[[2]string{x.label, name}]
		repeats[[2]string{x.label, name}]++
		if !seen[x] {
			seen[x], p.xs = true, append(p.xs, x)
		}
		at, known := places[name]
		if !known {
			if at = len(places); at < len(colours) {
				p.series = append(p.series, Series{Name: name, colour: colours[at], values: map[slot]float64{}})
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
	for _, x := range p.xs {
		p.labels = append(p.labels, x.label)
	}
	if slices.ContainsFunc(p.labels, func(x string) bool {
		return len(x) > 20 || strings.ContainsFunc(x, func(r rune) bool { return r > '~' })
	}) {
		for i := range p.xs {
			p.labels[i] = strconv.Itoa(i + 1)
		}
		for i := 0; i < len(p.xs); i += 1 + (len(p.xs)-1)/maxBars {
			chart.Key = append(chart.Key, p.labels[i]+": "+model.Excerpt(p.xs[i].label))
		}
	}
	var err error
	chart.PNG, err = p.draw()
	chart.Legend, chart.More = p.series, len(places)-len(p.series)
	return chart, err
}

// plot is what a picture draws.
type plot struct {
	bars      bool
	xs        []slot
	labels    []string
	series    []Series
	low, high float64
}

// draw leaves a gap where a value is missing, since a line across it would make one up.
func (p *plot) draw() ([]byte, error) {
	data := make([][]float64, len(p.series))
	for i, series := range p.series {
		for _, x := range p.xs {
			value, ok := series.values[x]
			if !ok {
				value = charts.GetNullValue()
			}
			data[i] = append(data[i], value)
		}
	}
	values := newAxis(p.low, p.high)
	if p.bars {
		values = newAxis(min(p.low, 0), max(p.high, 0))
	}
	font := charts.FontStyle{FontSize: fontSize}
	x := charts.XAxisOption{Labels: p.labels, LabelFontStyle: font}
	y := []charts.YAxisOption{{Min: new(values.line(0)), Max: new(values.line(values.steps)), LabelCount: int(values.steps) + 1,
		ValueFormatter: values.shortLabel, LabelFontStyle: font}}
	painter := charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputPNG, Width: width, Height: height})
	theme := charts.GetDefaultTheme().WithSeriesColors(palette())
	var err error
	if p.bars {
		options := charts.NewBarChartOptionWithData(data)
		options.Theme, options.CategoryAxis, options.ValueAxis = theme, x, y
		err = painter.BarChart(options)
	} else {
		options := charts.NewLineChartOptionWithData(data)
		options.Theme, options.XAxis, options.YAxis, options.LineStrokeWidth = theme, x, y, 4
		options.Symbol = charts.Symbol{Shape: charts.SymbolDot, Size: min(6, max(2, width/4/float64(len(p.xs))))}
		err = painter.LineChart(options)
	}
	if err != nil {
		return nil, err
	}
	return painter.Bytes()
}

// sortTimeline puts numbers and dates in order, however the table lists them. Other labels keep the query's order.
func sortTimeline(xs []slot, t model.Type) {
	switch {
	case t == model.Number:
		slices.SortStableFunc(xs, func(a, b slot) int {
			first, _ := strconv.ParseFloat(a.label, 64)
			second, _ := strconv.ParseFloat(b.label, 64)
			return cmp.Compare(first, second)
		})
	case !slices.ContainsFunc(xs, func(x slot) bool { return len(x.label) < len("2025-09") || x.label[4] != '-' }):
		slices.SortStableFunc(xs, func(a, b slot) int { return strings.Compare(a.label, b.label) })
	}
}
