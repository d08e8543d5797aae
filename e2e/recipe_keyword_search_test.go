package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

// tenderAPI finds some notices for every search but those for R&D in Busan, two a page. A token is good for four requests.
type tenderAPI struct {
	mu      sync.Mutex
	notices int
	uses    map[string]int
	from    string // the date of the latest search
}

func (a *tenderAPI) token(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	if id, secret, _ := r.BasicAuth(); id != "app" || secret != "cs-7d41e09b" || r.FormValue("scope") != "search" {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, `{"error":"invalid_client"}`)
		return
	}
	token := fmt.Sprint("tk-93d1f07c-", len(a.uses))
	a.uses["Bearer "+token] = 4
	fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":3600}`, token)
}

func (a *tenderAPI) search(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	var asked struct {
		Query, Region, PostedFrom string
		Offset                    int
	}
	if a.uses[r.Header.Get("Authorization")] == 0 {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	a.uses[r.Header.Get("Authorization")]--
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	a.from = asked.PostedFrom
	total := a.notices
	if asked.Query == "R&D" && asked.Region == "busan" {
		total = 0
	}
	var results []string
	for n := asked.Offset; n < min(asked.Offset+2, total); n++ {
		results = append(results, fmt.Sprintf(`{"id":"%s-%d","title":"%s work in %[1]s, lot %[2]d","budget":"1억3,000만원","posted":"2025-09-03"}`, asked.Region, n, asked.Query))
	}
	fmt.Fprintf(w, `{"total":%d,"results":[%s]}`, total, strings.Join(results, ","))
}

func TestTheKeywordSearchRecipe(t *testing.T) {
	t.Parallel()
	api := &tenderAPI{notices: 3, uses: map[string]int{}}
	p, site := newProject(t), testkit.NewSite(t).Handle("/oauth/token", api.token).Handle("/v1/search", api.search)
	p.write("sujip.yaml", example(t, "keyword-search.yaml", "https://tenders.example", site.URL))
	p.env = []string{"TENDERS_CLIENT_ID=app", "TENDERS_CLIENT_SECRET=cs-7d41e09b"}
	threeDaysAgo := func() string {
		return time.Now().In(time.FixedZone("KST", 9*60*60)).AddDate(0, 0, -3).Format("20060102")
	}
	before := threeDaysAgo()
	p.shell(recipe(t, "keyword-search")[0])
	same(t, "rows", p.sql("SELECT keyword, count(*) FROM tenders WHERE title LIKE keyword || ' work in ' || region || '%' AND budget = 130000000 GROUP BY 1 ORDER BY 1"),
		"C++|6\nR&D|3\n데이터 분석|6")
	same(t, "the Parquet file's start", fileText(t, p.dir, "tenders.parquet")[:4], "PAR1")

	api.mu.Lock()
	contains(t, before+" "+threeDaysAgo(), api.from)
	same(t, "the date's length", len(api.from), len(before))
	api.notices = 4
	api.mu.Unlock()
	next := p.run(model.OK)
	same(t, "new, unchanged and searches", [3]int{next.New, next.Unchanged, len(next.URLs)}, [3]int{5, 15, 6})
}
