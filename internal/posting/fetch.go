package posting

import (
	"bytes"
	"context"
	"net/url"
	"slices"

	"sujip/internal/fetch"
	"sujip/internal/fetch/gate"
	"sujip/internal/html/dom"
	"sujip/internal/model"
	"sujip/internal/posting/body"
	"sujip/internal/posting/outline"
)

const (
	maxFrames     = 3 // requests for one posting's frames
	maxFrameDepth = 2
)

// Fetch gets a frame's page.
type Fetch func(ctx context.Context, url string) (*model.Page, error)

// fetched returns the body at a URL, or in the page saved from it.
func (s *Service) fetched(ctx context.Context, source *url.URL, saved []byte) (*body.Body, error) {
	f := finder{minChars: s.options.Config.MinChars}
	page := &model.Page{URL: source, Body: saved}
	fetching, cancel := context.WithTimeout(ctx, FetchTimeout)
	defer cancel()
	var b *body.Body
	var err error
	if saved == nil {
		session := s.options.Gate.Session(gate.SessionOptions{Source: "posting", Urgent: true})
		f.fetch = func(ctx context.Context, url string) (*model.Page, error) {
			return fetch.Page(ctx, session, fetch.Request{URL: url})
		}
		if s.options.Config.Browser && s.options.Render != nil {
			f.render = func(ctx context.Context, url string) (*model.Page, error) { return s.options.Render(ctx, session, url) }
		}
		page, err = f.fetch(fetching, source.String())
	}
	if err == nil {
		b, err = f.find(fetching, page, 0)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fetchError(err)
	}
	if problem := f.check(b); problem != nil {
		return nil, problem
	}
	return b, nil
}

// finder gets to a page's body, through its frames and the browser if it must.
type finder struct {
	minChars      int
	encoding      string
	fetch, render Fetch // nil where there is none
	frames        int
	interstitial  model.Interstitial
}

func (f *finder) find(ctx context.Context, page *model.Page, depth int) (*body.Body, error) {
	if bytes.HasPrefix(page.Body, []byte("%PDF-")) {
		return nil, model.Faultf(model.Unreadable, "the page is a PDF, and postings are read from HTML")
	}
	doc, err := dom.Parse(page, f.encoding)
	if err != nil {
		return nil, err
	}
	b := body.Read(doc, f.minChars)
	if b.Method != body.DOM || b.TooLarge {
		return b, nil
	}
	framed, frameErr := f.inFrames(ctx, b, page, depth)
	if framed != nil {
		return framed, nil
	}
	if f.suffices(b) {
		return b, nil
	}
	f.interstitial = doc.Interstitial()
	// A challenge or a login is a refusal, and the browser is not used to get round one.
	if f.render != nil && !page.Rendered && (f.interstitial == model.Shell || f.interstitial == "" && b.Chars < f.minChars && b.Scripted && !b.OtherPage) {
		render := f.render
		f.render = nil // once for a posting
		rendered, err := render(ctx, page.URL.String())
		if err != nil {
			return nil, err
		}
		return f.find(ctx, rendered, depth)
	}
	return b, frameErr
}

func (f *finder) suffices(b *body.Body) bool { return b.Chars >= f.minChars && b.IsPosting() }

// inFrames returns the body of the frame that holds the posting, if one does.
// Otherwise its error is that of the first frame that might have.
func (f *finder) inFrames(ctx context.Context, outer *body.Body, page *model.Page, depth int) (*body.Body, error) {
	if len(outer.Frames) == 0 || depth == maxFrameDepth {
		return nil, nil
	}
	// A job board shows a summary on the page, and the employer's own text in a frame.
	summary, core := f.suffices(outer), outer.Evidence().Core
	if summary && core >= 2 {
		return nil, nil
	}
	var first error
	for _, frame := range outer.Frames {
		if f.frames == maxFrames || summary && !frame.Likely || frame.URL != "" && f.fetch == nil {
			continue
		}
		f.frames++
		inner, err := f.frame(ctx, frame, page, depth)
		if err != nil {
			if first == nil && (frame.Likely || outer.Chars < f.minChars) {
				first = err
			}
			continue
		}
		if inner = inner.InFrame(outer); f.suffices(inner) && (!summary || inner.Evidence().Core >= core) {
			return inner, nil
		}
	}
	return nil, first
}

func (f *finder) frame(ctx context.Context, frame body.Frame, outer *model.Page, depth int) (*body.Body, error) {
	page := &model.Page{URL: outer.URL, Body: []byte(frame.HTML), Rendered: true}
	if frame.URL != "" {
		var err error
		if page, err = f.fetch(ctx, frame.URL); err != nil {
			return nil, err
		}
	}
	return f.find(ctx, page, depth+1)
}

// check holds a page's body to the limits.
func (f *finder) check(b *body.Body) *Error {
	switch {
	case b.Chars > MaxText && !b.IsPosting():
		return notAPosting(b)
	case b.Chars > MaxText, b.TooLarge:
		return errorf(FetchFailed, "the page has more than %d characters of text: paste only the posting instead", MaxText)
	case b.Chars >= f.minChars, b.IsPlain() && !f.missesFrame(b):
		return nil
	case b.OtherPage && f.interstitial != model.Challenge:
		return notAPosting(b)
	}
	why := "`postings.min_chars` sets that"
	switch {
	case f.interstitial == model.Shell:
		why = "it is a JavaScript shell, which only `postings.browser: true` renders"
	case f.interstitial == model.Login:
		why = "it is a login page"
	case f.interstitial == model.Challenge:
		why = "it is a bot challenge"
	case f.fetch == nil && len(b.Frames) > 0:
		why = "the posting may be in an iframe, which is not fetched for a saved page"
	case b.Pictured && (b.Facts.Title == "" || outline.HasRole(b.Facts.Title) || outline.Korean(b.Lines)):
		return onlyAPicture()
	case b.Pictured:
		why = "the posting may be only a picture"
	}
	return errorf(FetchFailed, "the page has %d characters of text, and a posting needs %d (%s)"+pasteAdvice, b.Chars, f.minChars, why)
}

// missesFrame reports whether a short body may be only a board's summary, of a posting whose frame was not read.
func (f *finder) missesFrame(b *body.Body) bool {
	return slices.ContainsFunc(b.Frames, func(frame body.Frame) bool { return frame.Likely && f.fetch == nil })
}

func onlyAPicture() *Error {
	return errorf(FetchFailed, "the posting is only a picture, and sujip reads text: copy the text out of the picture, and paste that instead")
}

func notAPosting(b *body.Body) *Error {
	if title := b.Facts.Title; b.Pictured && !b.OtherPage && outline.Recruits(title) && !b.Evidence().Unrelated() {
		return onlyAPicture()
	}
	if b.Method == body.Paste {
		return errorf(NotAPosting, "the text does not read like a job posting: paste one with its duties and requirements")
	}
	return errorf(NotAPosting, "the page does not read like one job posting, and may be a search, login or about page: give the posting's own link, or paste its text")
}
