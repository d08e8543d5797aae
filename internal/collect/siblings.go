package collect

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/model"
)

const (
	// The first few details that are whole give the outline that all should have.
	outlinedSiblings = 3
	// maxUnjudged is how many details wait for such siblings at most.
	maxUnjudged = 8
	// certainSiblings is how many must all show their titles before one that does not is suspected for that alone.
	certainSiblings = 5
	// rememberedOutline is how much of the siblings' outline the next run gets.
	rememberedOutline = 32
	// titlePiece is how many characters of a title are looked for. Lists cut titles, and add labels to them.
	titlePiece = 10
)

// errUnlike is the cause of a detail that came with a 200, and is not its item's page.
var errUnlike = errors.New("unlike its siblings")

// looks is what is noted of a detail while its tree is in memory.
type looks struct {
	titled bool // it shows its item's title
	whole  bool // it has every field that is expected
	empty  bool // it gave no value at all
	home   bool // it led to the site's home page
	size   int  // of the values that it gave
	values uint32
	// outline is only worked out for the first details, and for one that gives cause.
	outline model.Sketch
	learnt  bool
	// blank is set by the judge: the page may be an error or a redesign, which only the verdict can tell.
	blank bool
}

// siblings knows what one host's details look like, so that an error page is not read as a detail with no values.
type siblings struct {
	host string
	list model.Sketch // the outline of the list's page, which details share as their frame
	past model.DetailShape

	mu           sync.Mutex
	met          int
	good, titled int
	size         int          // the mean size of the good ones' values
	common       model.Sketch // what the first good ones share, outside the frame
	narrowest    int          // the smallest of their outlines
	untitled     map[uint32]bool
}

func (d *detailStage) siblingsOf(host string) *siblings {
	d.report.mu.Lock()
	defer d.report.mu.Unlock()
	if d.siblings == nil {
		d.siblings = map[string]*siblings{}
	}
	if d.siblings[host] == nil {
		d.siblings[host] = &siblings{host: host, list: d.listOutline, untitled: map[uint32]bool{}}
		if past := d.history.Baseline.Details; past.Host == host {
			d.siblings[host].past = past
		}
	}
	return d.siblings[host]
}

// look notes how a detail looks. It costs a walk over the tree only where that may matter.
func (s *siblings) look(start *startURL, e *listItem, page *model.Page, detail *extract.Detail) looks {
	l := looks{whole: !start.lacksField(detail.Item)}
	for _, output := range start.source.Outputs {
		if v := detail.Item[output.Name]; output.InDetail && v.State != model.Null && v != e.Item[output.Name] {
			l.size, l.values = l.size+len(v.Text), l.values*31+model.Hash(v.Text[:min(len(v.Text), 100)])
		}
	}
	l.empty = l.size == 0 && !detail.Matched
	asked, err := url.Parse(e.detail)
	moved := err == nil && strings.Trim(asked.Path, "/") != strings.Trim(page.URL.Path, "/")
	l.home = moved && strings.Trim(page.URL.Path, "/") == "" && page.URL.RawQuery == ""

	s.mu.Lock()
	good, titled, short := s.good, s.titled, s.isShort(&l)
	s.mu.Unlock()
	if pieces := titlePieces(start.source, e.Item); len(pieces) > 0 && (titled > 0 || good < maxUnjudged) {
		l.titled = detail.Page.Shows(pieces)
	}
	if good < outlinedSiblings || !l.titled && (l.empty || !l.whole || short || moved || titled == good) {
		l.outline = detail.Page.Outline()
	}
	return l
}

// titlePieces returns the start, middle and end of the text that names an item on its list.
func titlePieces(source *config.Source, item model.Item) []string {
	var title string
	for _, output := range source.Outputs {
		if v := item[output.Name]; v.IsSet() && output.Type == model.Text && (title == "" || output.Name == "title" || output.Name == "name") {
			if title = v.Text; output.Name == "title" {
				break
			}
		}
	}
	runes := []rune(strings.TrimRight(title[:min(len(title), 400)], ".… "))
	if len(runes) < 4 {
		return nil
	}
	if len(runes) <= titlePiece {
		return []string{string(runes)}
	}
	middle := (len(runes) - titlePiece) / 2
	pieces := []string{string(runes[:titlePiece]), string(runes[middle:][:titlePiece]), string(runes[len(runes)-titlePiece:])}
	slices.SortFunc(pieces, func(a, b string) int { return len(a) - len(b) })
	return pieces
}

