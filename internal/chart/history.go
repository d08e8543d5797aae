package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"sujip/internal/model"
)

const (
	// chartColumns is the finest that time is drawn, which bounds the size of a chart of many years.
	chartColumns = 1000
	// maxSpots is how many values still have room to be pointed at one by one.
	maxSpots = 150
)

// Point is a field's value from a moment on. Without text, it had none.
type Point struct {
	at   time.Time
	y    float64
	text string
}

// PointOf returns the point of a stored value.
func PointOf(at time.Time, value model.Value) Point {
	y, err := strconv.ParseFloat(value.Text, 64)
	if err != nil || math.Abs(y) > math.MaxFloat32 { // past that, the axis's arithmetic could overflow
		return Point{at: at}
	}
	return Point{at: at, y: y, text: value.Text}
}

// Format is how the reader's language writes a history's labels.
type Format struct {
	Number func(decimal string) string
	Moment func(time.Time) string
	// Tick writes a time on an axis of that length.
	Tick func(at time.Time, span time.Duration) string
}

// History is a field's history, laid out for SVG. Its places are percentages, so that it fits any width while its labels keep their size.
type History struct {
	Field             string
	Latest, Low, High string
	Change            string // from the value before
	Line, Area        string // SVG paths
	Values, Times     []tick
	Spots             []spot
}

type tick struct{ At, Label string }

// spot is one value, and the stretch of the chart over which the pointer shows it.
type spot struct {
	X, Y, From, Width string
	Label             string
}

func place(percent float64) string { return strconv.FormatFloat(percent, 'f', 2, 64) }

// NewHistory needs two values. It draws steps, since a value holds until it changes, and the last runs on to when it was last seen.
func NewHistory(field string, points []Point, lastSeen time.Time, format Format) (History, bool) {
	known := slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return p.text == "" })
	if len(known) < 2 {
		return History{}, false
	}
	byValue := func(a, b Point) int { return cmp.Compare(a.y, b.y) }
	low, high, last := slices.MinFunc(known, byValue), slices.MaxFunc(known, byValue), points[len(points)-1]
	c := History{Field: field, Latest: cmp.Or(format.Number(last.text), "–"), Low: format.Number(low.text), High: format.Number(high.text)}
	if before := known[len(known)-2].y; last.text != "" && before != 0 {
		c.Change = fmt.Sprintf("%+.1f%%", (last.y-before)/math.Abs(before)*100)
	}

	slices.SortStableFunc(points, func(a, b Point) int { return a.at.Compare(b.at) }) // a clock may have been set back
	start := points[0].at
	// The last value gets a short stretch of its own.
	span := max(points[len(points)-1].at.Sub(start), lastSeen.Sub(start), time.Second) / 100 * 103
	x := func(at time.Time) float64 { return 100 * float64(at.Sub(start)) / float64(span) }
	values := newAxis(low.y, high.y)
	y := values.fromTop
	for n := 0.0; n <= values.steps; n++ {
		c.Values = append(c.Values, tick{place(y(values.line(n))), format.Number(values.label(values.line(n)))})
	}
	for _, percent := range []time.Duration{0, 32, 64, 97} {
		c.Times = append(c.Times, tick{place(float64(percent)), format.Tick(start.Add(span/100*percent), span)})
	}
	c.Line, c.Area = steps(points, x, y)

	for i, p := range points {
		if p.text == "" || len(points) > maxSpots {
			continue
		}
		end := 100.0
		if i+1 < len(points) {
			end = x(points[i+1].at)
		}
		c.Spots = append(c.Spots, spot{
			X: place((x(p.at) + end) / 2), Y: place(y(p.y)), From: place(x(p.at)), Width: place(end - x(p.at)),
			Label: format.Number(p.text) + " · " + format.Moment(p.at),
		})
	}
	return c, true
}

// steps returns the paths of the line and of the area under it. Both break where there was no value.
func steps(points []Point, x func(time.Time) float64, y func(float64) float64) (line, area string) {
	var lines, areas, piece strings.Builder
	var from string
	end := func(at string) {
		if piece.Len() > 0 {
			fmt.Fprintf(&lines, "%sH%s", &piece, at)
			fmt.Fprintf(&areas, "%sH%sV100H%sZ", &piece, at, from)
			piece.Reset()
		}
	}
	column := func(p Point) int { return int(x(p.at) * chartColumns / 100) }
	for len(points) > 0 {
		// The changes of one column are drawn as their range, and then the last of them.
		n, top, bottom := 0, math.Inf(1), math.Inf(-1)
		for ; n < len(points) && column(points[n]) == column(points[0]); n++ {
			if points[n].text != "" {
				top, bottom = min(top, y(points[n].y)), max(bottom, y(points[n].y))
			}
		}
		at, last := place(x(points[0].at)), points[n-1]
		points = points[n:]
		switch {
		case top > bottom:
		case piece.Len() == 0:
			from = at
			fmt.Fprintf(&piece, "M%s %s", at, place(top))
		default:
			fmt.Fprintf(&piece, "H%sV%s", at, place(top))
		}
		if top < bottom {
			fmt.Fprintf(&piece, "V%s", place(bottom))
		}
		if last.text == "" {
			end(at)
		} else if y(last.y) < bottom {
			fmt.Fprintf(&piece, "V%s", place(y(last.y)))
		}
	}
	end("100")
	return lines.String(), areas.String()
}
