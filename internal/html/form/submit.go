package form

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"mime/multipart"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"

	"sujip/internal/html/dom"
	"sujip/internal/html/query"
)

// Submission is the request that a form makes. One by GET has its values in the URL, and no body.
type Submission struct {
	Method, URL string
	ContentType string
	Body        []byte
}

// ErrScripted is the error for a form whose action is a script, or is no web address.
var ErrScripted = errors.New("the form is sent by a script")

// Submit returns the request for pressing a submit button or a postback link, or with nil, for none.
// The typed values replace those of their names.
func (f *Form) Submit(pressed *html.Node, typed map[string]string) (*Submission, error) {
	entries := f.entries(pressed)
	if target, argument, ok := PostBack(pressed); ok && !IsSubmitButton(pressed) {
		entries = set(set(entries, "__EVENTTARGET", target), "__EVENTARGUMENT", argument)
	}
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		entries = set(entries, name, typed[name])
	}
	attr := func(name string) string {
		if pressed != nil && has(pressed, "form"+name) {
			return strings.TrimSpace(dom.Attr(pressed, "form"+name))
		}
		return strings.TrimSpace(dom.Attr(f.Node, name))
	}
	action, err := f.action(attr("action"))
	if err != nil {
		return nil, err
	}
	charset := f.charset()
	switch {
	case !strings.EqualFold(attr("method"), "post"):
		action.RawQuery = urlEncoded(entries, charset)
		return &Submission{Method: "GET", URL: action.String()}, nil
	case strings.EqualFold(attr("enctype"), "multipart/form-data"):
		body, contentType := multipartEncoded(entries, charset)
		return &Submission{Method: "POST", URL: action.String(), ContentType: contentType, Body: body}, nil
	default:
		return &Submission{Method: "POST", URL: action.String(), ContentType: "application/x-www-form-urlencoded", Body: []byte(urlEncoded(entries, charset))}, nil
	}
}

// set gives a name one value, in the place of its first.
func set(entries []entry, name, value string) []entry {
	named := func(e entry) bool { return e.name == name }
	at := slices.IndexFunc(entries, named)
	if at < 0 {
		at = len(entries)
	}
	return slices.Insert(slices.DeleteFunc(entries, named), at, entry{name, value})
}

func (f *Form) action(written string) (*url.URL, error) {
	action := *f.page
	if written != "" {
		ref, err := url.Parse(f.doc.Charset.Link(written))
		if err != nil {
			return nil, ErrScripted
		}
		action = *f.doc.Base.ResolveReference(ref)
	}
	if action.Scheme != "http" && action.Scheme != "https" {
		return nil, ErrScripted
	}
	action.Fragment, action.RawFragment = "", ""
	return &action, nil
}

func (f *Form) charset() query.Charset {
	for label := range strings.FieldsSeq(strings.ReplaceAll(dom.Attr(f.Node, "accept-charset"), ",", " ")) {
		if dom.CheckEncoding(label) == nil {
			return dom.CharsetNamed(label)
		}
	}
	return f.doc.Charset
}

var lineBreaks = strings.NewReplacer("\r\n", "\r\n", "\r", "\r\n", "\n", "\r\n")

func urlEncoded(entries []entry, charset query.Charset) string {
	pairs := make([]string, len(entries))
	for i, e := range entries {
		pairs[i] = charset.Escape(e.name) + "=" + charset.Escape(lineBreaks.Replace(e.value))
	}
	return strings.Join(pairs, "&")
}

func multipartEncoded(entries []entry, charset query.Charset) (body []byte, contentType string) {
	var out bytes.Buffer
	parts := multipart.NewWriter(&out)
	// The boundary follows from the values, so that the same form gives the same request. Writing to memory cannot fail.
	_ = parts.SetBoundary(fmt.Sprintf("%x", sha256.Sum256([]byte(urlEncoded(entries, charset)))))
	for _, e := range entries {
		_ = parts.WriteField(charset.Encode(e.name), charset.Encode(lineBreaks.Replace(e.value)))
	}
	_ = parts.Close()
	return out.Bytes(), parts.FormDataContentType()
}

var postBackCall = sync.OnceValue(func() *regexp.Regexp {
	const text = `\\?['"]([^'"\\]*)\\?['"]`
	return regexp.MustCompile(`(?:__doPostBack|WebForm_PostBackOptions)\(\s*` + text + `\s*,\s*` + text)
})

// PostBack returns what an element, which may be nil, passes to ASP.NET's __doPostBack when it is clicked.
func PostBack(n *html.Node) (target, argument string, ok bool) {
	if n == nil || has(n, "disabled") {
		return "", "", false
	}
	link := dom.Attr(n, "href")
	if plain, err := url.PathUnescape(link); err == nil {
		link = plain
	}
	call := postBackCall().FindStringSubmatch(dom.Attr(n, "onclick") + " " + link)
	if call == nil {
		return "", "", false
	}
	return call[1], call[2], true
}

// Press returns the request that clicking an element makes, or nil if it is neither a form's submit button nor a postback link.
func Press(doc *dom.Document, page *url.URL, n *html.Node) *Submission {
	_, _, postsBack := PostBack(n)
	if !postsBack && !IsSubmitButton(n) {
		return nil
	}
	forms := All(doc, page)
	at := slices.IndexFunc(forms, func(f *Form) bool { return slices.Contains(f.Members, n) })
	if at < 0 && postsBack { // the call sends the page's one form of state, wherever the link stands
		at = slices.IndexFunc(forms, func(f *Form) bool { return f.Control("__VIEWSTATE") != nil || f.Control("__EVENTTARGET") != nil })
	}
	if at < 0 {
		return nil
	}
	submission, _ := forms[at].Submit(n, nil) // a form that only a script can send leads nowhere
	return submission
}
