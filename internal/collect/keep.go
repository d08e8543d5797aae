package collect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unsafe"

	"sujip/internal/config"
	"sujip/internal/fetch"
	"sujip/internal/fetch/warc"
	"sujip/internal/model"
)

// keeper takes the pages that a job reads. Only levels, lists, details and downloads reach it, and so no login exchange does.
type keeper interface {
	// Add must keep no part of the body, which may be borrowed.
	Add(*warc.Page)
	Note(url string, status int, fetched time.Time)
	Bare() bool
}

// keptRunOf describes how a source reads its pages today.
func keptRunOf(source *config.Source, start *model.Start) *model.KeptRun {
	return &model.KeptRun{Started: start.Started, UID: start.UID, Selection: selectionOf(source, start, nil), Fields: start.Plan.Reading().Fields}
}

// selectionOf hashes what chooses and identifies a source's items, with the former names of the fields that have one there.
func selectionOf(source *config.Source, start *model.Start, former map[string]string) string {
	choices := []string{strconv.Itoa(start.Plan.Reader), string(source.Format), source.Items}
	if source.Since != nil {
		since := *source.Since
		since.Field = cmp.Or(former[since.Field], since.Field)
		choices = append(choices, fmt.Sprint(since))
	}
	byContent := len(source.Key) == 0 && source.Mode.FindsRows()
	for _, output := range source.Outputs {
		pattern := source.Keep[output.Name]
		if pattern != nil {
			choices = append(choices, pattern.String())
		}
		if byContent || pattern != nil || output.Required || slices.Contains(source.Key, output.Name) {
			choices = append(choices, cmp.Or(former[output.Name], output.Name), output.Definition)
		}
	}
	return model.Key(choices...)[:8]
}

// beginKeeping starts to keep the run's pages. What a source kept before it stopped doing so still expires.
func (r *run) beginKeeping(ctx context.Context, source *config.Source) {
	switch {
	case r.Kept == nil:
	case r.Config.KeepsPages(source):
		r.recorder = r.Kept.Begin(ctx, source.Name, keptRunOf(r.job.source, r.start))
		r.job.keeper = r.recorder
	default:
		if err := r.Kept.Tidy(ctx, source.Name, r.start.Started); err != nil {
			r.Log.Warn("expired pages were not removed", "source", source.Name, "error", err)
		}
	}
}

// endKeeping adds to the outcome why pages were not kept. That costs no row.
func (r *run) endKeeping() {
	if r.recorder == nil {
		return
	}
	var message string
	switch unkept, untidied := r.recorder.Close(); {
	case unkept != nil:
		message = fmt.Sprintf("the items were collected, but their pages were not kept, and cannot be replayed: %v", unkept)
	case untidied != nil:
		message = fmt.Sprintf("the items were collected and their pages kept, but expired pages were not removed: %v", untidied)
	default:
		return
	}
	if other := r.outcome.Unarchived; other != nil {
		message = other.Message + "; also, " + message
	}
	r.outcome.Unarchived = r.problem("", model.Faultf(model.Archive, "%s", message), model.Archive)
}

// exchange is what is known of a page's request and response besides the page.
type exchange struct {
	asked   string
	status  int
	gzip    []byte
	cookies []string // those that went with the request
}

// send makes a request, and notes what keeping its page will need.
func (s *startURL) send(ctx context.Context, from fetch.Fetcher, request fetch.Request) (*fetch.Response, exchange, error) {
	sent := exchange{asked: request.URL}
	if s.keeper != nil {
		request.WantGzip, sent.cookies = true, s.session.CookieValues(request.URL)
	}
	response, err := from.Fetch(ctx, request)
	if err == nil {
		sent.status, sent.gzip = response.Status, response.Gzip
	}
	if err != nil || response.Page.NotModified {
		s.note(request.URL, http.StatusNotModified, err)
	}
	return response, sent, err
}

// note keeps a response without its body. Its status is that of the error, if there is one.
func (s *startURL) note(address string, status int, err error) {
	if err != nil {
		status = model.AsFault(err, model.Network).HTTPStatus
	}
	if s.keeper != nil && status != 0 {
		s.keeper.Note(concealCookies(s.owner().concealURL(address), cookieTokens(s.session.CookieValues(address))), status, time.Now())
	}
}

