package config

import (
	"slices"
	"strings"
)

// tracer follows `from`, `template` and `expr` through a source's fields, to find cycles and which page gives what.
type tracer struct {
	*loader
	source *Source
	node   *node
	slots  *slots
	done   map[*slot]bool
	trail  []string
}

func (l *loader) traceFields(s *Source, n *node, all *slots) {
	tr := &tracer{loader: l, source: s, node: n, slots: all, done: map[*slot]bool{}}
	for _, t := range all.order {
		tr.trace(t)
	}
}

func (tr *tracer) trace(t *slot) {
	if tr.done[t] {
		return
	}
	tr.done[t] = true
	tr.trail = append(tr.trail, t.name)
	inList, inDetail := t.inList, t.inDetail || t.detail != nil
	for _, field := range t.fields() {
		for i := range field.Forms {
			fromList, fromDetail := tr.traceForm(t, field, &field.Forms[i])
			inList = inList || fromList && field == t.list
			inDetail = inDetail || fromDetail
		}
	}
	tr.trail = tr.trail[:len(tr.trail)-1]
	output := tr.source.findOutput(t.name)
	output.InList, output.InDetail = inList, inDetail
}

// traceForm reports whether the list alone can give all that a form needs, and whether the detail gives any of it.
func (tr *tracer) traceForm(t *slot, field *Field, form *Form) (fromList, fromDetail bool) {
	fromList = true
	for _, name := range form.needs(t.name) {
		where := tr.forms[form].whole.at("template")
		if name == form.From {
			where = tr.forms[form].whole.at("from")
		} else if slices.Contains(form.Expr.Fields(), name) {
			where = tr.forms[form].whole.at("expr")
		}
		// A field may rework the value that its name already has by other means.
		if name == t.name && (t.builtIn != "" || field == t.detail && t.list != nil || tr.source.URLSQL != "") {
			continue
		}
		if start := slices.Index(tr.trail, name); start >= 0 {
			tr.fail(where, "fields need each other in a circle: %s → %s", strings.Join(tr.trail[start:], " → "), name)
			continue
		}
		if output := tr.output(tr.source, tr.node, where, name); output != nil {
			tr.trace(tr.slots.byName[strings.ToLower(name)])
			fromList, fromDetail = fromList && output.InList, fromDetail || output.InDetail
		}
	}
	return fromList, fromDetail
}
