package robots

import (
	"slices"
	"strings"
)

// Directives is what a page itself asks of robots.
type Directives struct{ NoIndex, NoFollow bool }

// ParseDirectives reads the values of robots meta tags and of X-Robots-Tag headers. What follows "name:" is for that agent alone.
func ParseDirectives(values []string, agent string) (d Directives) {
	withValue := []string{"unavailable_after", "max-snippet", "max-image-preview", "max-video-preview"}
	for _, text := range values {
		ours := true
		for part := range strings.SplitSeq(strings.ToLower(text), ",") {
			if name, rest, named := strings.Cut(part, ":"); named {
				if name = strings.TrimSpace(name); slices.Contains(withValue, name) || strings.Contains(name, " ") {
					continue // a directive with a value, or the time of day in one
				}
				ours, part = name == "*" || names(name, agent), rest
			}
			for word := range strings.FieldsFuncSeq(part, func(r rune) bool { return r <= ' ' || r == ';' }) {
				d.NoIndex = d.NoIndex || ours && (word == "noindex" || word == "none")
				d.NoFollow = d.NoFollow || ours && (word == "nofollow" || word == "none")
			}
		}
	}
	return d
}
