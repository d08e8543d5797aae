package posting

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"sujip/internal/model"
)

func kept(s *Service) Store { return Store{s.options.DB} }

func chosen(t *testing.T, s *Service, q Query) (ids []int64) {
	t.Helper()
	if _, err := kept(s).List(t.Context(), q, func(p *Posting) { ids = append(ids, *p.ID) }); err != nil {
		t.Fatal(err)
	}
	return ids
}

func listed(t *testing.T, s *Service, workspace string, after int64, limit int) []int64 {
	t.Helper()
	return chosen(t, s, Query{Workspace: workspace, After: after, Limit: limit})
}

func TestAPostingIsItsWorkspaceURLAndTitleOrItsBody(t *testing.T) {
	s := newService(t, Options{DB: newStore(t)})
	edited := englishText + "- Linux\n"
	for _, step := range []struct {
		what    string
		request Request
		id      int64
	}{
		{"the first", Request{URL: jobURL, Saved: []byte(plainPage)}, 1},
		{"pasted, with its URL", Request{URL: jobURL, Text: englishText}, 1},
		{"edited, with a password in its URL", Request{URL: strings.Replace(jobURL, "//", "//me:hush@", 1), Text: edited}, 1},
		{"another title", Request{URL: jobURL, Text: "Senior " + englishText}, 2},
		{"another URL", Request{URL: jobURL + "0", Text: englishText}, 3},
		{"another workspace", Request{URL: jobURL, Text: englishText, Workspace: "7"}, 4},
		{"no URL", Request{Text: englishText}, 5},
		{"no URL, saved on Windows", Request{Text: strings.ReplaceAll(englishText, "\n", "\r\n")}, 5},
		{"no URL, edited", Request{Text: edited}, 6},
	} {
		if id := *register(t, s, step.request).ID; id != step.id {
			t.Errorf("%s: id %d, want %d", step.what, id, step.id)
		}
	}
	first, err := kept(s).Get(t.Context(), "", 1)
	if err != nil {
		t.Fatal(err)
	}
	want{"method": "paste", "source_url": jobURL, "preferred": "", "body+": "Linux"}.check(t, first)
	if got := listed(t, s, "", 6, 3); !slices.Equal(got, []int64{5, 3, 2}) {
		t.Errorf("a page of the list: %v", got)
	}
}

func TestAPostingComesBackAsItWasStored(t *testing.T) {
	s := newService(t, Options{DB: newStore(t)})
	for _, profile := range []string{"Python 개발 5년, R&D '); DROP TABLE job_postings; -- 😀", ""} {
		p := register(t, s, Request{URL: jobURL, Saved: []byte(nextData(`{"initialData":` + koreanJob(koreanProse) + `}`)), Profile: profile})
		if got, err := kept(s).Get(t.Context(), "", *p.ID); err != nil || !reflect.DeepEqual(got, p) {
			t.Errorf("got %+v, %v\nwant %+v", got, err, p)
		}
	}
}

func TestAWorkspaceSeesOnlyItsOwn(t *testing.T) {
	s := newService(t, Options{DB: newStore(t)})
	missing := func(workspace string) {
		t.Helper()
		_, err := kept(s).Get(t.Context(), workspace, 1)
		if problem, ok := errors.AsType[*Error](err); !ok || problem.Code != NotFound || listed(t, s, workspace, 0, 0) != nil {
			t.Errorf("workspace %q: %v", workspace, err)
		}
	}
	missing("team") // there is no table yet
	register(t, s, Request{Text: englishText, Workspace: "team"})
	for _, other := range []string{"", "Team", "team ", "tea%", "\x00"} {
		missing(other)
	}
	if got := listed(t, s, "team", 0, 0); len(got) != 1 {
		t.Errorf("its own: %v", got)
	}
	refusal(t, s, Request{Text: englishText, Workspace: strings.Repeat("가", 65)}, InvalidArguments)
}

func TestADryRunAndCandidatesStoreNothing(t *testing.T) {
	s := newService(t, Options{DB: newStore(t)})
	if p := register(t, s, pasted(englishText)); p.ID != nil {
		t.Errorf("a dry run has id %d", *p.ID)
	}
	candidates(t, s, Request{Text: koreanText("서버 개발자", "항로 API 개발") + koreanText("데이터 분석가", "수요 예측")})
	if got := listed(t, s, "", 0, 0); got != nil {
		t.Errorf("stored: %v", got)
	}
}

func TestOnePostingRegisteredByManyAtOnce(t *testing.T) {
	s := newService(t, Options{DB: newStore(t)})
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if _, err := s.Register(t.Context(), Request{Text: englishText}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got := listed(t, s, "", 0, 0); len(got) != 1 {
		t.Errorf("rows: %v", got)
	}
}

func TestDetailItem(t *testing.T) {
	read := func(page string) (model.Item, model.Interstitial) {
		item, interstitial, err := Detail{}.Item(t.Context(), &model.Page{Body: []byte(page)})
		if err != nil {
			t.Fatal(err)
		}
		return item, interstitial
	}
	item, _ := read(strings.Replace(plainPage, "A boat licence", "R&amp;D", 1))
	if item["title"].Text != "Routing Engineer" || item["preferred"].Text != `["R&D"]` || item["salary"].State != model.Null {
		t.Errorf("a posting: %+v", item)
	}
	item, interstitial := read(`<title>Sign in</title><form><input type="password"></form>`)
	if interstitial != model.Login || item["body"].State != model.Invalid || item["title"].State != model.Unread {
		t.Errorf("a login page: %q, %+v", interstitial, item)
	}
}
