package gate

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"sujip/internal/fetch"
	"sujip/internal/model"
)

func relayed(url string) Relayed { return Relayed{Request: fetch.Request{URL: url}} }

func TestARenderedPageHoldsItsSlotUntilItEnds(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.delay(2 * time.Second)
		w.on("/old", moved("/page"))
		w.on("/", ok(""))
		s := w.session()
		reply, slot, err := s.Navigate(t.Context(), Navigation{Relayed: relayed("http://a.example/old")})
		if err != nil || slot != nil || !reply.Redirects() {
			t.Fatalf("a redirect gave %+v, slot %v and error %v", reply, slot, err)
		}
		if _, slot, err = s.Navigate(t.Context(), Navigation{Relayed: relayed("http://a.example/page"), SkipDelay: true}); err != nil {
			t.Fatal(err)
		}
		// Long enough for a sweep, which must not forget a host whose slot is held.
		time.Sleep(10 * time.Minute)
		get(t, s, "http://b.example/")
		if _, err := s.Subresource(t.Context(), relayed("http://a.example/part")); err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(time.Second, slot.Release)
		if slot, err = s.AcquireSlot(t.Context(), "http://a.example/page"); err != nil {
			t.Fatal(err)
		}
		slot.Release()
		get(t, s, "http://a.example/next")
		w.wantTimes("/page", 0)
		w.wantTimes("/part", 600)
		w.wantTimes("/next", 605)
	})
}

func TestASubresourceIsSentOnceAndObeysRetryAfter(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.on("/api", reply(http.StatusTooManyRequests, "later", "Retry-After", "3"), ok("data"), reply(http.StatusServiceUnavailable, "", "Retry-After", "60"))
		w.on("/big", ok(strings.Repeat("x", 2000)))
		w.options.Network.MaxBody = 1000
		s := w.session()
		subresource := func(path, body string, reason model.Reason) {
			t.Helper()
			reply, err := s.Subresource(t.Context(), relayed("http://a.example"+path))
			gotBody, gotReason := "none", model.Reason("")
			if reply != nil {
				gotBody = string(reply.Body)
			}
			if fault, ok := errors.AsType[*model.Fault](err); ok {
				gotReason = fault.Reason
			}
			same(t, "body", gotBody, body)
			same(t, "reason", gotReason, reason)
		}
		subresource("/big", "none", model.TooLarge)
		subresource("/api", "later", model.RateLimited)
		subresource("/api", "data", "")
		subresource("/api", "", model.HTTPError)
		subresource("/api", "none", model.RateLimited)
		w.wantTimes("/api", 0, 3, 3)
		w.wantTimes("/robots.txt")
	})
}
