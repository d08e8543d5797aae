package posting

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"sujip/internal/config"
	"sujip/internal/fetch/gate"
	"sujip/internal/store"
)

// Every posting in these tests is made up.

const jobURL = "https://jobs.example/openings/7"

var (
	englishProse = strings.Repeat("Tidewater plans routes for ferries and keeps their timetables honest. ", 8)
	koreanProse  = strings.Repeat("물결해운은 여객선의 항로를 계획하고 운항 시간표를 관리합니다. ", 16)

	englishHTML = "<p>" + englishProse + `</p>
<h2>What you'll do</h2><ul><li>Build the routing service</li><li>Answer pages one week in six</li></ul>
<h2>Qualifications</h2><ul><li>Four years of Python</li><li>Experience with PostgreSQL</li></ul>
<h2>Bonus points</h2><ul><li>A boat licence</li></ul>`
)

func koreanText(title, task string) string {
	return title + "\n\n" + koreanProse + "\n\n담당 업무\n- " + task + "\n- 장애 대응\n\n지원 자격\n- Python 개발 경력 4년 이상\n- Redis 운영 경험\n\n우대 사항\n- 선박 면허\n\n"
}

func webPage(head, body string) string {
	return `<!doctype html><html><head><meta charset="utf-8">` + head + `</head><body><nav><a href="/">Home</a> <a href="/in">Log in</a></nav>` +
		body + `<footer>Copyright Jobs Example</footer></body></html>`
}

var plainPage = webPage("", "<main><h1>Routing Engineer</h1>"+englishHTML+"</main>")

func quoted(text string) string {
	raw, _ := json.Marshal(text)
	return string(raw)
}

func newService(t testing.TB, o Options) *Service {
	t.Helper()
	s, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func newStore(t *testing.T) *store.Store {
	t.Helper()
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "sujip.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func saved(page string) Request { return Request{URL: jobURL, Saved: []byte(page), DryRun: true} }

func pasted(text string) Request { return Request{Text: text, DryRun: true} }

func register(t testing.TB, s *Service, r Request) *Posting {
	t.Helper()
	result, err := s.Register(t.Context(), r)
	if err != nil || result.Posting == nil {
		t.Fatalf("got %+v, %v; want a posting", result, err)
	}
	return result.Posting
}

// refusal returns the message of a request that must fail with the code.
func refusal(t *testing.T, s *Service, r Request, code Code) string {
	t.Helper()
	result, err := s.Register(t.Context(), r)
	if problem, ok := errors.AsType[*Error](err); !ok || problem.Code != code {
		shown, _ := json.Marshal(result)
		t.Fatalf("got %.300s, %#v; want %s", shown, err, code)
	}
	return err.Error()
}

// want is fields by their JSON names. A list is joined by " | ", and null is "".
// "body+" is text that the body holds, and "body-" text that it does not, both joined likewise.
type want map[string]string

func (w want) check(t *testing.T, p *Posting) {
	t.Helper()
	raw, _ := json.Marshal(p)
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(raw, &fields); err != nil {
		t.Fatal(err)
	}
	for name, expected := range w {
		if name == "body+" || name == "body-" {
			for text := range strings.SplitSeq(expected, " | ") {
				if strings.Contains(p.Body, text) != (name == "body+") {
					t.Errorf("%s %q does not hold of:\n%s", name, text, p.Body)
				}
			}
			continue
		}
		var got string
		var list []string
		if json.Unmarshal(fields[name], &got) != nil {
			if err := json.Unmarshal(fields[name], &list); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			got = strings.Join(list, " | ")
		}
		if got != expected {
			t.Errorf("%s = %q, want %q", name, got, expected)
		}
	}
}

// site is a web server on loopback, behind a gate whose resolver and dialler can reach nothing else.
type site struct {
	gate *gate.Gate

	mu    sync.Mutex
	asked []string
}

const siteURL = "http://jobs.example"

func newSite(t *testing.T, routes map[string]http.HandlerFunc) *site {
	t.Helper()
	s := &site{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/robots.txt" {
			s.mu.Lock()
			s.asked = append(s.asked, r.URL.Path)
			s.mu.Unlock()
		}
		if route, ok := routes[r.URL.Path]; ok {
			route(w, r)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	allowed, forbidden := netip.MustParseAddr("127.0.0.1"), netip.MustParseAddr("127.0.0.2")
	network := config.DefaultNetwork()
	network.Allow, network.MaxBody = []netip.Prefix{netip.PrefixFrom(allowed, 32)}, 1<<20
	var err error
	s.gate, err = gate.New(gate.Options{
		Network: network,
		Resolve: func(_ context.Context, host string) ([]netip.Addr, error) {
			if address, ok := map[string]netip.Addr{"jobs.example": allowed, "inner.example": forbidden}[host]; ok {
				return []netip.Addr{address}, nil
			}
			return nil, &net.DNSError{Name: host, IsNotFound: true}
		},
		Dial: func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
			if to.Addr() != allowed {
				t.Errorf("the gate dialled %s", to)
				return nil, errors.New("not the site")
			}
			return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.gate.Close)
	return s
}

// paths returns what was asked for, besides robots.txt.
func (s *site) paths() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(slices.Clone(s.asked), " ")
}

func serve(page string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) }
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func redirect(to string) http.HandlerFunc {
	return http.RedirectHandler(to, http.StatusFound).ServeHTTP
}
