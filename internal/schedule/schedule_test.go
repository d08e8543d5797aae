package schedule

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"
)

const day = 24 * time.Hour

// machine is a scheduler in virtual time, whose wall clock can be set apart from its timers.
type machine struct {
	*Scheduler
	t    *testing.T
	zone *time.Location

	mu     sync.Mutex
	offset time.Duration
	starts []string
}

func onMachine(t *testing.T, zone, start string, test func(m *machine)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		m := &machine{Scheduler: New(), t: t}
		var err error
		if m.zone, err = time.LoadLocation(zone); err != nil {
			t.Fatal(err)
		}
		m.now = func() time.Time {
			m.mu.Lock()
			defer m.mu.Unlock()
			return time.Now().Round(0).Add(m.offset)
		}
		m.jump(time.Until(m.at(start)))
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go m.Run(ctx)
		test(m)
	})
}

func (m *machine) at(text string) time.Time {
	moment, err := time.ParseInLocation("2006-01-02 15:04", text, m.zone)
	if err != nil {
		m.t.Fatal(err)
	}
	return moment
}

// jump moves the wall clock alone, as sleep or a time server does.
func (m *machine) jump(by time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.offset += by
}

func (m *machine) set(jobs ...Job) {
	for i := range jobs {
		name := jobs[i].Name
		jobs[i].Zone, jobs[i].Start = m.zone, func(time.Time) {
			now := m.now().In(m.zone)
			m.mu.Lock()
			defer m.mu.Unlock()
			m.starts = append(m.starts, name+now.Format("02 15:04 MST"))
		}
	}
	if err := m.Set(jobs); err != nil {
		m.t.Fatal(err)
	}
}

// pass lets time go by, and requires what was started meanwhile.
func (m *machine) pass(length time.Duration, want ...string) {
	m.t.Helper()
	time.Sleep(length)
	synctest.Wait()
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Equal(m.starts, want) {
		m.t.Errorf("started [%s], want [%s]", strings.Join(m.starts, ", "), strings.Join(want, ", "))
	}
	m.starts = nil
}

func TestCatchUpAtStart(t *testing.T) {
	const now, tomorrow = "10 12:00 KST", "11 04:00 KST"
	for _, c := range []struct {
		spec, last string
		catchUp    bool
		want       []string
	}{
		{"0 4 * * *", "", true, []string{now, tomorrow}},
		{"0 4 * * *", "", false, []string{tomorrow}},
		{"0 4 * * *", "2025-06-10 04:00", true, []string{tomorrow}},
		{"0 4 * * *", "2025-06-10 03:59", true, []string{now, tomorrow}},
		{"0 4 * * *", "2024-01-01 04:00", true, []string{now, tomorrow}},
		{"0 4 * * *", "2024-01-01 04:00", false, []string{tomorrow}},
		{"0 4 * * *", "2031-01-01 04:00", true, []string{tomorrow}},
		{"@every 10h", "2025-06-10 09:30", false, []string{"10 19:30 KST", "11 05:30 KST"}},
		{"@every 10h", "2025-06-01 09:30", true, []string{now, "10 22:00 KST"}},
	} {
		t.Run(fmt.Sprint(c.spec, c.last, c.catchUp), func(t *testing.T) {
			onMachine(t, "Asia/Seoul", "2025-06-10 12:00", func(m *machine) {
				job := Job{Spec: c.spec, CatchUp: c.catchUp}
				if c.last != "" {
					job.Last = m.at(c.last)
				}
				m.set(job)
				m.pass(18*time.Hour, c.want...)
			})
		})
	}
}

func TestOnceOnTheDaysWhenClocksChange(t *testing.T) {
	onMachine(t, "America/New_York", "2025-03-08 00:00", func(m *machine) {
		m.set(Job{Spec: "30 2 * * *"})
		m.pass(3*day, "08 02:30 EST", "09 03:00 EDT", "10 02:30 EDT")
	})
	onMachine(t, "America/New_York", "2025-11-01 00:00", func(m *machine) {
		m.set(Job{Spec: "30 1 * * *"})
		m.pass(3*day, "01 01:30 EDT", "02 01:30 EDT", "03 01:30 EST")
	})
	onMachine(t, "America/New_York", "2025-11-02 00:00", func(m *machine) {
		m.set(Job{Spec: "30 * * * *"})
		m.pass(4*time.Hour, "02 00:30 EDT", "02 01:30 EDT", "02 01:30 EST", "02 02:30 EST")
	})
}

