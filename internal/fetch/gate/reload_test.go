package gate

import (
	"testing"
	"time"
)

func TestAReloadedGateWaitsOutTheOldDelayAndThenKeepsItsOwn(t *testing.T) {
	onWeb(t, func(t *testing.T, w *web) {
		w.on("/p/", ok(""))
		w.delay(10 * time.Second)
		old := w.gate()
		get(t, old.Session(SessionOptions{}), "http://a.example/p/0")
		w.delay(3 * time.Second)
		next := w.gate()
		next.ShareLimits(old)
		get(t, next.Session(SessionOptions{IgnoreRobots: true}), "http://a.example/p/1")
		get(t, old.Session(SessionOptions{}), "http://a.example/p/2")
		w.wantTimes("/p/", 0, 10, 13)
	})
}
