package posting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"sujip/internal/config"
	"sujip/internal/fetch/gate"
	"sujip/internal/html/dom"
	"sujip/internal/model"
	"sujip/internal/posting/body"
	"sujip/internal/posting/llm"
	"sujip/internal/posting/match"
	"sujip/internal/posting/outline"
	"sujip/internal/store"
)

const (
	// MaxText is the most characters that a posting or a profile may have.
	MaxText = 100_000
	// FetchTimeout is for all the fetching that one waiting caller causes.
	FetchTimeout = 20 * time.Second

	defaultMinChars = 500
	defaultMaxChars = 10_000
	maxExperiences  = 500
	maxWorkspace    = 64
	maxURL          = 8192
)

// Render loads a URL in a browser, on behalf of the session.
type Render func(ctx context.Context, session *gate.Session, url string) (*model.Page, error)

// Options is what a Service is made of.
type Options struct {
	Config  config.Postings
	Zone    *time.Location // for deadlines; nil is UTC
	Gate    *gate.Gate
	Network config.Network // for the model's server: the CAs to trust
	DB      *store.Store   // may be nil if every request is a dry run
	Render  Render         // may be nil; used only with Config.Browser
}

// Service is the pipeline. It is safe for concurrent use.
type Service struct {
	options Options
	model   *llm.Client // nil without one
}

// New returns a Service. It fails only if `postings.prompts` cannot be used.
func New(o Options) (*Service, error) {
	o.Config.MinChars = cmp.Or(o.Config.MinChars, defaultMinChars)
	o.Config.MaxChars = cmp.Or(o.Config.MaxChars, defaultMaxChars)
	o.Zone = cmp.Or(o.Zone, time.UTC)
	s := &Service{options: o}
	var err error
	if o.Config.Model != nil {
		s.model, err = llm.New(*o.Config.Model, o.Config.Prompts, &o.Network)
	}
	return s, err
}

// Request is one posting to register. Text beats URL, which is then only provenance.
type Request struct {
	URL       string
	Text      string
	Saved     []byte // if not nil, it stands for the URL's body, and nothing is fetched
	Pick      int    // which candidate, from 1; 0 for none
	Profile   string // empty means `postings.profile`
	Workspace string
	DryRun    bool
}

// Result is a posting, or the candidates to pick from.
type Result struct {
	Posting    *Posting    `json:"posting,omitempty"`
	Candidates []Candidate `json:"candidates,omitempty"`
	// Warnings are those of the split. A posting carries its own.
	Warnings []string `json:"warnings,omitempty"`

	modelFailed bool // so it is not waited for twice
}

// Candidate is one of several postings in a body. Its Body can be sent back as a Request's Text.
type Candidate struct {
	Title string `json:"title"`
	Body  string `json:"body"`
}

