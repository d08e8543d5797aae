package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sujip/internal/model"
)

// slot gathers all that gives a value to one name.
type slot struct {
	name  string
	where *node

	builtIn          model.Type // the type that the format, `set` or `posting` gives it, if one does
	giver            string     // which of them
	inList, inDetail bool       // by one of those
	list, detail     *Field

	stated   model.Type
	statedAt *node
	implied  model.Type
	all      bool
}

func (t *slot) fields() []*Field {
	return slices.DeleteFunc([]*Field{t.list, t.detail}, func(f *Field) bool { return f == nil })
}

// slots is a source's names, in column order.
type slots struct {
	order  []*slot
	byName map[string]*slot // in lower case
}

// compileFields checks the source's fields, settles their types and fills in Outputs.
func (l *loader) compileFields(s *Source, n *node) {
	all := l.gatherSlots(s, n)
	for _, t := range all.order {
		if l.settleType(t); t.stated == fileType {
			t.readAsLink()
		}
		l.shareDropParams(t.fields())
		output := Output{Column: model.Column{Name: t.name, Type: t.columnType()}, Stored: true, MayBeEmpty: len(t.fields()) == 0}
		for _, field := range t.fields() {
			output.Stored = output.Stored && field.Store
			output.Required = output.Required || field.Required
			output.MayBeEmpty = output.MayBeEmpty || field.MayBeEmpty
			output.MayVary = output.MayVary || field.MayVary
			output.Position = output.Position || slices.ContainsFunc(field.Forms, func(f Form) bool { return f.Auto == AutoPosition })
		}
		if s.inherit(&output); t.stated == fileType {
			l.checkFile(s, t, &output)
		}
		s.Outputs = append(s.Outputs, output)
	}
	l.checkFormerFields(s, all)
	l.traceFields(s, n, all)
	l.checkExprs(s, all)
	if !slices.ContainsFunc(s.Outputs, func(o Output) bool { return o.Stored }) && !n.unsure("fields", "format", "detail") {
		l.fail(n, "the source stores nothing: declare `fields`, or set `format: feed` for a feed")
	}
}

func (l *loader) gatherSlots(s *Source, n *node) *slots {
	all := &slots{byName: map[string]*slot{}}
	switch s.Format {
	case Feed:
		l.addBuiltIn(all, FeedColumns(), n.at("format"), "the feed", false)
	case Sitemap:
		l.addBuiltIn(all, SitemapColumns(), n.at("format"), "the sitemap", false)
	case WholeSite:
		l.addBuiltIn(all, SiteColumns(), n.at("format"), siteGiver, false)
	}
	for i := range s.Fields {
		t := l.slotFor(all, s.Fields[i].Name, n.at("fields", s.Fields[i].Name))
		t.list = &s.Fields[i]
		l.checkForms(t, t.list, s.selectorFormat(n))
	}
	for i, start := range s.URLs {
		for _, name := range slices.Sorted(maps.Keys(start.Set)) {
			where := n.get("url").entries()[i].at("set", name)
			l.addBuiltIn(all, []model.Column{{Name: name, Type: model.Text}}, where, "`set`", false)
		}
	}
	l.addEach(all, s, n)
	l.addPassed(all, s, n)
	if s.Detail == nil {
		return all
	}
	if s.Detail.Posting {
		l.addBuiltIn(all, PostingColumns(), n.at("detail", "posting"), "`posting`", true)
	}
	format := s.Detail.Format
	if n.get("detail").unsure("format") {
		format = ""
	}
	for i := range s.Detail.Fields {
		field := &s.Detail.Fields[i]
		t := l.slotFor(all, field.Name, n.at("detail", "fields", field.Name))
		t.detail = field
		l.checkForms(t, field, format)
	}
	return all
}

func (l *loader) slotFor(all *slots, name string, where *node) *slot {
	t := all.byName[strings.ToLower(name)]
	if t != nil && t.name == name {
		return t
	}
	if t != nil {
		l.fail(where, "differs only in case from the field %s, and SQL would not tell them apart", t.name)
	} else if fault := columnFault(name); fault != "" {
		l.fail(where, "a field's name %s", fault)
	}
	t = &slot{name: name, where: where}
	all.order, all.byName[strings.ToLower(name)] = append(all.order, t), t
	return t
}

