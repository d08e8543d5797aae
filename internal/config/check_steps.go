package config

import (
	"fmt"
	"reflect"
	"strings"

	"sujip/internal/condition"
	"sujip/internal/html/label"
	"sujip/internal/model"
)

func (l *loader) decodeText(n *node) (text string) {
	l.decode(n, reflect.ValueOf(&text).Elem(), "")
	return text
}

func parseExpr(text string) (*condition.Expr, error) {
	expr, err := condition.ParseExpr(text)
	if err != nil {
		return nil, fmt.Errorf("cannot be calculated: %w", err)
	}
	return expr, nil
}

// checkSteps checks a form's `label` and `schema` against the format of its page, and its steps against each other.
func (l *loader) checkSteps(t *slot, form *Form, format Format) {
	n := l.forms[form].whole
	for _, key := range []string{"label", "schema"} {
		if n.get(key) != nil && format != HTML && format != "" {
			l.fail(n.get(key), "reads an HTML page, which %s is not: use `select`, or read the item's page with `detail`", format)
		}
	}
	for _, text := range form.Label {
		if label.Key(text) == "" {
			l.fail(n.at("label"), "needs the text of a label")
		}
	}
	switch {
	case !form.Rewrites() || form.hasInput() || n.hasBroken():
	case t.builtIn != "" && (format == Feed || format == Sitemap):
		form.From = t.name // it reworks what the format gives
	case form.Template != "" || form.Expr != nil:
		l.fail(n, "`replace`, `case` and `map` come before `template` and `expr`, so they need an input: put them in another field that is `from` this one")
	}
	if written := n.get("map"); written != nil && form.Case != "" {
		for _, child := range written.children {
			if wanted := form.Case.apply(child.key); wanted != child.key {
				l.fail(child, "can never match, because `case` comes first: write it as %q", wanted)
			}
		}
	}
}

// IsFieldName reports whether a field may have that name.
func IsFieldName(name string) bool { return columnFault(name) == "" }

// checkExprs checks that each `expr` is over numbers that are there when it is calculated. Every field's type is settled by then.
func (l *loader) checkExprs(s *Source, all *slots) {
	for _, t := range all.order {
		for _, field := range t.fields() {
			for i := range field.Forms {
				if field.Forms[i].Expr != nil {
					l.checkExpr(s, t, field, &field.Forms[i])
				}
			}
		}
	}
}

func (l *loader) checkExpr(s *Source, t *slot, field *Field, form *Form) {
	where := l.forms[form].whole.at("expr")
	if !form.Type.Numeric() {
		l.fail(where, "gives a number, and %s is %s: make its `type` number, int or price", t.name, form.Type)
		return
	}
	for _, name := range form.Expr.Fields() {
		switch other := s.findOutput(name); {
		case other == nil || name == t.name:
		case !other.Type.Numeric():
			l.fail(where, "%s is %s, not a number: give it `type: number`, or use a field such as {from: %[1]s, type: number}", name, other.Type)
		case other.InDetail && field == t.list && (form.Selects() || form.Auto != ""):
			l.fail(where, "%s comes from the detail, and the list page is gone by then: read this input in a field with `store: false`, and calculate in a field that has only `expr`", name)
		}
	}
}

// schemaType is the type that a schema.org path implies. Only links have one, since they may be relative.
func (f *Form) schemaType() model.Type {
	if len(f.Schema) == 0 || f.Regex != nil || len(f.Map) > 0 || f.Template != "" {
		return ""
	}
	if last := f.Schema[len(f.Schema)-1]; last == "image" || last == "logo" || strings.HasSuffix(last, "url") {
		return model.URL
	}
	return ""
}
