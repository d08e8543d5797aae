// Package robots reads robots.txt by RFC 9309. It is pure: fetching and caching are the gate's.
package robots

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MaxSize is how much of a file is read (RFC 9309, 2.5).
const MaxSize = 500 << 10

// Rules is what one robots.txt says to one agent. The zero Rules allows everything.
type Rules struct {
	// CrawlDelay is nil when the file asks for none.
	CrawlDelay *time.Duration
	// Sitemaps are as the file writes them, and are for every agent.
	Sitemaps []string

	rules []rule // most specific first, so that the first match decides
}

// audience says whom a run of user-agent lines addresses.
type audience struct{ us, anyone bool }

// Parse returns the rules for a product token. Lines that it cannot read are skipped.
func Parse(body []byte, agent string) Rules {
	var (
		ours, anyones Rules
		named         bool
		sitemaps      []string
		// Only allow and disallow end a run of user-agent lines (RFC 9309, 2.2.4). Crawl-delay is outside
		// the RFC, and its writers mean it for the agents just above it, so it has an audience of its own.
		group, delayGroup     audience
		afterRule, afterDelay bool
	)
	text := strings.TrimPrefix(string(Clip(body)), "\ufeff")
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		switch key, value := record(line); key {
		case "user-agent":
			if afterRule {
				group = audience{}
			}
			if afterRule || afterDelay {
				delayGroup = audience{}
			}
			afterRule, afterDelay = false, false
			if names(value, agent) {
				named, group.us, delayGroup.us = true, true, true
			} else if value == "*" || strings.HasPrefix(value, "* ") {
				group.anyone, delayGroup.anyone = true, true
			}
		case "allow", "disallow":
			afterRule = true
			if group.us {
				ours.add(value, key == "allow")
			} else if group.anyone {
				anyones.add(value, key == "allow")
			}
		case "sitemap":
			if value != "" {
				sitemaps = append(sitemaps, value)
			}
		case "crawl-delay":
			afterDelay = true
			if delayGroup.us {
				ours.delay(value)
			} else if delayGroup.anyone {
				anyones.delay(value)
			}
		}
	}
	if !named {
		ours = anyones
	}
	ours.Sitemaps = sitemaps
	slices.SortFunc(ours.rules, func(a, b rule) int { return cmp.Compare(b.weight(), a.weight()) })
	return ours
}

// Clip cuts a file to MaxSize at the end of a line: half an allow rule would allow too much.
func Clip(body []byte) []byte {
	if len(body) <= MaxSize {
		return body
	}
	return body[:max(0, bytes.LastIndexAny(body[:MaxSize+1], "\r\n"))]
}

// record splits a line into its lower-case key and its value.
func record(line string) (key, value string) {
	line, _, _ = strings.Cut(line, "#")
	key, value, found := strings.Cut(line, ":")
	if !found {
		// "Disallow /private" is a slip whose meaning is plain.
		words := strings.Fields(line)
		if len(words) != 2 {
			return "", ""
		}
		key, value = words[0], words[1]
	}
	return strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
}

// names reports whether a user-agent value is the product token, with or without a version after it.
func names(value, agent string) bool {
	if len(value) < len(agent) || !strings.EqualFold(value[:len(agent)], agent) {
		return false
	}
	if len(value) == len(agent) {
		return true
	}
	next := value[len(agent)]
	return !isLetter(next) && next != '-' && next != '_'
}

func (r *Rules) add(pattern string, allow bool) {
	if pattern != "" {
		r.rules = append(r.rules, newRule(pattern, allow))
	}
}

// delay keeps the longest delay that is asked for.
func (r *Rules) delay(text string) {
	const year = 365 * 24 * 60 * 60 // keeps an absurd value from overflowing
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || seconds < 0 || math.IsNaN(seconds) {
		return
	}
	if delay := time.Duration(min(seconds, year) * float64(time.Second)); r.CrawlDelay == nil || delay > *r.CrawlDelay {
		r.CrawlDelay = &delay
	}
}
