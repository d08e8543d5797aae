package content

import (
	"strings"

	"golang.org/x/net/html"

	"sujip/internal/html/dom"
	"sujip/internal/html/markdown"
	"sujip/internal/value"
)

// Markdown returns the page's main content with its structure, under its own headline.
func Markdown(doc *dom.Document) (string, error) {
	d := declarations(doc.Root)
	return markdownOf(doc, d, anchoredSelection(doc.Root, d))
}

// markdownOf uses up whole.
func markdownOf(doc *dom.Document, d *declared, whole *selection) (string, error) {
	p := newDocument(whole)
	// A story is cut as its text is. That would cost a manual its lists of links, its notes and its short sections.
	if p.kind != general && !p.holdsCode[0] {
		p.dropClutter()
		p.dropComments()
		p.narrow()
		p.measure()
	} else {
		p.dropFrame()
		p.enterDocument()
	}
	options := markdown.Options{Base: doc.Base, Replace: p.leftOut()}
	text, err := markdown.Write(p.boxes[p.container].node, options)
	if err != nil {
		return "", err
	}
	if text == "" {
		if body := articleBody(d); body != "" {
			return markdown.FromString(body, doc.Base)
		}
	} else if headline := &p.boxes[p.headline]; p.headline > 0 && (headline.size == 0 || !p.holds(p.container, p.headline)) {
		if title, err := markdown.Write(headline.node, markdown.Options{Base: doc.Base}); err == nil && !strings.Contains(text, title) {
			text = title + "\n\n" + text
		}
	}
	return value.Compose(text), nil
}

// leftOut returns the elements that have lost all their text, and puts streamed segments in their slots.
func (p *document) leftOut() map[*html.Node]*html.Node {
	replace := map[*html.Node]*html.Node{}
	for _, slot := range p.slots {
		replace[slot[0]], replace[slot[1]] = slot[1], nil
	}
	for i := p.container + 1; i < p.boxes[p.container].end; i++ {
		// A picture stays when only its caption has gone.
		if b := &p.boxes[i]; b.dropped || b.size == 0 && p.hadText[i] && !p.holdsPicture[i] {
			replace[b.node] = nil
			i = b.end - 1
		}
	}
	return replace
}
