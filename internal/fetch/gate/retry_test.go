package gate

import (
	"io"
	"net/http"
	"testing"
	"time"

	"sujip/internal/model"
)

func TestStatuses(t *testing.T) {
	for status, want := range map[int]struct {
		reason model.Reason
		tries  int
	}{
		206: {model.HTTPError, 1}, 302: {model.HTTPError, 1}, 304: {model.HTTPError, 1}, 400: {model.HTTPError, 1},
		401: {model.AccessDenied, 1}, 403: {model.AccessDenied, 1}, 404: {model.HTTPError, 1}, 408: {model.HTTPError, 4},
		429: {model.RateLimited, 4}, 500: {model.HTTPError, 4}, 501: {model.HTTPError, 1}, 502: {model.HTTPError, 4},
		503: {model.HTTPError, 4}, 504: {model.HTTPError, 4},
	} {
		onWeb(t, func(t *testing.T, w *web) {
			w.on("/p", reply(status, ""))
			s := w.session()
			same(t, "status", refused(t, s, "http://a.example/p", want.reason, statusText(status)).HTTPStatus, status)
			same(t, statusText(status), len(w.seen("/p")), want.tries)
			same(t, "requests", s.Requests(), want.tries+1)
		})
	}
}

func TestBackoffDoublesAndIsNoShorterThanTheDelay(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.delay(1500 * time.Millisecond)
		w.on("/p", reply(500, ""), hangUp, reply(429, "", "Retry-After", "soon"), ok("page"))
		same(t, "body", string(get(t, w.session(), "http://a.example/p").Body), "page")
		hits := w.seen("/p")
		for i, least := range []time.Duration{1500 * time.Millisecond, 2 * time.Second, 4 * time.Second} {
			if gap := hits[i+1].at - hits[i].at; gap < least || gap > least*5/4 {
				t.Errorf("retry %d came after %v", i+1, gap)
			}
		}
	})
}

func TestNoHiddenReplayOnAReusedConnection(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.options.Network.Retries = 0
		w.on("/p", hangUp, ok(""))
		refused(t, w.session(), "http://a.example/p", model.Network, "without an answer")
		same(t, "requests", len(w.seen("/p")), 1)
	})
}

func TestRetryAfterHoldsTheWholeHost(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.on("/p/first", reply(503, "", "Retry-After", "30"), ok(""))
		w.on("/p/", ok(""))
		getAll(t, w.session(), "http://a.example/p/first", "http://a.example/p/second", "http://b.example/p/")
		w.wantTimes("a.example/p/", 0, 30, 30)
		w.wantTimes("b.example/p/", 0)
	})
}

func TestPausesOutliveTheProcess(t *testing.T) {
	for words, refusal := range map[string]http.HandlerFunc{
		"`network.max_wait`": reply(503, "", "Retry-After", "3600"),
		"`network.cooldown`": reply(429, ""),
	} {
		onWeb(t, func(t *testing.T, w *web) {
			w.options.Store = &fakeStore{}
			w.on("/busy", refusal)
			w.on("/p", ok(""))
			refused(t, w.session(), "http://a.example/busy", model.RateLimited, words)
			time.Sleep(50 * time.Minute)
			refused(t, w.session(), "http://a.example/p", model.RateLimited, "left alone until")
			w.wantTimes("/p")
			time.Sleep(10 * time.Minute)
			get(t, w.session(), "http://a.example/p")
		})
	}
}

func TestUrgentIsNotRetriedAndStartsNoCooldown(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.on("/p", reply(503, ""), ok(""))
		g := w.gate()
		refused(t, g.Session(SessionOptions{Urgent: true}), "http://a.example/p", model.HTTPError, "503")
		get(t, g.Session(SessionOptions{}), "http://a.example/p")
		w.wantTimes("/p", 0, 0)
	})
}

func TestRetryAfterValues(t *testing.T) {
	now := time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Duration{
		"": 0, "later": 0, "-5": 0, "1e9": 0, "1.2.3": 0, " 120 ": 2 * time.Minute, "1.5": 1500 * time.Millisecond,
		"99999999999999999999999":         longestPause,
		"Mon, 07 Jan 2030 12:01:00 GMT":   time.Minute,
		"Mon, 07 Jan 2030 21:01:00 +0900": time.Minute,
		"Mon, 07 Jan 2030 11:00:00 GMT":   0,
	} {
		same(t, text, retryAfter(http.Header{"Retry-After": {text}}, now), want)
	}
	behind := http.Header{"Date": {"Mon, 07 Jan 2030 11:00:00 GMT"}, "Retry-After": {"Mon, 07 Jan 2030 11:01:00 GMT"}}
	same(t, "by a clock that is behind", retryAfter(behind, now), time.Minute)
}

func TestTimeouts(t *testing.T) {
	drip := func(gap time.Duration, drops int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			for i := 0; i < drops && r.Context().Err() == nil; i++ {
				_, _ = io.WriteString(w, "x")
				_ = http.NewResponseController(w).Flush()
				slow(gap)(w, r)
			}
		}
	}
	onWeb(t, func(t *testing.T, w *web) {
		w.options.Network.Retries = 0
		w.on("/mute", slow(time.Hour))
		w.on("/stalls", drip(time.Hour, 2))
		w.on("/endless", drip(9*time.Second, 1000))
		w.on("/steady", drip(9*time.Second, 4))
		s := w.session()
		refused(t, s, "http://a.example/mute", model.Timeout, "`network.read_timeout`")
		refused(t, s, "http://a.example/stalls", model.Timeout, "`network.read_timeout`")
		refused(t, s, "http://a.example/endless", model.Timeout, "`network.page_timeout`")
		same(t, "body", string(get(t, s, "http://a.example/steady").Body), "xxxx")
		w.wantTimes("a.example", 0, 0, 10, 20, 65)
	})
}
