package config

import "strings"

// masks take secrets out of text.
type masks struct {
	shown *strings.Replacer // nil if the config has no secret
}

func (l *loader) masks() masks { return masks{shown: l.secrets.replacer()} }

// Hide returns text without the config's secrets. Every log line, error and run record passes through it.
func (c *Config) Hide(text string) string {
	if c.masks.shown == nil {
		return text
	}
	return c.masks.shown.Replace(text)
}
