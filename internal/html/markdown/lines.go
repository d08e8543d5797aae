package markdown

import "strings"

// maxNesting bounds the indentation. Lists and quotes that lie deeper are written at this depth.
const maxNesting = 16

// lines is the output, and the quotes and list items that are open at its end.
type lines struct {
	text   []byte
	levels []level
	tight  bool // the next block needs no blank line before it
	blocks int  // how many have been written
	last   ending
}

// ending is a list that has just ended, which another of its kind would run into.
type ending struct {
	blocks, depth int
	marker        string
}

// level is a quote or a list item. An item's marker is written with its first line, so an empty one leaves nothing.
type level struct {
	marker, indent string
	started        bool
}

// within writes what body writes inside a quote or a list item.
func (l *lines) within(marker, indent string, body func()) {
	if len(l.levels) >= maxNesting {
		body()
		return
	}
	l.levels = append(l.levels, level{marker: marker, indent: indent})
	body()
	l.levels = l.levels[:len(l.levels)-1]
}

// write adds one block, which may have several lines.
func (l *lines) write(block string) {
	if len(l.text) > 0 && !l.tight {
		l.line("", false)
	}
	l.tight = false
	l.blocks++
	for text := range strings.SplitSeq(block, "\n") {
		l.line(text, true)
	}
}

func (l *lines) line(text string, starts bool) {
	if len(l.text) > 0 {
		l.text = append(l.text, '\n')
	}
	from := len(l.text)
	for i := range l.levels {
		switch at := &l.levels[i]; {
		case at.started:
			l.text = append(l.text, at.indent...)
		case starts:
			l.text, at.started = append(l.text, at.marker...), true
		}
	}
	for text == "" && len(l.text) > from && l.text[len(l.text)-1] == ' ' {
		l.text = l.text[:len(l.text)-1]
	}
	l.text = append(l.text, text...)
}
