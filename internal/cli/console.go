package cli

import (
	"fmt"
	"io"
	"log/slog"
	"sync"
)

// console is stderr. Progress bars take it over while they are drawn, so that lines appear above them.
type console struct {
	mu sync.Mutex
	to io.Writer
}

func (c *console) Write(text []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.to.Write(text)
}

// divert sends what is written to another writer, until restore is called.
func (c *console) divert(to io.Writer) (restore func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	was := c.to
	c.to = to
	return func() { c.divert(was) }
}

// logger hides secrets before a value is quoted, which could change how they are spelled.
func (c *console) logger(level, format string, hide func(string) string) *slog.Logger {
	var least slog.Level
	_ = least.UnmarshalText([]byte(level)) // the flag is one of an enum
	options := &slog.HandlerOptions{Level: least, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		switch attr.Value.Kind() {
		case slog.KindString:
			attr.Value = slog.StringValue(hide(attr.Value.String()))
		case slog.KindAny:
			attr.Value = slog.StringValue(hide(fmt.Sprint(attr.Value.Any())))
		}
		return attr
	}}
	if format == "json" {
		return slog.New(slog.NewJSONHandler(c, options))
	}
	return slog.New(slog.NewTextHandler(c, options))
}
