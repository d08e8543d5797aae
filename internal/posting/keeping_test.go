package posting

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sujip/internal/store"
	"sujip/internal/testkit"
)

func patchOf(t *testing.T, text string) (patch Patch) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &patch); err != nil {
		t.Fatal(err)
	}
	return patch
}

func change(t *testing.T, s *Service, p *Posting, patch string) *Posting {
	t.Helper()
	changed, err := kept(s).Change(t.Context(), p.Workspace, *p.ID, patchOf(t, patch))
	if err != nil {
		t.Fatal(err)
	}
	return changed
}

func hasCode(err error, code Code) bool {
	problem, ok := errors.AsType[*Error](err)
	return ok && problem.Code == code
}

func openService(t *testing.T, database string) *Service {
	t.Helper()
	db, err := store.Open(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return newService(t, Options{DB: db})
}

func TestWhatAPersonAddsIsKeptOnEveryDatabase(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		s, workspace := openService(t, fresh(t)), strings.Repeat("😀", 63)+"a"
		again := Request{URL: jobURL, Text: englishText + "- Linux\n", Workspace: workspace}
		var group sync.WaitGroup
		for range 3 {
			group.Go(func() {
				if _, err := s.Register(t.Context(), Request{URL: jobURL, Text: englishText, Workspace: workspace, Profile: "Python for five years"}); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		first := register(t, s, again)
		if ids := listed(t, s, workspace, 0, 0); len(ids) != 1 || first.Strategy == nil || listed(t, s, strings.ToUpper(workspace), 0, 0) != nil {
			t.Fatalf("postings %v, strategy %v", ids, first.Strategy)
		}

		change(t, s, first, `{"status":"completed","notes":"1차 합격","title":"Router","deadline":"2031-03-31","skills":null,"requirements":["Kafka"," "],"salary":null}`)
		again.Text, again.Profile = again.Text+"\nSalary: 90,000\nTech stack: Go", "Ran Kafka"
		p := register(t, s, again)
		want{
			"status": "completed", "notes": "1차 합격", "title": "Router", "deadline": "2031-03-31", "skills": "", "requirements": "Kafka", "salary": "90,000",
			"corrected": "title | deadline | requirements | skills",
		}.check(t, p)
		if *p.ID != *first.ID || len(p.Strategy.Matches) != 1 || len(p.Strategy.Gaps) != 0 {
			t.Errorf("id %d, strategy %+v", *p.ID, p.Strategy)
		}
		change(t, s, first, `{"corrected":["deadline"]}`)
		want{"title": "Routing Engineer", "deadline": "2031-03-31"}.check(t, register(t, s, again))

		namesake := Request{URL: jobURL, Text: koreanText("Routing Engineer", "항로 API 개발"), Workspace: workspace}
		other := register(t, s, namesake)
		if err := kept(s).Delete(t.Context(), "", *first.ID); !hasCode(err, NotFound) {
			t.Errorf("another workspace's delete: %v", err)
		}
		if err := kept(s).Delete(t.Context(), workspace, *first.ID); err != nil {
			t.Fatal(err)
		}
		if id := *register(t, s, namesake).ID; id != *other.ID || id == *first.ID || len(listed(t, s, workspace, 0, 0)) != 1 {
			t.Errorf("the namesake has id %d, and had %d", id, *other.ID)
		}
	})
}

func connect(t *testing.T, database string) *sql.DB {
	t.Helper()
	if strings.Contains(database, "://") {
		return testkit.Connect(t, database)
	}
	db, err := sql.Open("sqlite", database)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func TestPostingsOfTheFirstFormatGainAStatus(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, fresh func(*testing.T) string) {
		database := fresh(t)
		first := register(t, openService(t, database), Request{Text: englishText})
		user := connect(t, database)
		// The second round is a migration that was killed after its first column.
		for _, dropped := range []string{"status notes corrected", "notes corrected"} {
			statements := []string{"UPDATE job_postings SET status = NULL", "DELETE FROM sujip_schema WHERE version > 2"}
			for name := range strings.FieldsSeq(dropped) {
				statements = append(statements, "ALTER TABLE job_postings DROP COLUMN "+name, "DELETE FROM sujip_columns WHERE column_name = '"+name+"'")
			}
			for _, statement := range statements {
				if _, err := user.ExecContext(t.Context(), statement); err != nil {
					t.Fatal(err)
				}
			}
			s := openService(t, database)
			var count int
			err := user.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM job_postings WHERE status = 'in_progress' AND notes IS NULL AND corrected IS NULL").Scan(&count)
			if err != nil || count != 1 {
				t.Fatalf("got %d rows, %v", count, err)
			}
			want{"notes": "call back", "body": first.Body}.check(t, change(t, s, first, `{"notes":"call back"}`))
		}
	})
}

func TestAWrongPatchChangesNothing(t *testing.T) {
	s := newService(t, Options{DB: newStore(t)})
	p := register(t, s, Request{Text: englishText})
	for _, wrong := range []string{
		`"status":"done"`, `"status":null`, `"title":" "`, `"body":null`, `"deadline":"2031-02-30"`, `"deadline":"soon"`,
		`"source_url":"javascript:alert(1)"`, `"salary":"` + strings.Repeat("9", MaxText+1) + `"`,
	} {
		if _, err := kept(s).Change(t.Context(), "", *p.ID, patchOf(t, `{"notes":"x",`+wrong+`}`)); !hasCode(err, InvalidArguments) && !hasCode(err, InvalidURL) {
			t.Errorf("%.40s: %v", wrong, err)
		}
	}
	want{"notes": "", "corrected": "source_url", "source_url": "https://jobs.example/"}.check(t, change(t, s, p, `{"source_url":"https://me:hush@jobs.example/"}`))
}

func TestSearchingAndSorting(t *testing.T) {
	s := newService(t, Options{DB: newStore(t)})
	for _, row := range [][2]string{{"나 개발자", "2031-03-08"}, {"b Analyst", ""}, {"가 개발자", "2031-02-28"}, {"C Cook", "2031-03-01"}, {"다 개발자", "2031-03-09"}} {
		p := register(t, s, Request{Text: koreanText(row[0], "항로 API 개발")})
		p = change(t, s, p, fmt.Sprintf(`{"deadline":%q}`, row[1]))
		if *p.ID == 4 {
			change(t, s, p, `{"status":"completed","notes":"Café 면접"}`)
		}
	}
	// It is still 28 February in UTC.
	now := time.Date(2031, 3, 1, 1, 0, 0, 0, time.FixedZone("KST", 9*3600))
	for name, c := range map[string]struct {
		query Query
		ids   []int64
	}{
		"by name":                  {Query{Sort: ByName}, []int64{2, 4, 3, 1, 5}},
		"by deadline":              {Query{Sort: ByDeadline}, []int64{4, 1, 5, 2, 3}},
		"a later page":             {Query{Sort: ByDeadline, After: 4, Limit: 2, Status: InProgress}, []int64{1, 5}},
		"open, closing this week":  {Query{Status: InProgress, ClosesWithin: new(7)}, []int64{1}},
		"words in any order, case": {Query{Search: "면접 CAFE\u0301 python"}, []int64{4}},
		"no wildcards":             {Query{Search: "%"}, nil},
	} {
		c.query.Now = now
		if ids := chosen(t, s, c.query); !slices.Equal(ids, c.ids) {
			t.Errorf("%s: got %v, want %v", name, ids, c.ids)
		}
	}
	for _, q := range []Query{{Sort: "oldest"}, {Status: "open"}, {Sort: ByName, After: 99}, {ClosesWithin: new(-1)}} {
		if _, err := kept(s).List(t.Context(), q, func(*Posting) {}); !hasCode(err, InvalidArguments) {
			t.Errorf("%+v: %v", q, err)
		}
	}
}
