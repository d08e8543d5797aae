package collect_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/store"
	"sujip/internal/testkit"
)

func TestRetentionReachesASourceThatHasLeftTheConfig(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const day = 24 * time.Hour
		r := newRig(t, `url: http://shop.example/, items: li, key: [id], fields: {id: i, note: b}`)
		for _, note := range []string{"old", "new"} {
			time.Sleep(20 * day)
			r.Page("/", "<li><i>1</i><b>"+note+"</b>")
			r.run("ok")
		}
		r.define(`url: http://shop.example/other, table: other, SHOP`)
		r.cfg.Sources[0].Name, r.cfg.Retention = "other", config.Retention{Runs: 30 * day, Changes: 60 * day}
		r.Page("/other", testkit.Shop(1, 2))
		// At first it may be another config's source, and keeps even the run that is 45 days old.
		for _, want := range []string{"2|1|1", "0|1|1", "0|0|1"} {
			time.Sleep(25 * day)
			r.run("ok")
			r.has("SELECT (SELECT COUNT(*) FROM sujip_runs WHERE source = 'shop'), (SELECT COUNT(*) FROM sujip_changes), COUNT(*) FROM shop", want)
		}
	})
}

// busyDatabase makes a run's final write wait for another.
type busyDatabase struct {
	collect.Sink
	db *store.Store
}

func (b busyDatabase) End(ctx context.Context, start *model.Start, outcome *model.Outcome) (model.Run, error) {
	writing := make(chan struct{})
	go func() {
		_ = b.db.Write(ctx, func(*store.Tx) error {
			close(writing)
			time.Sleep(4 * time.Second)
			return nil
		})
	}()
	<-writing
	return b.Sink.End(ctx, start, outcome)
}

func TestARunsDurationCountsItsFinalWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, `url: http://shop.example/, mode: snapshot, SHOP`)
		r.Page("/", testkit.Shop(1, 2))
		r.wrap = func(sink collect.Sink) collect.Sink { return busyDatabase{sink, r.db} }
		same(t, "seconds", r.run("ok").DurationMS/1000, 4)
	})
}

func TestAFrequentSourceIsPrunedWithinAnHour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const day, every = 24 * time.Hour, 10 * time.Minute
		r := newRig(t, `url: http://shop.example/, SHOP`)
		r.cfg.Retention.Runs = 100 * day
		r.Page("/", testkit.Shop(1, 2))
		time.Sleep(25 * time.Minute)
		r.run("ok")
		time.Sleep(100*day - 2*every)
		for late := -2 * every; late <= time.Hour; late += every {
			if r.run("ok"); late <= 0 {
				r.has("SELECT MIN(id) FROM sujip_runs", "1")
			}
			time.Sleep(every)
		}
		r.has("SELECT MIN(id) FROM sujip_runs", "2")
	})
}
