package ingest

import (
	"context"
	"sync"
	"time"

	"sujip/internal/store"
)

// departedLife is how long a list of departed sources is used. Listing them for each of thousands of new sources would cost their square.
const departedLife = 10 * time.Second

// departed remembers the stored sources that are not in the config.
type departed struct {
	mu     sync.Mutex
	names  []string
	listed time.Time
}

func (in *Ingester) departedSources(ctx context.Context, tx *store.Tx) ([]string, error) {
	d := &in.departed
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.listed) < departedLife {
		return d.names, nil
	}
	states, err := tx.SourceStates(ctx)
	if err != nil {
		return nil, err
	}
	d.names, d.listed = nil, time.Now()
	for _, state := range states {
		if in.config.Source(state.Source) == nil {
			d.names = append(d.names, state.Source)
		}
	}
	return d.names, nil
}
