package tree

import a "golang.org/x/net/html/atom"

// traits are the categories of the HTML standard's parsing rules (section 13.2.4.2 and 13.2.6.4).
type traits uint16

const (
	special    traits = 1 << iota // an unknown end tag looks no further
	scopeLimit                    // no end tag looks further
	tableLimit                    // nor does that of a table's part
	listLimit                     // nor </li>
	pLimit                        // nor the search for an open <p>
	block                         // closes a <p>, and its end tag closes whatever is open inside it
	heading
	formatting // reopened in the next block if it was left open
	implied    // its end tag may be left out
	void
	raw      // its content is text, up to its end tag
	metadata // may stand in the head
	tablePart
)

func traitsOf(tag a.Atom) traits {
	switch tag {
	case a.Address, a.Article, a.Aside, a.Blockquote, a.Center, a.Details, a.Dir, a.Div, a.Dl, a.Fieldset, a.Figcaption,
		a.Figure, a.Footer, a.Header, a.Hgroup, a.Listing, a.Main, a.Menu, a.Nav, a.Pre, a.Section, a.Summary:
		return special | block
	case a.Dialog, a.Search:
		return block
	case a.Ol, a.Ul:
		return special | block | listLimit
	case a.P:
		return special | block | implied
	case a.H1, a.H2, a.H3, a.H4, a.H5, a.H6:
		return special | heading
	case a.A, a.B, a.Big, a.Code, a.Em, a.Font, a.I, a.Nobr, a.S, a.Small, a.Strike, a.Strong, a.Tt, a.U:
		return formatting
	case a.Li, a.Dd, a.Dt:
		return special | implied
	case a.Optgroup, a.Option, a.Rb, a.Rp, a.Rt, a.Rtc:
		return implied
	case a.Area, a.Br, a.Embed, a.Hr, a.Img, a.Input, a.Keygen, a.Param, a.Source, a.Track, a.Wbr:
		return void
	case a.Base, a.Basefont, a.Bgsound, a.Link, a.Meta:
		return void | metadata
	case a.Noframes, a.Noscript, a.Script, a.Style, a.Title:
		return raw | metadata
	case a.Iframe, a.Noembed, a.Textarea, a.Xmp:
		return raw
	case a.Template:
		return special | scopeLimit | tableLimit | metadata
	case a.Html, a.Table:
		return special | scopeLimit | tableLimit
	case a.Applet, a.Marquee, a.Object, a.Select:
		return special | scopeLimit
	case a.Caption, a.Td, a.Th:
		return special | scopeLimit | tablePart
	case a.Colgroup, a.Tbody, a.Tfoot, a.Thead, a.Tr:
		return special | tablePart
	case a.Col:
		return void | tablePart
	case a.Button:
		return special | pLimit
	case a.Body, a.Form, a.Head:
		return special
	default:
		return 0
	}
}
