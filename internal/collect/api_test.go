package collect_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

const idRows = `format: json, items: rows, key: [id], fields: {id: id}`

// rowsOf is a JSON list of those ids.
func rowsOf(ids ...int) string {
	rows := make([]string, len(ids))
	for i, id := range ids {
		rows[i] = fmt.Sprintf(`{"id":%d}`, id)
	}
	return `"rows":[` + strings.Join(rows, ",") + "]"
}

func TestStartURLsThatDifferOnlyInTheirBodyStayApart(t *testing.T) {
	const source = `url: "http://shop.test/", form: {q: "{kw}"}, format: json, fields: {hits: hits}, each: `
	r := newRig(t, source+`{kw: [C++, R&D]}`)
	broken := ""
	r.Handle("/", func(w http.ResponseWriter, req *http.Request) {
		if req.FormValue("q") == broken {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprintf(w, `{"hits":"for %s"}`, req.FormValue("q"))
	})
	r.run("ok")
	before := r.rows("SELECT _id, _key, kw, hits FROM shop ORDER BY kw")
	r.has("SELECT kw, hits FROM shop ORDER BY kw", "C++|for C++ R&D|for R&D")

	r.define(source + `{kw: [go, R&D, C++]}`)
	broken = "go"
	run := r.run("partial http_error")
	same(t, "the problem's URL", run.Problems[0].URL, "http://shop.test/#kw=go")
	r.has("SELECT _id, _key, kw, hits FROM shop ORDER BY kw", strings.Join(before, " "))
}

func TestColumnsOfAQueryFillARequest(t *testing.T) {
	r := newRig(t, `url_sql: "SELECT 'http://shop.test/?q={kw}&at={region}' AS url, 'C++' AS kw UNION ALL SELECT 'http://shop.test/?q={kw}', NULL", `+
		`each: {region: [a b]}, headers: {X-Word: "{kw}"}, format: json, fields: {word: word}`)
	r.Handle("/", func(w http.ResponseWriter, req *http.Request) {
		fmt.Fprintf(w, `{"word":%q}`, req.Header.Get("X-Word"))
	})
	says(t, r.run("partial address_denied"), "NULL for {kw}")
	r.asked("/?q=C%2B%2B&at=a%20b")
	r.has("SELECT word, kw, region FROM shop", "C++|C++|a b")
}

func TestAMovingDateKeepsRowsAndHistory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, `url: "http://shop.test/rate?day={today-1d:%Y%m%d}", timezone: America/New_York, format: json, fields: {day: day}`)
		r.Handle("/rate", func(w http.ResponseWriter, req *http.Request) {
			same(t, "If-None-Match", req.Header.Get("If-None-Match"), "")
			w.Header().Set("ETag", `"1"`)
			fmt.Fprintf(w, `{"day":%q}`, req.FormValue("day"))
		})
		first := r.run("ok")
		r.asked("/rate?day=19991230")
		time.Sleep(24 * time.Hour)
		second := r.run("ok")
		same(t, "the start URL", second.URLs[0].URL, first.URLs[0].URL)
		same(t, "updated", second.Updated, 1)
		r.has("SELECT _id, day FROM shop", "1|19991231")
	})
}

func TestAMovingDateKeepsItsUsualCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, `url: "http://shop.test/?day={today}", `+idRows)
		r.Page("/", "{"+rowsOf(testkit.Span(1, 30)...)+"}")
		r.run("ok")
		time.Sleep(24 * time.Hour)
		r.Page("/", "{"+rowsOf(1, 2)+"}")
		r.run("suspect fewer_items")
	})
}

