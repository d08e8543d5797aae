package gate

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
)

// diary is a seat that notes what is done with it, and is given once free is closed.
type diary struct {
	free  chan struct{}
	calls []string
}

func (d *diary) Take(context.Context) { <-d.free; d.calls = append(d.calls, "take") }
func (d *diary) Leave()               { d.calls = append(d.calls, "leave") }

func TestSeat(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		s, seat := w.session(), &diary{free: make(chan struct{})}
		w.on("/moved", moved("/page"))
		w.on("/page", ok(pack("gzip", "text"), "Content-Encoding", "gzip"))
		w.on("/damaged", ok("text", "Content-Encoding", "gzip"))
		body := make(chan string)
		go func() { body <- string(fetch(t, s, Request{URL: "http://a.example/moved", Seat: seat}).Body) }()
		synctest.Wait()
		get(t, s, "http://a.example/page") // the host's turn is free meanwhile
		close(seat.free)
		same(t, "body", <-body, "text")
		same(t, "for a page", strings.Join(seat.calls, " "), "take")

		seat.calls = nil
		if _, err := s.Fetch(t.Context(), Request{URL: "http://a.example/damaged", Seat: seat}); err == nil {
			t.Error("a damaged body was read")
		}
		same(t, "for a damaged body", strings.Join(seat.calls, " "), "take leave")
	})
}