func (s *siblings) isShort(l *looks) bool { return s.good > 0 && 5*l.size < s.size }

// meet learns from one of the first details, and reports whether those so far can now be judged.
func (s *siblings) meet(l *looks, wasRead bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	ready := func() bool { return s.titled > 0 || s.good >= outlinedSiblings || s.met >= maxUnjudged }
	if ready() {
		return true
	}
	// Where details are known to show their titles, one that does not is no model for the others.
	if s.met++; wasRead && (l.titled || !s.past.Titled) {
		s.learn(l)
	}
	return ready()
}

func (s *siblings) learn(l *looks) {
	if l.learnt || l.home || l.empty || !l.whole || !l.titled && s.untitled[l.values] && s.good > 0 && s.met < maxUnjudged {
		return
	}
	if l.learnt = true; !l.titled && len(s.untitled) < 100 {
		s.untitled[l.values] = true
	}
	if l.titled && s.titled == 0 && s.good < outlinedSiblings {
		s.good, s.size = 0, 0 // those before it may have been errors
	}
	if s.good++; l.titled {
		s.titled++
	}
	s.size += (l.size - s.size) / s.good
	if s.good > outlinedSiblings || l.outline == nil {
		return
	}
	own := slices.DeleteFunc(slices.Clone(l.outline), s.list.Has)
	if s.good == 1 {
		s.common, s.narrowest = own, len(own)
	}
	s.common, s.narrowest = slices.DeleteFunc(s.common, func(hash uint32) bool { return !own.Has(hash) }), min(s.narrowest, len(own))
}

// judge returns the fault of a detail that is not like its siblings.
func (s *siblings) judge(l *looks) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if why := s.unlike(l); why != "" {
		return &model.Fault{Reason: model.Unreadable, Cause: errUnlike, Message: fmt.Sprintf(
			"the page %s, so the item is left for the next run: if the item is gone for good, `sujip run --accept` rejects it", why)}
	}
	s.learn(l)
	return nil
}

func (s *siblings) unlike(l *looks) string {
	const otherShape = "does not look like the other details"
	if l.titled {
		return ""
	}
	if l.home {
		return "leads to the site's home page"
	}
	common, allTitled := s.common, s.good > 0 && s.titled == s.good
	if s.good == 0 {
		common, allTitled = s.past.Elements, s.past.Titled
	} else if 2*len(common) < s.narrowest {
		common = nil // the siblings are not alike themselves
	}
	lacking := 0
	if l.outline != nil {
		lacking = len(common) - common.Shared(l.outline)
	}
	// A page that merely lacks a part has nothing in its place.
	replaced := slices.ContainsFunc(l.outline, func(hash uint32) bool { return !common.Has(hash) && !s.list.Has(hash) })
	differs := lacking > 0 && (lacking == len(common) || 2*lacking >= len(common) && replaced)
	switch {
	case l.empty && s.good == 0:
		l.blank = differs && !l.whole
	case l.empty && (differs || allTitled && lacking > 1):
		return otherShape
	case differs && (allTitled || s.good > 1 && (s.isShort(l) || !l.whole)):
		return otherShape
	case allTitled && s.titled >= certainSiblings && !l.empty && (s.isShort(l) || s.untitled[l.values]):
		return "does not show its item, as all the others do"
	}
	return ""
}

// shape returns what the next run should know, or nothing if the siblings are not alike.
func (s *siblings) shape() model.DetailShape {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.common) == 0 || 2*len(s.common) < s.narrowest {
		return model.DetailShape{}
	}
	common := s.common
	if s.good < outlinedSiblings && s.past.Elements.Shared(common) > 0 {
		// One page has much that is its own, which the earlier siblings weed out.
		common = slices.DeleteFunc(slices.Clone(s.past.Elements), func(hash uint32) bool { return !s.common.Has(hash) })
	}
	return model.DetailShape{Host: s.host, Elements: slices.Clone(common[:min(len(common), rememberedOutline)]), Titled: s.titled == s.good}
}

// lacksField reports whether a detail has left a field invalid, or empty although it is expected.
func (s *startURL) lacksField(item model.Item) bool {
	return slices.ContainsFunc(s.source.Outputs, func(o config.Output) bool {
		return o.InDetail && (item[o.Name].State == model.Invalid || !o.MayBeEmpty && !item[o.Name].IsSet())
	})
}
