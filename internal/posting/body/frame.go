package body

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"sujip/internal/html/dom"
)

// Frame is an iframe that may hold the posting.
type Frame struct {
	URL  string // absolute; empty when the page carries the frame's HTML itself
	HTML string
	// Likely is set when its address or name speaks of a job.
	Likely bool
	score  int
}

// frames leaves out players, maps, advertisements and trackers, so that nobody waits for them.
func (p *page) frames(nodes []*html.Node) []Frame {
	var frames []Frame
	for _, n := range nodes {
		src := strings.TrimSpace(dom.Attr(n, "src"))
		if src == "" || src == "about:blank" {
			src = strings.TrimSpace(dom.Attr(n, "data-src"))
		}
		about := strings.ToLower(src + names(n) + dom.Attr(n, "title") + " " + dom.Attr(n, "name"))
		if isHidden(n) || isSpeck(n) || inBoilerplate(n) || hasAny(about, "youtube", "vimeo", "/maps", "/map/", "captcha", "doubleclick", "googletagmanager",
			"syndication", "facebook.com", "/ads/", "/ad/", " ad ", " ads ", "banner", "advert", "광고") {
			continue
		}
		frame := Frame{HTML: dom.Attr(n, "srcdoc")}
		if frame.HTML == "" {
			if src == "" || p.doc.Base == nil {
				continue
			}
			u, err := p.doc.Base.Parse(src)
			if err != nil || u.Scheme != "http" && u.Scheme != "https" {
				continue
			}
			if frame.URL = u.String(); u.Host == p.doc.Base.Host {
				frame.score++
			}
		}
		if hasAny(about, "job", "detail", "recruit", "career", "posting", "position", "content", "descr", "상세", "채용", "모집") {
			frame.Likely, frame.score = true, frame.score+2
		}
		frames = append(frames, frame)
	}
	slices.SortStableFunc(frames, func(a, b Frame) int { return cmp.Compare(b.score, a.score) })
	return frames
}

// isSpeck goes by the width alone: a frame that a script sizes to its content starts with no height.
func isSpeck(n *html.Node) bool {
	width, err := strconv.Atoi(strings.TrimSuffix(dom.Attr(n, "width"), "px"))
	return err == nil && width < 10
}

func inBoilerplate(n *html.Node) bool {
	for parent := range n.Ancestors() {
		if region := dom.RegionOf(parent); region&dom.Boilerplate != 0 && region&dom.Certain != 0 {
			return true
		}
	}
	return false
}
