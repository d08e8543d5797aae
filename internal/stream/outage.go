package stream

import (
	"log/slog"
	"time"
)

// Outage follows whether a server can be used, and logs when that changes.
type Outage struct {
	Log         *slog.Logger
	Of          string
	Err         error // nil while it can
	Since, told time.Time
}

// Note takes the result of the latest try. A lasting outage is logged again each minute.
func (o *Outage) Note(err error) {
	switch {
	case err != nil && o.Err == nil:
		o.Since = time.Now()
		fallthrough
	case err != nil && time.Since(o.told) > time.Minute:
		o.told = time.Now()
		o.Log.Warn("waiting for "+o.Of, "error", err)
	case err == nil && o.Err != nil:
		o.Log.Info(o.Of+" is back", "after", time.Since(o.Since).Round(time.Millisecond).String())
	}
	o.Err = err
}
