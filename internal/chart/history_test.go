package chart

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"sujip/internal/model"
)

// hourly returns a point an hour for each value. An empty one is null.
func hourly(values ...string) (points []Point) {
	for i, text := range values {
		points = append(points, PointOf(time.Unix(int64(i)*3600, 0), model.Of(text)))
	}
	return points
}

func history(points []Point) (History, bool) {
	return NewHistory("price", points, time.Time{}, Format{
		Number: strings.Clone, Moment: time.Time.String, Tick: func(at time.Time, _ time.Duration) string { return at.String() },
	})
}

func TestAChartStepsAndBreaksAtNull(t *testing.T) {
	c, _ := history(hourly("1000", "5000", "", "4000"))
	if want := "M0.00 100.00H32.36V0.00H64.72M97.09 25.00H100"; c.Line != want {
		t.Errorf("line: got %s, want %s", c.Line, want)
	}
	if got := strings.Join([]string{c.Latest, c.Low, c.High, c.Change}, " "); got != "4000 1000 5000 -20.0%" {
		t.Errorf("figures: got %s", got)
	}
	if _, drawn := history(hourly("", "7")); drawn {
		t.Error("one value was drawn")
	}
}

func TestAChartOfYearsIsSmallAndKeepsASpike(t *testing.T) {
	values := make([]string, 50_000)
	for i := range values {
		values[i] = strconv.Itoa(10 + i%2)
	}
	values[31_234] = "80"
	c, _ := history(hourly(values...))
	if len(c.Line) > 30*chartColumns || len(c.Spots) > 0 || !strings.Contains(c.Line, "V0.00") {
		t.Errorf("a line of %d bytes, with %d spots: %.200s", len(c.Line), len(c.Spots), c.Line)
	}
}

func TestTheScaleEnclosesAnyRange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	size := func() float64 { return random.NormFloat64() * math.Pow(10, float64(random.IntN(40)-15)) }
	for range 5000 {
		low := size()
		high := low + math.Abs(size())*float64(random.IntN(3))
		a := newAxis(low, high)
		y := a.fromTop
		if inside := y(high) > -0.1 && y(high) <= y(low) && y(low) < 100.1; !inside || a.steps < 1 || a.steps > 6 || a.label(a.line(0)) == a.label(a.line(1)) {
			t.Fatalf("%g to %g: at %g and %g among %v", low, high, y(low), y(high), a)
		}
	}
}
