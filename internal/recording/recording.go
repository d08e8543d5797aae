// Package recording keeps a source's regression test as plain files, for its owner's repository: a few pages, and what they gave.
package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sujip/internal/fetch/warc"
)

const pagesFile, itemsFile = "pages.json", "items.json"

// Folder is where one source's test is.
type Folder string

// page describes a recorded page, whose body is in a file beside it.
type page struct {
	File        string      `json:"file"`
	URL         string      `json:"url"`
	Asked       string      `json:"asked"`
	ContentType string      `json:"content_type,omitempty"`
	Fetched     time.Time   `json:"fetched"`
	Rendered    bool        `json:"rendered,omitempty"`
	List        *warc.Place `json:"list,omitempty"`
}

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// Exists reports whether the source has been recorded.
func (f Folder) Exists() bool {
	_, err := os.Stat(f.path(pagesFile))
	return !errors.Is(err, fs.ErrNotExist)
}

func extension(contentType string) string {
	for _, known := range []string{"html", "json", "xml", "csv"} {
		if strings.Contains(strings.ToLower(contentType), known) {
			return "." + known
		}
	}
	return ".bin"
}

// Save replaces the recorded pages.
func (f Folder) Save(pages []*warc.Page) error {
	var earlier []page
	_ = read(f, pagesFile, &earlier) // there may be none
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	described, written := make([]page, len(pages)), map[string]bool{}
	counts := map[string]int{}
	for i, p := range pages {
		kind := "detail"
		if p.List != nil {
			kind = "list"
		}
		counts[kind]++
		name := fmt.Sprintf("%s-%d%s", kind, counts[kind], extension(p.ContentType))
		if err := os.WriteFile(f.path(name), p.Body, 0o600); err != nil {
			return err
		}
		described[i], written[name] = page{name, p.URL, p.Asked, p.ContentType, p.Fetched.UTC().Truncate(time.Second), p.Rendered, p.List}, true
	}
	for _, p := range earlier {
		if !written[p.File] && filepath.IsLocal(p.File) {
			_ = os.Remove(f.path(p.File)) // a page that stays is only clutter
		}
	}
	return write(f.path(pagesFile), described)
}

// Pages returns the recorded pages.
func (f Folder) Pages() ([]*warc.Page, error) {
	var described []page
	if err := read(f, pagesFile, &described); err != nil {
		return nil, err
	}
	pages := make([]*warc.Page, len(described))
	for i, p := range described {
		if !filepath.IsLocal(p.File) {
			return nil, f.unusable(fmt.Errorf("%s names %q, which is no file beside it", pagesFile, p.File))
		}
		body, err := os.ReadFile(f.path(p.File))
		if err != nil {
			return nil, f.unusable(err)
		}
		pages[i] = &warc.Page{URL: p.URL, Asked: p.Asked, ContentType: p.ContentType, Fetched: p.Fetched, Rendered: p.Rendered, List: p.List, Body: body}
	}
	return pages, nil
}

// Expect saves what the pages should give.
func (f Folder) Expect(lists []List) error { return write(f.path(itemsFile), lists) }

// Expected returns what the pages should give.
func (f Folder) Expected() (lists []List, err error) {
	err = read(f, itemsFile, &lists)
	return lists, err
}

func (f Folder) unusable(err error) error {
	return fmt.Errorf("the recording in %s cannot be read: %w: restore it, or make it anew with `sujip test --record`", string(f), err)
}

// stored is what the files of a recording hold.
type stored interface{ []page | []List }

func read[T stored](f Folder, name string, into *T) error {
	text, err := os.ReadFile(f.path(name))
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), into)
	}
	if err != nil {
		return f.unusable(fmt.Errorf("%s: %w", name, err))
	}
	return nil
}

// write gives each value a line, so that a change shows well in a diff.
func write[T stored](path string, content T) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(content); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o600)
}