func (l *loader) addBuiltIn(all *slots, columns []model.Column, where *node, giver string, inDetail bool) {
	for _, column := range columns {
		t := l.slotFor(all, column.Name, where)
		if t.builtIn != "" && t.builtIn != column.Type {
			l.fail(where, "%s gives %s as %s, but %s gives it as %s: choose another name", giver, t.name, column.Type, t.giver, t.builtIn)
			continue
		}
		t.builtIn, t.giver = column.Type, giver
		t.inList, t.inDetail = t.inList || !inDetail, t.inDetail || inDetail
	}
}

// checkForms checks a field's inputs against the format of its page, and notes what they say of its type.
func (l *loader) checkForms(t *slot, field *Field, format Format) {
	readsText := false
	for i := range field.Forms {
		form := &field.Forms[i]
		origin := l.forms[form]
		attribute := ""
		l.checkColumn(form, format)
		l.checkSteps(t, form, format)
		switch builtIn := format == Feed || format == Sitemap; {
		case format == Sitemap && form.Select != "":
			l.fail(origin.whole, "a %s has no selectors: use `value`, `from` or `template`, or read the item's page with `detail`", format)
		case (builtIn || format == XML || format.IsSheet()) && form.Auto != "" && form.Auto != AutoPosition:
			l.fail(origin.whole, "`auto: %s` reads an HTML page, which %s is not: read the item's page with `detail`", form.Auto, format)
		case origin.selector != nil:
			attribute = l.checkSelector(origin.selector, format)
			readsText = readsText || i == 0 && attribute == ""
		case form.Auto == AutoPosition && field == t.detail:
			l.fail(origin.whole, "`auto: position` is a place in the list: move it to the source's `fields`")
		case (builtIn || t.giver == siteGiver) && t.builtIn != "" && len(form.DropParams) > 0: // it reworks the link that the format gives
		case !form.hasInput() && form.Template == "" && form.Expr == nil && !origin.whole.hasBroken():
			l.reject(origin.whole, "needs one of `select`, `column`, `label`, `schema`, `value`, `from`, `auto`, `template` and `expr`")
		}
		// A link as the last resort for a title does not make the title a URL.
		if implied := form.impliedType(t.name, attribute); implied != model.URL || !readsText || form.Auto != "" || namesLink(t.name) {
			t.implied = cmp.Or(t.implied, implied)
		}
		t.all = t.all || form.All
		switch where := origin.whole.at("type"); {
		case form.Type == "":
		case t.stated == "":
			t.stated, t.statedAt = form.Type, where
		case t.stated != form.Type:
			l.fail(where, "is %s here and %s on line %d, but a column has one type", form.Type, t.stated, t.statedAt.line)
		}
	}
}

// settleType gives every form of a name one type: the one stated, or else the one built in or implied.
func (l *loader) settleType(t *slot) {
	builtIn := t.builtIn
	if builtIn == model.List {
		builtIn, t.all = "", true
	}
	t.stated = cmp.Or(t.stated, builtIn, t.implied, model.Text)
	if t.builtIn != "" && t.builtIn != t.columnType() {
		l.fail(cmp.Or(t.statedAt, t.where), "%s gives %s as %s, not %s: leave the type out, or make a field of another name with `from: %s`",
			t.giver, t.name, t.builtIn, t.columnType(), t.name)
	}
	for _, field := range t.fields() {
		for i := range field.Forms {
			field.Forms[i].Type, field.Forms[i].All = t.stated, t.all
		}
	}
}

func (t *slot) columnType() model.Type {
	if t.all {
		return model.List
	}
	if t.stated == fileType {
		return model.Text
	}
	return t.stated
}

func (s *Source) findOutput(name string) *Output {
	for i := range s.Outputs {
		if s.Outputs[i].Name == name {
			return &s.Outputs[i]
		}
	}
	return nil
}

// output returns the field that a key names. It returns nil for a name that is unknown, and reports it
// unless it may be a column of `url_sql`.
func (l *loader) output(s *Source, source, where *node, name string) *Output {
	output := s.findOutput(name)
	mayBeColumn := s.URLSQL != "" && name != "url" && columnFault(name) == ""
	if output == nil && !mayBeColumn && !source.unsure("fields", "format", "detail", "url") {
		names := make([]string, len(s.Outputs))
		for i, other := range s.Outputs {
			names[i] = other.Name
		}
		l.fail(where, "there is no field %q; %s", name, suggest(name, names))
	}
	return output
}
