package sheet

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"sujip/internal/model"
)

// maxToken bounds one tag or one text. A cell of Excel holds at most 32,767 characters.
const maxToken = 1 << 20

// partReader streams the XML of one part of a workbook. It keeps the first error, and yields nothing after it.
// encoding/xml expands no entity that a document declares.
type partReader struct {
	file    io.Reader
	decoder *xml.Decoder
	pending int // bytes read since the last token
	depth   int
	err     error
}

func (r *partReader) Read(into []byte) (int, error) {
	if r.pending > maxToken {
		return 0, fmt.Errorf("one value has over %d MB", maxToken>>20)
	}
	n, err := r.file.Read(into)
	r.pending += n
	return n, err
}

// read calls use with a reader of the named part, and reports what went wrong in either.
func (w *workbook) read(part string, use func(*partReader) error) error {
	if w.parts[part] == nil {
		return damaged(fmt.Errorf("it lacks %.60s", part))
	}
	file, err := w.parts[part].Open()
	if err != nil {
		return damaged(err)
	}
	defer file.Close()
	r := &partReader{file: file}
	r.decoder = xml.NewDecoder(r)
	if err := use(r); err != nil {
		return err
	}
	if r.err != nil && !errors.Is(r.err, io.EOF) {
		return damaged(r.err)
	}
	return nil
}

// token returns nil at the part's end, and after an error.
func (r *partReader) token() xml.Token {
	if r.err != nil {
		return nil
	}
	var token xml.Token
	switch token, r.err = r.decoder.RawToken(); token.(type) {
	case xml.StartElement:
		r.depth++
	case xml.EndElement:
		r.depth--
	}
	if r.pending = 0; errors.Is(r.err, io.EOF) && r.depth != 0 {
		r.err = io.ErrUnexpectedEOF
	}
	return token
}

func (r *partReader) elements() iter.Seq[xml.StartElement] { return r.elementsUntil("") }

// elementsUntil yields the start tags before the end tag of that name.
func (r *partReader) elementsUntil(end string) iter.Seq[xml.StartElement] {
	return func(yield func(xml.StartElement) bool) {
		for token := r.token(); token != nil; token = r.token() {
			switch tag := token.(type) {
			case xml.StartElement:
				if !yield(tag) {
					return
				}
			case xml.EndElement:
				if tag.Name.Local == end {
					return
				}
			}
		}
	}
}

// eachElement visits the start tags of one of the small parts that describe a workbook.
func (w *workbook) eachElement(part string, visit func(xml.StartElement)) error {
	return w.read(part, func(r *partReader) error {
		count := 0
		for e := range r.elements() {
			if count++; count > maxEntries || r.decoder.InputOffset() > maxHeld {
				return model.Faultf(model.TooLarge, "%.60s in the workbook has over %d elements or %d MB: get it as CSV", part, maxEntries, maxHeld>>20)
			}
			visit(e)
		}
		return nil
	})
}

// text reads the rest of an element that holds only text.
func (r *partReader) text() (text string) {
	for {
		data, ok := r.token().(xml.CharData)
		if !ok || len(text) > maxToken {
			return text
		}
		text += string(data)
	}
}

var escapedLetter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`) })

// richText joins the runs of a text, without the readings that Japanese Excel keeps beside it.
func (r *partReader) richText(end string) string {
	var out strings.Builder
	for e := range r.elementsUntil(end) {
		switch e.Name.Local {
		case "rPh":
			for range r.elementsUntil("rPh") {
			}
		case "t":
			if out.WriteString(r.text()); out.Len() > maxToken {
				r.err = fmt.Errorf("one value has over %d MB", maxToken>>20)
			}
		}
	}
	if !strings.Contains(out.String(), "_x") {
		return out.String()
	}
	return strings.ReplaceAll(escapedLetter().ReplaceAllStringFunc(out.String(), func(escaped string) string {
		code, _ := strconv.ParseUint(escaped[2:6], 16, 16)
		return string(rune(code))
	}), "\r\n", "\n")
}

func attr(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