func TestARestartInTheRepeatedHourRunsNothingAgain(t *testing.T) {
	onMachine(t, "America/New_York", "2025-11-02 00:00", func(m *machine) {
		m.pass(2*time.Hour + 10*time.Minute)
		m.set(Job{Spec: "30 1 * * *", CatchUp: true, Last: m.at("2025-11-02 00:00").Add(90 * time.Minute)})
		m.pass(day+time.Hour, "03 01:30 EST")
	})
}

func TestWakingFromSleep(t *testing.T) {
	onMachine(t, "UTC", "2025-06-10 12:00", func(m *machine) {
		m.set(Job{Name: "eager ", Spec: "0 4 * * *", CatchUp: true, Last: m.now()}, Job{Name: "patient ", Spec: "0 4 * * *"})
		m.pass(time.Hour)
		m.jump(3 * day)
		m.pass(time.Minute, "eager 13 13:00 UTC")
		m.pass(day, "eager 14 04:00 UTC", "patient 14 04:00 UTC")
	})
}

func TestAClockThatIsSetBack(t *testing.T) {
	onMachine(t, "UTC", "2025-06-10 03:50", func(m *machine) {
		m.set(Job{Name: "daily ", Spec: "0 4 * * *"}, Job{Name: "often ", Spec: "@every 45m"})
		m.pass(20*time.Minute, "daily 10 04:00 UTC")
		m.jump(-time.Hour)
		m.pass(80*time.Minute, "often 10 03:55 UTC")
	})
	onMachine(t, "UTC", "2035-06-10 12:00", func(m *machine) {
		m.set(Job{Spec: "0 4 * * *"})
		m.pass(time.Minute)
		m.jump(m.at("2025-06-10 12:00").Sub(m.now()))
		m.pass(day, "11 04:00 UTC")
	})
}

func TestSetKeepsTheTimesOfUnchangedJobs(t *testing.T) {
	onMachine(t, "UTC", "2025-06-10 12:00", func(m *machine) {
		kept := Job{Name: "kept ", Spec: "@every 2h", CatchUp: true}
		m.set(kept, Job{Name: "changed ", Spec: "0 13 * * *"}, Job{Name: "dropped ", Spec: "0 13 * * *"})
		m.pass(30*time.Minute, "kept 10 12:00 UTC")
		m.set(kept, Job{Name: "changed ", Spec: "0 15 * * *"})
		if err := m.Set([]Job{{Spec: "often", Zone: time.UTC}}); err == nil {
			t.Error("a wrong schedule was taken")
		}
		if next := m.Next("kept "); !next.Equal(m.at("2025-06-10 14:00")) || !m.Next("dropped ").IsZero() {
			t.Errorf("next: %v and %v", next, m.Next("dropped "))
		}
		m.pass(3*time.Hour, "kept 10 14:00 UTC", "changed 10 15:00 UTC")
	})
}

func TestADailyJobRunsOnEveryDayOfAYear(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone, err := time.LoadLocation(rapid.SampledFrom([]string{"Asia/Seoul", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe"}).Draw(t, "zone"))
		if err != nil {
			t.Fatal(err)
		}
		now, s, runs := time.Date(2025, 1, 1, 0, 0, 0, -1, zone), New(), map[int]int{}
		s.now = func() time.Time { return now }
		spec := fmt.Sprintf("%d %d * * *", rapid.IntRange(0, 59).Draw(t, "minute"), rapid.IntRange(0, 23).Draw(t, "hour"))
		if err := s.Set([]Job{{Spec: spec, Zone: zone, Start: func(time.Time) { runs[now.YearDay()]++ }}}); err != nil {
			t.Fatal(err)
		}
		for now = s.Next(""); now.Year() == 2025; now = s.Next("") {
			s.StartDue()
		}
		for day := 1; day <= 365; day++ {
			if runs[day] != 1 {
				t.Fatalf("%d runs on day %d", runs[day], day)
			}
		}
	})
}

func TestOverdueAllowsAnIntervalWithinBounds(t *testing.T) {
	last := time.Date(2025, 9, 3, 4, 0, 0, 0, time.UTC)
	for spec, limit := range map[string]time.Duration{"@every 1m": 6 * time.Minute, "*/20 * * * *": 40 * time.Minute, "0 4 * * *": 25 * time.Hour} {
		if Overdue(spec, time.UTC, last, last.Add(limit)) || !Overdue(spec, time.UTC, last, last.Add(limit+time.Second)) {
			t.Errorf("%s does not become overdue after %s", spec, limit)
		}
	}
	if Overdue("", time.UTC, last, last.AddDate(1, 0, 0)) || Overdue("@daily", time.UTC, time.Time{}, last) {
		t.Error("overdue with no schedule, or with no run")
	}
}