func TestPagingByHeaders(t *testing.T) {
	api := func(w http.ResponseWriter, req *http.Request) {
		from, _ := strconv.Atoi(req.FormValue("from") + req.Header.Get("X-From"))
		if w.Header().Set("X-Total", "5"); from < 4 {
			w.Header().Set("Link", fmt.Sprintf(`<?from=4>; rel="last", <?from=%d>; rel="next"`, from+2))
			w.Header().Set("X-Next", strconv.Itoa(from+2))
		}
		fmt.Fprint(w, "{", rowsOf(testkit.Span(from+1, min(from+2, 5))...), "}")
	}
	for source, requests := range map[string]string{
		`url: "http://shop.test/", pages: {next: "header:Link"}`:                                  "/ /?from=2 /?from=4",
		`url: "http://shop.test/?from={page}", pages: {cursor: "header:x-next"}`:                  "/?from= /?from=2 /?from=4",
		`url: "http://shop.test/", headers: {X-From: "{page}"}, pages: {cursor: "header:X-Next"}`: "/ / /",
		`url: "http://shop.test/?from={page}", pages: {step: items, total: "header:X-Total"}`:     "/?from=0 /?from=2 /?from=4",
	} {
		r := newRig(t, source+", "+idRows)
		r.Handle("/", api)
		same(t, source, r.run("ok").New, 5)
		r.asked(requests)
	}

	r := newRig(t, `url: "http://shop.test/?from={page}", pages: {cursor: "header:X-Misspelt"}, `+idRows)
	r.Handle("/", api)
	says(t, r.run("partial cut_short"), "rel=next")
}

func TestAStepOfItemsLosesNone(t *testing.T) {
	for name, pinned := range map[string][]int{"uneven pages": nil, "a pinned row": {99}} {
		r := newRig(t, `url: "http://shop.test/?from={page}", pages: {step: items}, `+idRows)
		r.Handle("/", func(w http.ResponseWriter, req *http.Request) {
			from, _ := strconv.Atoi(req.FormValue("from"))
			all := testkit.Span(1, 20)
			fmt.Fprint(w, "{", rowsOf(slices.Concat(pinned, all[min(from, 20):min(from+3+from%4, 20)])...), "}")
		})
		same(t, name, r.run("ok").New, 20+len(pinned))
	}
}

func TestGraphQL(t *testing.T) {
	const (
		source = `url: "http://shop.test/api", json: {query: "query($after: String) {rows(after: $after) {id} next}", variables: {after: "{page}"}}, ` +
			`pages: {cursor: data.next}, format: json, items: data.rows, key: [id], fields: {id: id}, mode: snapshot`
		failure = `"errors":[{"message":"Too complex"}]`
	)
	first, last := `{"data":{`+rowsOf(1, 2)+`,"next":"c2"}}`, `{"data":{`+rowsOf(3)+`,"next":null}}`
	for name, test := range map[string]struct {
		status                 int
		first, second, verdict string
	}{
		"no errors":         {200, first, last, "ok"},
		"only errors":       {200, `{"data":null,` + failure + `}`, "", "failed unreadable"},
		"errors with a 400": {400, `{` + failure + `}`, "", "failed http_error"},
		"on a later page":   {200, first, `{"data":null,` + failure + `}`, "partial cut_short"},
		"beside the items":  {200, first, strings.TrimSuffix(last, "}") + "," + failure + "}", "partial unreadable"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, source)
			r.Handle("/api", func(w http.ResponseWriter, req *http.Request) {
				var sent struct{ Variables struct{ After *string } }
				if err := json.NewDecoder(req.Body).Decode(&sent); err != nil {
					t.Error(err)
				}
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(test.status)
				reply := test.first
				if sent.Variables.After != nil {
					reply = test.second
					same(t, "the cursor", *sent.Variables.After, "c2")
				}
				_, _ = io.WriteString(w, reply)
			})
			run := r.run(test.verdict)
			if test.verdict == "ok" {
				same(t, "new", run.New, 3)
				return
			}
			says(t, run, "Too complex")
			if run.Reason != model.CutShort { // a query that gave the first page is not what to check
				says(t, run, "check the query")
			}
		})
	}
}