// owner returns the job of the source, which a level of `via` only serves.
func (j *job) owner() *job { return cmp.Or(j.levelOf, j) }

// keepingFetcher keeps the details that another Fetcher gets.
type keepingFetcher struct {
	*startURL
	from fetch.Fetcher
}

func (k keepingFetcher) Fetch(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	response, sent, err := k.send(ctx, k.from, request)
	if err == nil && !response.Page.NotModified {
		k.keep(response.Page, sent, nil)
	}
	return response, err
}

// keeping returns a Fetcher that also keeps its pages, if the job's are kept.
func (s *startURL) keeping(from fetch.Fetcher) fetch.Fetcher {
	if s.keeper == nil {
		return from
	}
	return keepingFetcher{s, from}
}

// keepList keeps a page of the list, which so many items came before.
func (s *startURL) keepList(page *listPage, before int) {
	sent := page.sent
	if page.sent = (exchange{}); s.keeper == nil || page.page == nil || page.page.NotModified {
		return
	}
	if sent.asked == "" {
		sent.asked = page.address
	}
	if s.levelOf != nil {
		s.keep(page.page, sent, nil)
		return
	}
	// What tells start URLs apart may be a secret, and is found again in the config.
	identity := s.identity
	identity.apart = ""
	place := &warc.Place{Start: s.start.Targets[s.index].ID, Before: before - page.shownBefore, Earlier: s.branch.itemsBefore(), Set: maps.Clone(s.from.Set)}
	if address := s.Config.Conceal(s.source, identity.of(page.address)); address != s.concealURL(sent.asked) {
		place.Address = address
	}
	for name, text := range place.Set {
		place.Set[name] = s.Config.Conceal(s.source, text)
	}
	s.keep(page.page, sent, place)
}

func (j *job) concealURL(address string) string {
	return j.Config.Hide(j.Config.Conceal(j.source, address))
}

// keep hands a page to the keeper, without the secrets and the session's cookies that the site may have written into it.
func (s *startURL) keep(page *model.Page, sent exchange, place *warc.Place) {
	address := page.URL.String()
	tokens := cookieTokens(append(sent.cookies, s.session.CookieValues(address)...))
	conceal, owner := func(text string) string { return concealCookies(text, tokens) }, s.owner()
	kept := &warc.Page{URL: conceal(owner.concealURL(address)), Asked: conceal(owner.concealURL(sent.asked)), Status: sent.status, Level: s.levelOf != nil,
		ContentType: conceal(s.Config.Mask(page.ContentType)), Fetched: page.Fetched, Rendered: page.Rendered, Body: page.Body, Gzip: sent.gzip, List: place}
	if place != nil {
		place.Address = conceal(place.Address)
	}
	// Nothing writes to a page's body, and nearly none holds a secret, so it is searched without a copy.
	body := unsafe.String(unsafe.SliceData(page.Body), len(page.Body))
	if concealed := conceal(s.Config.Conceal(owner.source, body)); concealed != body {
		kept.Body, kept.Gzip = []byte(concealed), nil
	}
	s.keeper.Add(kept)
}

func concealCookies(text string, tokens []string) string {
	for _, token := range tokens {
		text = strings.ReplaceAll(text, token, config.Concealed+"cookie")
	}
	return text
}

// cookieTokens returns the spellings of those cookies that may open a session, the longest first.
// Others, such as a language or a date, are a page's own words too.
func cookieTokens(values []string) []string {
	const shortest, shortestOfOneKind = 8, 16
	var tokens []string
	for _, value := range values {
		mixed := strings.ContainsFunc(value, unicode.IsDigit) && strings.ContainsFunc(value, unicode.IsLetter)
		if len(value) < shortest || !mixed && len(value) < shortestOfOneKind || strings.HasPrefix(value, "/") || strings.HasPrefix(value, "http") {
			continue
		}
		tokens = append(tokens, value, url.QueryEscape(value))
		if plain, err := url.PathUnescape(value); err == nil {
			tokens = append(tokens, plain)
		}
	}
	slices.SortFunc(tokens, func(a, b string) int {
		if len(a) != len(b) {
			return len(b) - len(a)
		}
		return strings.Compare(a, b)
	})
	return slices.Compact(tokens)
}
