package gate

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/config"
	"sujip/internal/fetch"
)

// wantFreeBudget checks that every reservation was given back.
func wantFreeBudget(t *testing.T, g *Gate) {
	t.Helper()
	for _, p := range []pool{g.budget.small, g.budget.large, g.budget.decoded} {
		same(t, "a pool is free", p.free.TryAcquire(p.size), true)
	}
}

func TestReadingWaitsForItsReaders(t *testing.T) {
	page := strings.Repeat("x", 400<<10)
	for name, handler := range map[string]http.HandlerFunc{
		"with a length": ok(page, "Content-Length", strconv.Itoa(len(page))),
		"in chunks":     ok(page),
		"compressed":    ok(pack("gzip", page), "Content-Encoding", "gzip"),
	} {
		onWeb(t, func(t *testing.T, w *web) {
			w.options.Network.Memory, w.options.Network.MaxBody, w.options.Network.Retries = 4<<20, 512<<10, 0
			w.on("/p", handler)
			g, stored := w.gate(), make(chan struct{})
			var held atomic.Int64
			var readers sync.WaitGroup
			for i := range 20 {
				readers.Go(func() {
					response, err := g.Session(SessionOptions{}).Fetch(t.Context(), fetch.Request{URL: fmt.Sprintf("http://h%d.example/p", i)})
					if err != nil {
						t.Errorf("%s: %v", name, err)
						return
					}
					held.Add(int64(len(response.Page.Body)))
					<-stored
					response.Release()
					response.Release()
				})
			}
			time.Sleep(time.Hour) // far past `page_timeout`, which does not count the wait
			if n := held.Load(); n == 0 || n > 2<<20 {
				t.Errorf("%s: %d bytes are held", name, n)
			}
			close(stored)
			readers.Wait()
			same(t, name+": bytes read", held.Load(), int64(20*len(page)))
			wantFreeBudget(t, g)
		})
	}
}

func TestSlowLargePagesHoldUpNoSmallOne(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.options.Network.Memory = 32 << 20
		w.on("/large", func(rw http.ResponseWriter, r *http.Request) {
			_, _ = rw.Write(make([]byte, 2*smallBody))
			slow(5*time.Second)(rw, r)
		})
		w.on("/small", ok(pack("gzip", "text"), "Content-Encoding", "gzip"))
		s := w.session()
		var large sync.WaitGroup
		for i := range 10 {
			large.Go(func() { get(t, s, fmt.Sprintf("http://h%d.example/large", i)) })
		}
		synctest.Wait()
		get(t, s, "http://a.example/small")
		same(t, "the small page's wait", time.Since(w.began), 0)
		large.Wait()
	})
}

// In virtual time, a deadlock fails the test at once.
func TestNoMixOfBodiesDeadlocksOrLeaksMemory(t *testing.T) {
	sizes := []int{0, 1, smallBody - 1, smallBody, smallBody + 1, 300 << 10, 300<<10 + 1}
	packed := map[int]string{}
	for _, n := range sizes {
		packed[n] = pack("gzip", strings.Repeat("x", n))
	}
	for seed := range uint64(4) {
		onWeb(t, func(t *testing.T, w *web) {
			random := rand.New(rand.NewPCG(seed, 0))
			w.options.Network.MaxBody, w.options.Network.Memory = 300<<10, config.Size(300<<10)<<seed
			w.options.Network.Concurrency, w.options.Network.Retries = 5, 0
			w.on("/{form}/{size}", func(rw http.ResponseWriter, r *http.Request) {
				n, _ := strconv.Atoi(r.PathValue("size"))
				body := strings.Repeat("x", n)
				switch r.PathValue("form") {
				case "length":
					rw.Header().Set("Content-Length", strconv.Itoa(n))
				case "cut":
					rw.Header().Set("Content-Length", strconv.Itoa(n+1))
				case "gzip":
					body = packed[n]
					fallthrough
				case "damaged":
					rw.Header().Set("Content-Encoding", "gzip")
				}
				_, _ = io.WriteString(rw, body)
			})
			g := w.gate()
			var readers sync.WaitGroup
			for range 60 {
				form, size := []string{"length", "chunks", "gzip", "cut", "damaged"}[random.IntN(5)], sizes[random.IntN(len(sizes))]
				url, hold, impatient := fmt.Sprintf("http://h%d.example/%s/%d", random.IntN(12), form, size), random.IntN(3), random.IntN(5) == 0
				readers.Go(func() {
					ctx, cancel := context.WithCancel(t.Context())
					defer cancel()
					if impatient {
						time.AfterFunc(time.Second/2, cancel)
					}
					response, err := g.Session(SessionOptions{}).Fetch(ctx, fetch.Request{URL: url})
					if sound := size <= 300<<10 && form != "cut" && form != "damaged"; sound && !impatient && (err != nil || len(response.Page.Body) != size) {
						t.Errorf("%s: %v", url, err)
					}
					time.Sleep(time.Duration(hold) * time.Second)
					response.Release()
				})
			}
			readers.Wait()
			wantFreeBudget(t, g)
		})
	}
}
