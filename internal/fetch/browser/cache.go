package browser

import (
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"sujip/internal/fetch/gate"
)

const cacheSize = 16 << 20

// scriptCache keeps the scripts and style sheets that the site lets it keep, so that a hundred
// details do not fetch the site's bundle a hundred times. Chromium's own cache lies behind the
// point at which requests are taken from it.
type scriptCache struct {
	mu    sync.Mutex
	byURL map[string]cached
	size  int
}

type cached struct {
	reply *gate.Reply
	until time.Time
}

func (c *scriptCache) get(url string) *gate.Reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry := c.byURL[url]; time.Now().Before(entry.until) {
		return entry.reply
	}
	return nil
}

func (c *scriptCache) put(url string, reply *gate.Reply) {
	life := freshFor(reply.Header)
	if reply.Status != http.StatusOK || life <= 0 || reply.Header.Get("Set-Cookie") != "" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	size := len(url) + len(reply.Body) + 1024
	if c.byURL == nil || c.size+size > cacheSize {
		c.byURL, c.size = map[string]cached{}, 0
	}
	c.byURL[url] = cached{reply: reply, until: time.Now().Add(life)}
	c.size += size
}

// freshFor follows RFC 9111, 4.2: max-age, else Expires, else a tenth of the file's age.
func freshFor(header http.Header) time.Duration {
	control := strings.ToLower(strings.Join(header.Values("Cache-Control"), ","))
	if strings.Contains(control, "no-store") || strings.Contains(control, "no-cache") {
		return 0
	}
	for directive := range strings.SplitSeq(control, ",") {
		if text, found := strings.CutPrefix(strings.TrimSpace(directive), "max-age="); found {
			seconds, _ := strconv.ParseInt(text, 10, 32) // nonsense is 0, and too much is the most
			return time.Duration(seconds) * time.Second
		}
	}
	if text := header.Get("Expires"); text != "" {
		expires, _ := http.ParseTime(text) // nonsense is long past
		return time.Until(expires)
	}
	if modified, err := http.ParseTime(header.Get("Last-Modified")); err == nil {
		return time.Since(modified) / 10
	}
	return 0
}
