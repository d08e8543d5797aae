package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"
)

const todayName = "today"

// dateDirectives are those of strftime that a date's format may have.
const dateDirectives = "YymdejFbBaAuGVHMSTzZs%"

// movingDate is what {today-7d:%Y%m%d} says.
type movingDate struct {
	days   int
	format string
}

// isDate reports whether the placeholder is meant as a date, rightly written or not.
func (p placeholder) isDate() bool {
	rest, found := strings.CutPrefix(p.name, todayName)
	return found && (rest == "" || strings.ContainsAny(rest[:1], "-+: "))
}

func parseMovingDate(name string) (movingDate, error) {
	shift, format, hasFormat := strings.Cut(strings.TrimPrefix(name, todayName), ":")
	date := movingDate{format: "%Y-%m-%d"}
	if shift != "" {
		number, inDays := strings.CutSuffix(shift, "d")
		days, err := strconv.ParseInt(number, 10, 16)
		if !inDays || err != nil {
			return date, errors.New("a date moves by whole days: write {today}, {today-7d}, {today+1d} or {today-1d:%Y%m%d}")
		}
		date.days = int(days)
	}
	if !hasFormat {
		return date, nil
	}
	if date.format = format; !strings.Contains(format, "%") {
		return date, errors.New("a date's format is that of strftime, as in {today:%Y%m%d}")
	}
	for _, after, found := strings.Cut(format, "%"); found; _, after, found = strings.Cut(after[1:], "%") {
		// As in glibc, %-d is the day without its leading zero.
		if after = strings.TrimPrefix(after, "-"); after == "" || !strings.Contains(dateDirectives, after[:1]) {
			return date, fmt.Errorf("in a date's format, %% is followed by one of %s", strings.Join(strings.Split(dateDirectives, ""), " "))
		}
	}
	return date, nil
}

// on writes the day's first moment, in now's zone.
func (d movingDate) on(now time.Time) string {
	year, month, day := now.Date()
	noon := time.Date(year, month, day+d.days, 12, 0, 0, 0, now.Location())
	start := time.Date(year, month, day+d.days, 0, 0, 0, 0, now.Location())
	// Where clocks skip midnight, Go gives an hour of the day before.
	if start.Day() != noon.Day() {
		start, _ = noon.ZoneBounds()
	}
	return strftime.Format(d.format, start)
}
