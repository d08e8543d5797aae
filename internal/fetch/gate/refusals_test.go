package gate

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"sujip/internal/fetch"
	"sujip/internal/model"
)

func TestAHostIsLeftAfterFiveRefusalsInARow(t *testing.T) {
	for name, c := range map[string]struct {
		reply    http.HandlerFunc
		requests int
		reason   model.Reason
	}{
		"403":              {reply(403, ""), 5, model.AccessDenied},
		"502, and retries": {reply(502, ""), 5 * 4, model.HTTPError},
		"no answer":        {hangUp, 5 * 4, model.Network},
		"by a redirect":    {moved("/login"), 5, model.AccessDenied},
		"404":              {reply(404, ""), 20, ""},
	} {
		onWeb(t, func(t *testing.T, w *web) {
			w.on("a.example/p/", c.reply)
			w.on("a.example/login", reply(401, ""))
			w.on("/ok", ok(""))
			g := w.gate()
			s := g.Session(SessionOptions{})
			var err error
			for i := range 20 {
				_, err = fetch.Page(t.Context(), s, fetch.Request{URL: fmt.Sprint("http://a.example/p/", i)})
			}
			same(t, name+": requests", len(w.seen("/p/")), c.requests)
			same(t, name+": left", errors.Is(err, ErrHostLeft), c.reason != "")
			if c.reason != "" {
				same(t, name+": reason", model.AsFault(err, "").Reason, c.reason)
			}
			get(t, s, "http://b.example/ok")
			get(t, g.Session(SessionOptions{}), "http://a.example/ok")
		})
	}
}

func TestAPageStartsTheCountAgainAndTheQueueIsLeftToo(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.delay(time.Second)
		w.on("/no", reply(403, ""))
		w.on("/ok", ok(""))
		s := w.session()
		for range 3 {
			for range maxRefusals - 1 {
				refused(t, s, "http://a.example/no", model.AccessDenied, "403")
			}
			get(t, s, "http://a.example/ok")
		}
		var queue sync.WaitGroup
		for range 30 {
			queue.Go(func() { refused(t, s, "http://a.example/no", model.AccessDenied, "403") })
		}
		queue.Wait()
		same(t, "requests", len(w.seen("/no")), 3*(maxRefusals-1)+maxRefusals)
	})
}
