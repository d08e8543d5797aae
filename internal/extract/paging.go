package extract

import "sujip/internal/config"

// Paging is what a page says of the pages after it.
type Paging struct {
	Next   string // the absolute URL that pages.next gives, or ""
	Cursor string // the text that pages.cursor gives, or ""
}

// pagePaths are the selectors under `pages`.
type pagePaths struct{ next, cursor *path }

func (c *compiler) pagePaths(source *config.Source) pagePaths {
	if source.Pages == nil {
		return pagePaths{}
	}
	return pagePaths{next: c.path(source.Pages.Next, source.Format), cursor: c.path(source.Pages.Cursor, source.Format)}
}

func (s *openPage) paging(r *Reader, _ int) Paging {
	return Paging{Next: s.nextURL(r.pages.next), Cursor: s.cursorText(r.pages.cursor)}
}
