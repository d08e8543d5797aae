package gate

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/model"
)

const noPrivate = "User-agent: *\nDisallow: /private\n"

func TestRobotsIsFetchedOnceADay(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.options.Store = &fakeStore{}
		w.on("/robots.txt", slow(time.Second), ok("User-agent: *\nDisallow: /"))
		w.on("/p/", ok(""))
		g := w.gate()
		getAll(t, g.Session(SessionOptions{}), numbered("http://a.example/p/%d", 20)...)
		time.Sleep(23 * time.Hour)
		next := w.gate()
		get(t, next.Session(SessionOptions{}), "http://a.example:80/p/")
		same(t, "fetches", len(w.seen("/robots.txt")), 1)
		time.Sleep(time.Hour)
		refused(t, next.Session(SessionOptions{}), "http://a.example/p/", model.RobotsDenied, "ignore_robots")
		refused(t, g.Session(SessionOptions{}), "http://a.example/p/", model.RobotsDenied, "")
		same(t, "fetches", len(w.seen("/robots.txt")), 2)
	})
}

func TestRobotsHoldsForEverySpellingAndHop(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.on("a.example/robots.txt", moved("http://cdn.example/rules"))
		w.on("/rules", ok(noPrivate))
		w.on("/hop", moved("http://a.example/private"))
		w.on("/private", ok(""))
		g := w.gate()
		for _, url := range []string{"http://a.example/private", "http://a.example/x/../private", "http://a.example/%70rivate", "http://b.example/hop"} {
			same(t, "status", refused(t, g.Session(SessionOptions{}), url, model.RobotsDenied, "a.example/robots.txt").HTTPStatus, 0)
		}
		w.wantTimes("/private")
		get(t, g.Session(SessionOptions{IgnoreRobots: true}), "http://a.example/private")
	})
}

func TestRobotsThatIsNotThereAllowsAll(t *testing.T) {
	for _, result := range []http.HandlerFunc{reply(401, noPrivate), reply(403, noPrivate), reply(404, noPrivate), moved("/robots.txt")} {
		onWeb(t, func(t *testing.T, w *web) {
			w.on("/robots.txt", result)
			w.on("/private", ok(""))
			get(t, w.session(), "http://a.example/private")
		})
	}
}

func TestRobotsOutageAllowsNothingForThisRun(t *testing.T) {
	for _, c := range []struct {
		result http.HandlerFunc
		reason model.Reason
		words  string
	}{
		{reply(429, ""), model.RateLimited, "robots.txt answered 429"},
		{reply(502, ""), model.HTTPError, "robots.txt answered 502"},
		{hangUp, model.Network, "robots.txt gave no answer"},
		{slow(time.Hour), model.Timeout, "robots.txt gave no answer"},
		{moved("http://10.0.0.1/robots.txt"), model.AddressDenied, "robots.txt cannot be read"},
	} {
		onWeb(t, func(t *testing.T, w *web) {
			w.options.Store, w.options.Network.Retries, w.options.Network.Cooldown = &fakeStore{}, 0, 0
			w.on("/robots.txt", c.result, ok(""))
			w.on("/p", ok(""))
			g := w.gate()
			run := g.Session(SessionOptions{})
			for range 2 {
				fault := refused(t, run, "http://a.example/p", c.reason, c.words)
				same(t, "temporary", fault.Temporary, true)
				same(t, "status", fault.HTTPStatus, 0)
			}
			w.wantTimes("/p")
			get(t, g.Session(SessionOptions{}), "http://a.example/p")
		})
	}
}

func TestLongRobotsIsReadToItsLimit(t *testing.T) {
	file := strings.Repeat("# padding\n", 50_000) + noPrivate + strings.Repeat("# padding\n", 500_000) + "Disallow: /late\n"
	for _, result := range []http.HandlerFunc{ok(file), ok(pack("gzip", file), "Content-Encoding", "gzip")} {
		onWeb(t, func(t *testing.T, w *web) {
			w.options.Network.MaxBody = 100
			w.on("/robots.txt", result)
			w.on("/late", ok(""))
			s := w.session()
			refused(t, s, "http://a.example/private", model.RobotsDenied, "")
			get(t, s, "http://a.example/late")
		})
	}
}

func TestStoppedRunDoesNotFailThoseWhoWaitForRobots(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.on("/robots.txt", slow(5*time.Second))
		w.on("/p", ok(""))
		g := w.gate()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go g.Session(SessionOptions{}).Check(ctx, "http://a.example/p")
		synctest.Wait()
		get(t, g.Session(SessionOptions{}), "http://a.example/p")
		w.wantTimes("a.example", 0, 1, 6)
	})
}
