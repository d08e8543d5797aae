package posting

import (
	"context"
	"errors"
	"html"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

type routes = map[string]http.HandlerFunc

var byURL = Request{URL: siteURL + "/job", DryRun: true}

func TestEachFailureHasItsCodeAndStoresNothing(t *testing.T) {
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for name, c := range map[string]struct {
		routes routes
		code   Code
		asked  string
	}{
		"401":                  {routes{"/job": status(401)}, AccessDenied, "/job"},
		"404":                  {routes{}, AccessDenied, "/job"},
		"429":                  {routes{"/job": status(429)}, AccessDenied, "/job"},
		"500":                  {routes{"/job": status(500)}, FetchFailed, "/job"},
		"503":                  {routes{"/job": status(503)}, FetchFailed, "/job"},
		"robots.txt":           {routes{"/robots.txt": serve("User-agent: *\nDisallow: /job")}, AccessDenied, ""},
		"robots.txt is down":   {routes{"/robots.txt": status(500)}, FetchFailed, ""},
		"no answer":            {routes{"/robots.txt": hangUp}, FetchFailed, ""},
		"a redirect loop":      {routes{"/job": redirect("/job")}, FetchFailed, "/job /job /job /job /job /job"},
		"too large":            {routes{"/job": serve(plainPage + strings.Repeat(" ", 1<<20))}, FetchFailed, "/job"},
		"to a forbidden name":  {routes{"/job": redirect("http://inner.example/")}, InvalidURL, "/job"},
		"to another scheme":    {routes{"/job": redirect("ftp://jobs.example/")}, InvalidURL, "/job"},
		"a forbidden frame":    {routes{"/job": serve(`<iframe src="http://inner.example/job"></iframe>`)}, InvalidURL, "/job"},
		"a frame that refuses": {routes{"/job": serve(`<iframe src="/detail"></iframe>`), "/detail": status(403)}, AccessDenied, "/job /detail"},
		"a frame of itself":    {routes{"/job": serve(`<iframe src="/job"></iframe>`)}, FetchFailed, "/job /job /job"},
	} {
		t.Run(name, func(t *testing.T) {
			site := newSite(t, c.routes)
			// With no Store, an attempt to save would panic.
			message := refusal(t, newService(t, Options{Gate: site.gate}), Request{URL: byURL.URL}, c.code)
			if strings.Contains(message, "127.") || strings.Contains(message, "paste") == (c.code == InvalidURL) {
				t.Errorf("message: %s", message)
			}
			if site.paths() != c.asked {
				t.Errorf("asked for %q, want %q", site.paths(), c.asked)
			}
		})
	}
}

func TestAForbiddenNameReadsLikeAnUnknownOne(t *testing.T) {
	s := newService(t, Options{Gate: newSite(t, nil).gate})
	forbidden := refusal(t, s, Request{URL: "http://inner.example/"}, InvalidURL)
	if unknown := refusal(t, s, Request{URL: "http://nowhere.example/"}, InvalidURL); forbidden != unknown {
		t.Errorf("%q tells a name apart from %q", forbidden, unknown)
	}
	for _, bad := range []string{"jobs.example/7", "file:///job", "javascript:alert(1)", "http://", "http://:80/", "http://jobs.example/" + strings.Repeat("a", maxURL)} {
		refusal(t, s, Request{URL: bad}, InvalidURL)
	}
}

func TestHTTPStatuses(t *testing.T) {
	for code, status := range map[Code]int{InvalidURL: 400, InvalidArguments: 400, AccessDenied: 422, FetchFailed: 422, NotAPosting: 422, NotFound: 404} {
		if got := (&Error{Code: code}).Status(); got != status {
			t.Errorf("%s is %d, want %d", code, got, status)
		}
	}
}

func TestFrames(t *testing.T) {
	const heading = "<h1>Routing Engineer</h1>"
	inner := serve("<title>Untitled</title>" + englishHTML)
	for name, c := range map[string]struct {
		routes routes
		asked  string
	}{
		"after a redirect": {routes{"/job": redirect("/a/b"), "/a/b": serve(webPage("", heading+`<iframe src="text"></iframe>`)), "/a/text": inner}, "/job /a/b /a/text"},
		"among players and trackers": {routes{
			"/job":  serve(webPage("", heading+`<iframe src="/youtube/1"></iframe><iframe src="/t" width="1"></iframe><iframe src="/x"></iframe><iframe id="detail" src="/text"></iframe>`)),
			"/text": inner,
		}, "/job /text"},
		"under a board's summary": {routes{
			"/job":  serve(webPage("", heading+"<p>Location: Busan</p><p>Salary: by agreement</p><p>Apply now. "+englishProse+`</p><iframe title="Job details" src="/text"></iframe>`)),
			"/text": inner,
		}, "/job /text"},
		"in another frame": {routes{"/job": serve(heading + `<iframe src="/a"></iframe>`), "/a": serve(`<iframe src="/text"></iframe>`), "/text": inner}, "/job /a /text"},
		"in srcdoc":        {routes{"/job": serve(heading + `<iframe srcdoc="` + html.EscapeString(englishHTML) + `"></iframe>`)}, "/job"},
		"not needed":       {routes{"/job": serve(heading + englishHTML + `<iframe src="/job-alerts"></iframe>`)}, "/job"},
	} {
		t.Run(name, func(t *testing.T) {
			site := newSite(t, c.routes)
			want{"title": "Routing Engineer", "source_url": byURL.URL, "preferred": "A boat licence"}.check(t, register(t, newService(t, Options{Gate: site.gate}), byURL))
			if site.paths() != c.asked {
				t.Errorf("asked for %q, want %q", site.paths(), c.asked)
			}
		})
	}
}

func TestTheBrowserRendersOnlyAShell(t *testing.T) {
	const shell = `<div id="root"></div><script src="/app.js"></script>`
	for name, c := range map[string]struct {
		page    string
		browser bool
		renders int
		found   bool
	}{
		"a shell":          {shell, true, 1, true},
		"without the key":  {shell, false, 0, false},
		"a plain page":     {plainPage, true, 0, true},
		"a bot challenge":  {`<title>Just a moment...</title><script src="/app.js"></script>`, true, 0, false},
		"a login page too": {`<title>Sign in</title><form><input type="password"></form><script src="/app.js"></script>`, true, 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			renders := 0
			s := newService(t, Options{
				Gate: newSite(t, routes{"/job": serve(c.page)}).gate, Config: config.Postings{Browser: c.browser},
				Render: func(_ context.Context, _ *gate.Session, address string) (*model.Page, error) {
					renders++
					u, err := url.Parse(address)
					return &model.Page{URL: u, Body: []byte(plainPage), Rendered: true}, err
				},
			})
			if _, err := s.Register(t.Context(), byURL); (err == nil) != c.found || renders != c.renders {
				t.Errorf("%d renders, error %v", renders, err)
			}
		})
	}
}

func TestAllFetchingEndsInTwentySeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := config.DefaultNetwork()
		network.ConnectTimeout, network.ReadTimeout, network.PageTimeout = time.Hour, time.Hour, time.Hour
		network.Allow = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
		g, err := gate.New(gate.Options{Network: network, Dial: func(ctx context.Context, _ netip.AddrPort) (net.Conn, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}})
		if err != nil {
			t.Fatal(err)
		}
		defer time.Sleep(2 * time.Hour) // a dial outlives its request
		defer g.Close()
		s, request, start := newService(t, Options{Gate: g}), Request{URL: "http://127.0.0.1/job"}, time.Now()
		if message := refusal(t, s, request, FetchFailed); time.Since(start) != 20*time.Second || !strings.Contains(message, "in time") {
			t.Errorf("after %s: %s", time.Since(start), message)
		}

		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if _, err := s.Register(ctx, request); !errors.Is(err, context.Canceled) {
			t.Errorf("a caller who left got %v", err)
		}
	})
}
