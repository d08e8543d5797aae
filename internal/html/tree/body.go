package tree

import a "golang.org/x/net/html/atom"

func (b *builder) bodyText() {
	text := b.data
	if top := b.top(); (top.tag == a.Pre || top.tag == a.Listing) && top.node.FirstChild == nil {
		if text = withoutFirstBreak(text); text == "" {
			return
		}
	}
	b.reopen()
	b.addText(text)
}

func (b *builder) bodyStart() {
	switch {
	case b.traits&block != 0:
		b.closeP()
		b.insert()
	case b.traits&formatting != 0:
		b.openFormatting()
	case b.traits&heading != 0:
		if b.closeP(); b.top().traits&heading != 0 {
			b.pop()
		}
		b.insert()
	case b.tag == a.Template:
		b.insert()
		b.hideActive()
		b.templates++
	case b.traits&metadata != 0:
		b.insert()
	case b.traits&tablePart != 0:
		b.startTablePart()
	default:
		b.startOther()
	}
}

func (b *builder) startOther() {
	switch b.tag {
	case a.Li, a.Dd, a.Dt:
		b.closeListItem()
		b.closeP()
	case a.Table:
		if !b.quirks {
			b.closeP()
		}
	case a.Form:
		b.startForm()
		return
	case a.Button:
		b.close(a.Button, scopeLimit)
		b.reopen()
	case a.Input:
		b.close(a.Select, scopeLimit)
		b.reopen()
	case a.Select:
		if b.close(a.Select, scopeLimit) {
			return
		}
		b.reopen()
	case a.Option, a.Optgroup:
		b.closeOption()
		b.reopen()
	case a.Hr:
		if b.closeP(); b.inScope(a.Select, scopeLimit) >= 0 {
			b.closeImplied(0)
		}
	case a.Applet, a.Marquee, a.Object:
		b.reopen()
		b.hideActive()
	case a.Svg:
		b.reopen()
		b.insertSVG()
		return
	case a.Html, a.Body:
		if b.templates == 0 {
			b.merge(b.stack[b.inScope(b.tag, 0)].node)
		}
		return
	case a.Head, a.Frame:
		return
	case a.Frameset, a.Image, a.Math, a.Plaintext, a.Rb, a.Rp, a.Rt, a.Rtc, a.Xmp:
		b.giveUp()
	case a.Iframe, a.Noembed, a.Textarea, a.Param, a.Source, a.Track: // these do not reopen formatting
	default:
		b.reopen()
	}
	b.insert()
}

func (b *builder) closeListItem() {
	for i := len(b.stack) - 1; ; i-- {
		switch entry := &b.stack[i]; {
		case entry.tag == b.tag, b.tag != a.Li && (entry.tag == a.Dd || entry.tag == a.Dt):
			b.stack = b.stack[:i]
			return
		case entry.traits&special != 0 && entry.tag != a.Address && entry.tag != a.Div && entry.tag != a.P:
			return
		}
	}
}

func (b *builder) closeOption() {
	switch {
	case b.inScope(a.Select, scopeLimit) < 0:
		if b.top().tag == a.Option {
			b.pop()
		}
	case b.tag == a.Option:
		b.closeImplied(a.Optgroup)
	default:
		b.closeImplied(0)
	}
}

func (b *builder) startForm() {
	if b.form == nil || b.templates > 0 {
		b.closeP()
		if form := b.insert(); b.templates == 0 {
			b.form = form
		}
	}
}

func (b *builder) bodyEnd() {
	switch {
	case b.tag == a.Template:
		if b.templates > 0 {
			b.close(a.Template, 0)
			b.revealActive()
			b.templates--
		}
	case b.top().tag == a.Template && (b.tag == a.P || b.tag == a.Br): // whether it counts depends on what came before
		b.giveUp()
	case b.tag == a.P:
		if !b.closeP() {
			b.imply(a.P)
			b.pop()
		}
	case b.traits&block != 0:
		b.close(b.tag, scopeLimit)
	case b.traits&formatting != 0:
		b.closeFormatting()
	case b.traits&heading != 0:
		b.closeHeading()
	case b.traits&tablePart != 0 || b.tag == a.Table:
		b.endTablePart()
	default:
		b.endOther()
	}
}

func (b *builder) endOther() {
	switch b.tag {
	case a.Li:
		b.close(a.Li, scopeLimit|listLimit)
	case a.Button, a.Dd, a.Dt, a.Select:
		b.close(b.tag, scopeLimit)
	case a.Applet, a.Marquee, a.Object:
		if b.close(b.tag, scopeLimit) {
			b.revealActive()
		}
	case a.Form:
		b.endForm()
	case a.Br:
		b.attrs = b.attrs[:0]
		b.reopen()
		b.insert()
	case a.Body, a.Html:
		if b.inScope(a.Body, scopeLimit) >= 0 {
			if b.phase = afterBody; b.tag == a.Html {
				b.phase = afterHTML
			}
		}
	default:
		b.closeOther()
	}
}

func (b *builder) closeHeading() {
	for i := len(b.stack) - 1; b.stack[i].traits&scopeLimit == 0; i-- {
		if b.stack[i].traits&heading != 0 {
			b.stack = b.stack[:i]
			return
		}
	}
}

func (b *builder) closeOther() {
	for i := len(b.stack) - 1; ; i-- {
		switch entry := &b.stack[i]; {
		case entry.tag == b.tag && (b.tag != 0 || entry.node.Data == b.data):
			b.stack = b.stack[:i]
			return
		case entry.traits&special != 0:
			return
		}
	}
}

// endForm takes the form out of the stack, and leaves open what is open inside it.
func (b *builder) endForm() {
	if b.templates > 0 {
		b.close(a.Form, scopeLimit)
		return
	}
	if i := b.inScope(a.Form, scopeLimit); i >= 0 && b.stack[i].node == b.form {
		b.closeImplied(0)
		b.removeOpen(i)
	}
	b.form = nil
}
