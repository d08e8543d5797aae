package tree

import (
	"slices"
	"strings"

	a "golang.org/x/net/html/atom"
)

// tableToken takes a token between the cells of a table, and reports whether that was all there is to do with it.
// Content that does not belong there is moved before the table, which is left to the full parser.
func (b *builder) tableToken() bool {
	if b.kind == textToken {
		if skipSpace(b.data, 0) < len(b.data) {
			b.giveUp()
		}
		b.addText(b.data)
		return true
	}
	if b.top().place == inColumns && b.tag != a.Col && b.tag != a.Template {
		b.pop()
	}
	switch {
	case b.kind == endTag:
		if b.tag == a.P || b.tag == a.Br {
			b.giveUp()
		}
		return false
	case b.traits&tablePart != 0, b.tag == a.Script, b.tag == a.Style, b.tag == a.Template:
		return false
	case b.tag == a.Input && b.isHidden():
		b.insert()
	case b.tag == a.Form:
		if b.form == nil && b.templates == 0 {
			b.form = b.insert()
			b.pop()
		}
	default:
		b.giveUp()
	}
	return true
}

func (b *builder) isHidden() bool {
	i := slices.IndexFunc(b.attrs, func(attr attribute) bool { return attr.name == "type" })
	return i >= 0 && strings.EqualFold(b.attrs[i].value, "hidden")
}

// startTablePart closes the parts that cannot hold the token, and implies those that must.
func (b *builder) startTablePart() {
	switch place := b.top().place; {
	case place == inFlow:
		return
	case place == inTemplate, place == inCaption && b.tag == a.Th:
		b.giveUp()
		return
	}
	b.closeCell()
	switch b.tag {
	case a.Td, a.Th:
		b.reach(inRow)
	case a.Tr:
		b.reach(inSection)
	case a.Col:
		b.reach(inColumns)
	default:
		b.reach(inTable)
	}
	if b.insert(); b.traits&scopeLimit != 0 {
		b.hideActive()
	}
}

func (b *builder) reach(want place) {
	for at := b.top().place; at != want && at != inTable && (at != inSection || want != inRow); at = b.top().place {
		b.pop()
	}
	if b.top().place == inTable && want == inColumns {
		b.imply(a.Colgroup)
	} else if b.top().place == inTable && want != inTable {
		b.imply(a.Tbody)
	}
	if b.top().place == inSection && want == inRow {
		b.imply(a.Tr)
	}
}

func (b *builder) endTablePart() {
	if i := b.inScope(b.tag, tableLimit); i >= 0 {
		b.closeCell()
		b.stack = b.stack[:i]
	}
}

// closeCell ends the cell or the caption, if one is open.
func (b *builder) closeCell() {
	if place := b.top().place; place == inCell || place == inCaption {
		for b.top().place == place {
			b.pop()
		}
		b.revealActive()
	}
}
