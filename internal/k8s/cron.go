package k8s

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"sujip/internal/config"
)

const (
	// A loader leaves after two idle minutes, so rows wait in Redis for three at most.
	loaderSchedule = "*/5 * * * *"
	// onTime is how many seconds late a job may start that does not catch up.
	onTime = 300
)

// cronText returns a schedule as Kubernetes reads it. That knows no `@every 1d`, no 7 for Sunday, and no range that wraps round.
func cronText(text string) (string, error) {
	schedule, err := config.ParseSchedule(text, time.UTC)
	if err != nil {
		return "", err
	}
	fields := strings.Fields(text)
	if fields[0] == "@auto" {
		return "", errors.New("a CronJob would read every start URL each time: use --workers, where `sujip serve` keeps an `@auto` schedule, or write `@every`")
	}
	if fields[0] == "@every" {
		return interval(schedule.Next(time.Time{}).Sub(time.Time{}))
	}
	if len(fields) == 1 {
		return fields[0], nil
	}
	parsed, err := cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.LenientSteps).Parse(text)
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return "", fmt.Errorf("not a cron schedule: %w", err)
	}
	for i, field := range []struct {
		bits uint64
		last int
	}{{spec.Minute, 59}, {spec.Hour, 23}, {spec.Dom, 31}, {spec.Month, 12}, {spec.Dow, 6}} {
		if isPlain(fields[i], field.last) {
			continue
		}
		var numbers []string
		for n := range field.last + 1 {
			if field.bits>>n&1 == 1 {
				numbers = append(numbers, strconv.Itoa(n))
			}
		}
		fields[i] = strings.Join(numbers, ",")
	}
	return strings.Join(fields, " "), nil
}

// isPlain reports whether a field has only stars, and numbers and rising ranges up to last.
func isPlain(field string, last int) bool {
	for part := range strings.SplitSeq(field, ",") {
		span, _, _ := strings.Cut(part, "/")
		if span == "*" || span == "?" {
			continue
		}
		before := 0
		for bound := range strings.SplitSeq(span, "-") {
			n, err := strconv.Atoi(bound)
			if err != nil || n < before || n > last {
				return false
			}
			before = n
		}
	}
	return true
}

// interval gives a period that divides an hour or a day as times on the clock, which is the form that Kubernetes documents.
func interval(period time.Duration) (string, error) {
	const day = 24 * time.Hour
	switch {
	case period < time.Minute:
		return "", errors.New("a CronJob runs at most once a minute: use --workers, where `sujip serve` keeps the time")
	case period == day:
		return "0 0 * * *", nil
	case period%time.Hour == 0 && day%period == 0:
		return fmt.Sprintf("0 */%d * * *", period/time.Hour), nil
	case period%time.Minute == 0 && time.Hour%period == 0:
		return fmt.Sprintf("*/%d * * * *", period/time.Minute), nil
	}
	return "@every " + period.String(), nil
}
