package config

import (
	"os"
	"slices"
	"strings"
	"time"
)

// WARC is where the pages that are read are kept.
type WARC struct {
	URL      string        `yaml:"url" need:"true" doc:"A folder, or s3://bucket/prefix."`
	Endpoint string        `yaml:"endpoint" doc:"The server, if it is not Amazon S3."`
	Region   string        `yaml:"region" doc:"The region of the bucket."`
	Keep     time.Duration `yaml:"keep" default:"90d" doc:"How long pages are kept. 0 is for ever."`
}

func (l *loader) checkWARC(n *node) {
	switch warc := l.config.WARC; {
	case warc == nil:
	case strings.Contains(warc.URL, "://"):
		l.checkURL(n.get("url"), "s3")
	case warc.URL == "" && n.get("url") != nil:
		l.fail(n.get("url"), "must be a folder, or s3://bucket/prefix")
	default:
		warc.URL = l.config.resolve(warc.URL)
	}
}

// Redacts reports whether the source has a `redact` field, so that its pages hold what must not be stored.
func (s *Source) Redacts() bool {
	fields := s.Fields
	if s.Detail != nil {
		fields = slices.Concat(fields, s.Detail.Fields)
	}
	return slices.ContainsFunc(fields, func(f Field) bool { return f.Redact })
}

// KeepsPages reports whether the source's pages go to `warc`.
func (c *Config) KeepsPages(source *Source) bool {
	return c.WARC != nil && source.WARC && len(source.Command) == 0 && !source.External && !source.Redacts()
}

// Masked is what Mask puts in the place of a secret.
const Masked = hidden

// Unhide puts today's values in the place of the variables that Hide has named. A literal secret stays masked.
func (c *Config) Unhide(text string) string {
	for _, name := range c.Variables {
		if label := (variable{name: name}).label(); strings.Contains(text, label) {
			text = strings.ReplaceAll(text, label, os.Getenv(name))
		}
	}
	return text
}

// Secrets returns the texts that Mask may have taken out of the source's pages.
func (c Credentials) Secrets() []Secret {
	secrets := make([]Secret, len(c.values))
	for i, v := range c.values {
		secrets[i] = Secret(v.text)
	}
	return secrets
}
