package config

import (
	"os"
	"slices"
	"strconv"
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
	return slices.ContainsFunc(fields, func(f Field) bool { return f.Redact }) || slices.ContainsFunc(s.Parts(), (*Source).Redacts)
}

// KeepsPages reports whether the source's pages go to `warc`.
func (c *Config) KeepsPages(source *Source) bool {
	return c.WARC != nil && source.WARC && len(source.Command) == 0 && !source.External && !source.Redacts()
}

// IsMasked reports whether a stored value has lost a secret, so that it can no longer be sent to its site.
func IsMasked(text string) bool { return strings.Contains(text, hidden) }

// Concealed begins each word that stands for a secret or a cookie in a kept page. It is made of
// characters that mean the same in markup, JSON and URLs.
const Concealed = "sujip-hidden-"

func concealedSecret(index int) string { return Concealed + "secret-" + strconv.Itoa(index) + "-" }

// Conceal is Mask for a page that is kept. Reveal can take it back, since a row's key may be made from a link that holds a secret.
func (c *Config) Conceal(source *Source, text string) string {
	for i, v := range c.Credentials(source).values {
		if strings.Contains(text, v.text) && c.Mask(v.text) == hidden {
			text = strings.ReplaceAll(text, v.text, concealedSecret(i))
		}
	}
	return c.Mask(text)
}

// Reveal puts the source's secrets of today in the places where Conceal took them out.
func (c *Config) Reveal(source *Source, text string) string {
	for i, v := range c.Credentials(source).values {
		// Only what will be masked again may come back.
		if strings.Contains(text, concealedSecret(i)) && c.Mask(v.text) == hidden {
			text = strings.ReplaceAll(text, concealedSecret(i), v.text)
		}
	}
	return text
}

// Unhide puts today's values in the place of the variables that Hide has named. A literal secret stays masked.
func (c *Config) Unhide(text string) string {
	for _, name := range c.Variables {
		if label := (variable{name: name}).label(); strings.Contains(text, label) {
			text = strings.ReplaceAll(text, label, os.Getenv(name))
		}
	}
	return text
}
