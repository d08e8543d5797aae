package gate

import (
	"context"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"sujip/internal/fetch"
)

// recordedSlot is a fetch.Slot that notes what is done with it, and is given once free is closed.
type recordedSlot struct {
	free  chan struct{}
	calls []string
}

func (d *recordedSlot) Take(context.Context) { <-d.free; d.calls = append(d.calls, "take") }
func (d *recordedSlot) Leave()               { d.calls = append(d.calls, "leave") }

func TestTheCallersSlotIsTakenBeforeDecoding(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		s, parser := w.session(), &recordedSlot{free: make(chan struct{})}
		w.on("/moved", moved("/page"))
		w.on("/page", ok(pack("gzip", "text"), "Content-Encoding", "gzip"))
		w.on("/damaged", ok("text", "Content-Encoding", "gzip"))
		body := make(chan string)
		go func() {
			body <- string(mustFetch(t, s, fetch.Request{URL: "http://a.example/moved", Slot: parser}).Body)
		}()
		synctest.Wait()
		get(t, s, "http://a.example/page") // the host's slot is free meanwhile
		close(parser.free)
		same(t, "body", <-body, "text")
		same(t, "for a page", strings.Join(parser.calls, " "), "take")

		parser.calls = nil
		if _, err := fetch.Page(t.Context(), s, fetch.Request{URL: "http://a.example/damaged", Slot: parser}); err == nil {
			t.Error("a damaged body was read")
		}
		same(t, "for a damaged body", strings.Join(parser.calls, " "), "take leave")
	})
}

func TestPagesThatWaitForASlotHoldUpNoOtherCaller(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.options.Network.Memory = 40 << 20 // room to decode one page at a time
		w.on("/page", ok(pack("gzip", "text"), "Content-Encoding", "gzip"))
		s, free := w.session(), make(chan struct{})
		var stalled sync.WaitGroup
		for range 5 {
			stalled.Go(func() { mustFetch(t, s, fetch.Request{URL: "http://a.example/page", Slot: &recordedSlot{free: free}}) })
		}
		synctest.Wait()
		held, err := s.Fetch(t.Context(), fetch.Request{URL: "http://b.example/page"})
		if err != nil {
			t.Fatal(err)
		}
		close(free)
		synctest.Wait() // they now wait for the memory
		held.Release()
		stalled.Wait()
	})
}
