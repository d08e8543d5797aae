package schedule

import (
	"time"

	"sujip/internal/config"
)

// Overdue reports whether a job that last started then has let its next time go by. It may be late
// by its own interval, though by no less than 5 minutes and no more than an hour.
func Overdue(spec string, zone *time.Location, last, now time.Time) bool {
	if spec == "" || last.IsZero() {
		return false
	}
	when, err := config.ParseSchedule(spec, zone)
	if err != nil {
		return false
	}
	due := when.Next(last)
	return now.Sub(due) > min(max(when.Next(due).Sub(due), 5*time.Minute), time.Hour)
}
