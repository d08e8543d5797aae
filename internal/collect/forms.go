package collect

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/fetch"
	"sujip/internal/model"
)

// postBacks holds the forms that lead to the next page and to the last one, which may be asked for again.
type postBacks map[string]*extract.Submission

// noteSubmission gives a page whose next one comes by a form a token for it. Such pages share a URL, so the token has their number.
func (f *webFrontier) noteSubmission(list *extract.List) {
	submission := list.Submission
	if submission == nil {
		return
	}
	if list.Next = submission.URL; submission.Method == http.MethodPost {
		list.Next += "#" + strconv.Itoa(f.count+1)
		f.posts = postBacks{f.used: f.posts[f.used], list.Next: submission}
	}
}

// followNext returns the request for what `pages.next` gave on an HTML page.
func (f *webFrontier) followNext() fetch.Request {
	request := f.follow(f.token)
	if post := f.posts[f.token]; post != nil {
		request.Method, request.Body = post.Method, post.Body
		request.Header.Set("Content-Type", post.ContentType)
	}
	return request
}

// getInCharset is get for a page of the list. A query or form that the source writes goes out as the site's own form
// would send it. Without `encoding`, only the first answer shows how that is, so the request may be made once more.
func (f *webFrontier) getInCharset(ctx context.Context, request fetch.Request, before int) (*listPage, *extract.List, error) {
	if f.pages.Next != "" && f.count > 1 && isPage(f.source) {
		return f.get(ctx, request, before)
	}
	page, list, err := f.get(ctx, f.inCharset(request, f.charset), before)
	if list != nil && f.count == 1 && f.charset == "" && f.source.Encoding == "" && list.Charset != "" {
		again := f.inCharset(request, list.Charset)
		sent := again.URL + string(again.Body)
		// A charset that lacks the letters is not the one in which the site expects them.
		if sent != request.URL+string(request.Body) && !strings.Contains(sent, "%26%23") {
			f.charset = list.Charset
			if page, list, err = f.get(ctx, again, before); page.page != nil {
				page.page.Validators = model.Validators{} // the next run begins with the other URL
			}
		}
	}
	page.address = request.URL // it may be the key of a row
	return page, list, err
}

// inCharset leaves alone the escapes that the config itself writes.
func (f *webFrontier) inCharset(request fetch.Request, charset extract.Charset) fetch.Request {
	if charset == "" {
		return request
	}
	written := f.starts[f.index].URL + f.pages.First
	request.URL = charset.Link(charset.RecodeQuery(request.URL, written))
	if f.source.Form != nil && !strings.Contains(strings.ToLower(request.Header.Get("Content-Type")), "utf-8") {
		request.Body = []byte(charset.Recode(string(request.Body)))
	}
	return request
}

// pagesByGoto reports whether a step of the browser holds {page}.
func pagesByGoto(source *config.Source) bool {
	return source.Browser != nil && slices.ContainsFunc(source.Browser.Steps, func(s config.Step) bool { return strings.Contains(s.Goto, placeholder) })
}

// recipe returns `browser` with its `goto` steps filled in for one page.
func (s *startURL) recipe(page string) config.Browser {
	recipe, values := *s.source.Browser, s.values(s.from)
	values.Page, values.Paging = page, config.ByCursor
	recipe.Steps = slices.Clone(recipe.Steps)
	for i := range recipe.Steps {
		recipe.Steps[i].Goto = values.URL(recipe.Steps[i].Goto)
	}
	return recipe
}
