// Package chart draws a report's query as a picture for mail, and lays out a field's history for the dashboard.
package chart

import (
	"math"
	"strconv"
)

// axis is a range of values, widened to round numbers and cut into equal steps.
type axis struct {
	first, steps float64 // the lowest line, counted in steps from zero, and how many steps lie above it
	step         float64
}

func newAxis(low, high float64) axis {
	// The floor keeps the steps apart in floating point, however large the values and small their range.
	rough := max((high-low)/4, math.Abs(high)*1e-12, 1e-9)
	if low == high {
		rough = max(math.Abs(high)/10, 1)
	}
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough {
			step *= factor
			break
		}
	}
	first := math.Floor(low / step)
	return axis{first: first, steps: max(math.Ceil(high/step)-first, 1), step: step}
}

// line returns the value of the nth line from the bottom.
func (a axis) line(n float64) float64 { return (a.first + n) * a.step }

// fromTop returns where a value lies, as a percentage of the height.
func (a axis) fromTop(value float64) float64 { return 100 - 100*(value/a.step-a.first)/a.steps }

// label writes a line's value with no more digits than tell it from the next.
func (a axis) label(value float64) string {
	if math.Abs(value) < a.step/2 {
		return "0"
	}
	return strconv.FormatFloat(value, 'f', max(0, -int(math.Floor(math.Log10(a.step)+1e-9))), 64)
}

// shortLabel is label, with a letter for thousands, millions and so on.
func (a axis) shortLabel(value float64) string {
	suffix := ""
	for _, next := range []string{"k", "M", "B", "T"} {
		if a.step < 1000 || math.Abs(value) < a.step/2 {
			break
		}
		value, a.step, suffix = value/1000, a.step/1000, next
	}
	return a.label(value) + suffix
}