// Register reads a posting and stores it. Candidates, a dry run and a failure store nothing.
// An error is an *Error, unless the fault is ours (the database, the profile's file) or ctx has ended.
func (s *Service) Register(ctx context.Context, r Request) (*Result, error) {
	source, err := r.check()
	if err != nil {
		return nil, err
	}
	experiences, err := s.profile(r.Profile)
	if err != nil {
		return nil, err
	}
	var b *body.Body
	if r.Text != "" {
		b, err = s.pasted(r)
	} else {
		b, err = s.fetched(ctx, source, r.Saved)
	}
	if err != nil {
		return nil, err
	}
	result, err := s.read(ctx, b, r.Pick)
	if err == nil && result.Posting != nil {
		if result.Posting.Workspace = r.Workspace; source != nil {
			result.Posting.SourceURL = new(r.URL)
		}
		err = s.finish(ctx, result, experiences, r.DryRun)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// finish takes a posting that has been read through strategy and store.
func (s *Service) finish(ctx context.Context, result *Result, experiences []string, dryRun bool) (err error) {
	p, stored := result.Posting, Store{s.options.DB}
	if len(experiences) > 0 {
		asked := p.Requirements
		if !dryRun {
			if asked, err = stored.requirements(ctx, p); err != nil {
				return err
			}
		}
		pairing := s.pair(ctx, p, asked, experiences, s.model != nil && !result.modelFailed)
		p.Strategy = match.NewStrategy(asked, experiences, pairing, outline.Korean(outline.Lines(p.Body)))
	}
	if !dryRun {
		result.Posting, err = stored.save(ctx, p)
	}
	return err
}

// check tidies the request, and returns its URL if it has one.
func (r *Request) check() (*url.URL, error) {
	if r.URL = strings.TrimSpace(r.URL); strings.TrimSpace(r.Text) == "" {
		r.Text = ""
	}
	switch {
	case r.URL == "" && r.Text == "":
		return nil, errorf(InvalidArguments, "give the posting's URL, or paste its text")
	case r.Pick < 0:
		return nil, errorf(InvalidArguments, "pick counts from 1")
	case !isWorkspace(r.Workspace):
		return nil, errorf(InvalidArguments, "a workspace's name has at most %d characters, no control characters, and no space at either end", maxWorkspace)
	case r.URL == "":
		return nil, nil
	}
	u, err := parseURL(r.URL)
	if err == nil {
		r.URL = withoutPassword(u, r.URL)
	}
	return u, err
}

func parseURL(link string) (*url.URL, error) {
	u, err := url.Parse(link)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || len(link) > maxURL || !utf8.ValidString(link) {
		return nil, errorf(InvalidURL, "the URL must start with http:// or https://, name a host, and have at most %d bytes", maxURL)
	}
	return u, nil
}

// withoutPassword returns a link as it was written, unless it has a user's name and password, which are never stored.
func withoutPassword(u *url.URL, link string) string {
	if u.User == nil {
		return link
	}
	public := *u
	public.User = nil
	return public.String()
}

func isWorkspace(name string) bool {
	return utf8.ValidString(name) && name == strings.TrimSpace(name) && utf8.RuneCountInString(name) <= maxWorkspace && !strings.ContainsFunc(name, unicode.IsControl)
}

func (s *Service) pasted(r Request) (*body.Body, error) {
	// A line break is one character, and so is a syllable that macOS has decomposed.
	text := norm.NFC.String(strings.TrimSpace(strings.ReplaceAll(r.Text, "\r\n", "\n")))
	count := utf8.RuneCountInString(text)
	if count > MaxText {
		return nil, errorf(InvalidArguments, "the text has %d characters, and the most is %d: paste only the posting", count, MaxText)
	}
	b := body.FromText(text)
	if least := s.options.Config.MinChars; count < least && !outline.IsMarked(b.Lines) && (r.Pick == 0 || outline.Split(b.Lines) == nil) {
		return nil, errorf(InvalidArguments, "the text has %d characters, and the least is %d: paste the whole posting", count, least)
	}
	return b, nil
}

// profile returns the experiences of the request's profile, or of the config's. That is read each time, so that an edit needs no restart.
func (s *Service) profile(text string) ([]string, error) {
	if path := s.options.Config.Profile; strings.TrimSpace(text) == "" && path != "" {
		raw, err := os.ReadFile(path)
		if err == nil {
			text, err = DecodeText(raw)
		}
		if err != nil {
			return nil, fmt.Errorf("read postings.profile: %w", err)
		}
	}
	if utf8.RuneCountInString(text) <= MaxText {
		if experiences := match.Experiences(text); len(experiences) <= maxExperiences {
			return experiences, nil
		}
	}
	return nil, errorf(InvalidArguments, "the profile has more than %d characters or %d experiences: keep those that matter", MaxText, maxExperiences)
}

// DecodeText reads a file of pasted text or a profile: UTF-8, or UTF-16 with its byte order mark.
func DecodeText(raw []byte) (string, error) {
	text, err := dom.Decode(raw, "", "utf-8")
	if err != nil || strings.ContainsRune(string(text), 0) || !utf8.Valid(raw) && strings.ContainsRune(string(text), utf8.RuneError) {
		return "", errors.New("it is not plain text in UTF-8: save it as UTF-8")
	}
	return string(text), nil
}
