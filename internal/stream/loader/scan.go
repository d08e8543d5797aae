package loader

import (
	"context"
	"maps"
	"slices"
	"time"

	"sujip/internal/stream"
)

const (
	readCount = 32     // messages whose bodies are in memory at once, while they are described
	scanLimit = 20_000 // new messages in one scan
)

// scan is what one look at the database and the streams found.
type scan struct {
	round    int
	now      time.Time            // by the clock of Redis
	open     map[string]string    // the uid of each source's run that was open in the database
	crawling map[string]string    // the batch_id of each source's living crawler
	headers  map[string][]*header // all that is pending, by source, oldest first
	// withheld names the sources with a message that another consumer has held for less than ClaimAfter.
	withheld map[string]bool
	// whole says that the streams were read to their ends, so what is not in the scan had not been published.
	whole bool
	news  bool // some message was seen for the first time
}

// scanRedis looks at the leases, then at the streams. In that order, a run that was known of earlier,
// and has neither a lease nor an end in the scan, can only have died.
func (l *loader) scanRedis(ctx context.Context, open map[string]string) (v *scan, err error) {
	l.round++
	v = &scan{round: l.round, open: open, headers: map[string][]*header{}, withheld: map[string]bool{}, whole: true}
	if err = l.client.Join(ctx); err != nil {
		return nil, err
	}
	if v.crawling, err = l.client.Crawling(ctx); err != nil {
		return nil, err
	}
	if v.now, err = l.client.Redis.Time(ctx).Result(); err != nil {
		return nil, err
	}
	for _, name := range []string{stream.Completed, stream.Records} {
		if err := l.readToEnd(ctx, v, name); err != nil {
			return nil, err
		}
		if err := l.listPending(ctx, v, name); err != nil {
			return nil, err
		}
	}
	for _, headers := range v.headers {
		slices.SortFunc(headers, (*header).compare)
	}
	return v, nil
}

func (l *loader) readToEnd(ctx context.Context, v *scan, name string) error {
	for read := 0; read < scanLimit; read += readCount {
		messages, err := l.client.Read(ctx, name, readCount)
		if err == nil {
			err = l.remember(ctx, v, messages, nil)
		}
		if err != nil || len(messages) < readCount {
			return err
		}
	}
	v.whole = false
	return nil
}

// remember keeps the header of each message. A malformed one goes to crawl:dlq, unless another consumer holds it.
func (l *loader) remember(ctx context.Context, v *scan, messages []stream.Message, ours map[stream.ID]bool) error {
	for _, m := range messages {
		switch h, why := describe(l.Config, m); {
		case why == nil:
			h.round, v.news, l.known[m.Stream][m.ID] = v.round, true, h
		case ours == nil || ours[m.ID]:
			v.news = true
			if err := l.deadLetter(ctx, message{h, m.Fields}, why); err != nil {
				return err
			}
		default:
			v.withheld[h.source] = true
		}
	}
	return nil
}

// listPending puts a stream's pending messages in the scan, those that another loader read too, and forgets all others.
func (l *loader) listPending(ctx context.Context, v *scan, name string) error {
	ours, err := l.client.Pending(ctx, name, l.ClaimAfter)
	if err != nil {
		return err
	}
	known := l.known[name]
	unknown := slices.DeleteFunc(slices.Collect(maps.Keys(ours)), func(id stream.ID) bool { return known[id] != nil })
	slices.SortFunc(unknown, stream.ID.Compare)
	for ids := range slices.Chunk(unknown, readCount) {
		messages, err := l.client.Fetch(ctx, name, ids)
		if err == nil {
			err = l.remember(ctx, v, messages, ours)
		}
		if err != nil {
			return err
		}
	}
	for id, h := range known {
		if isOurs, pending := ours[id]; !pending {
			delete(known, id)
		} else if v.headers[h.source] = append(v.headers[h.source], h); !isOurs {
			v.withheld[h.source] = true
		}
	}
	return nil
}
