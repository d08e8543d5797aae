package config

import (
	"slices"
)

// checkFormerNames checks each `was`. It may stay in the config for good, so it must never name something that is in use.
func (l *loader) checkFormerNames(nodes []*node) {
	heirs := map[string]string{}
	for i, source := range l.config.Sources {
		l.checkFormerChildren(source, nodes[i])
		written := nodes[i].get("was")
		if written == nil || written.broken {
			continue
		}
		switch {
		case written.inherited:
			l.fail(written, "belongs to one source, and cannot be a default")
		case !isName(source.Was):
			l.fail(written, "%s "+nameRule, written.shown())
		case l.config.Source(source.Was) != nil:
			l.fail(written, "%s is the name of a source in the config: rename that one, migrate, and take `was` out before its name is used again", written.shown())
		case heirs[source.Was] != "":
			l.fail(written, "source %s was %s too, and its rows can go to only one", heirs[source.Was], written.shown())
		}
		heirs[source.Was] = source.Name
	}
}

func (l *loader) checkFormerChildren(s *Source, n *node) {
	for i, child := range s.children {
		written := n.at("children", child.Name, "was")
		if child.InDetail {
			written = n.at("detail", "children", child.Name, "was")
		}
		switch {
		case child.Was == "":
		case identifierFault(child.Was) != "":
			l.fail(written, "the name of children %s", identifierFault(child.Was))
		case slices.ContainsFunc(s.children, func(other *Child) bool { return other.Name == child.Was }):
			l.fail(written, "the source still has children called %s: take those out, migrate, and take `was` out before their name is used again", child.Was)
		case slices.ContainsFunc(s.children[:i], func(other *Child) bool { return other.Was == child.Was }):
			l.fail(written, "other children were %s too, and their rows can go to only one table", child.Was)
		}
		child.Source.Was = child.Was
	}
}

// checkFormerFields gives each output its `was`.
func (l *loader) checkFormerFields(s *Source, all *slots) {
	for i, t := range all.order {
		output := &s.Outputs[i]
		if at := slices.IndexFunc(s.passed, func(o Output) bool { return o.Name == output.Name }); at >= 0 {
			output.Was = s.passed[at].Was
		}
		for _, field := range t.fields() {
			for j := range field.Forms {
				written := l.forms[&field.Forms[j]].whole.get("was")
				if written == nil || written.broken || written.text == output.Was {
					continue
				}
				switch was := written.text; {
				case output.Was != "":
					l.fail(written, "is %s here and %s elsewhere, but a field has one former name", was, output.Was)
				case identifierFault(was) != "":
					l.fail(written, "a field's name %s", identifierFault(was))
				case !output.Stored:
					l.fail(written, "renames a column, which a field with `store: false` does not have")
				case slices.ContainsFunc(s.Outputs, func(o Output) bool { return o.Name == was && o.Stored }):
					l.fail(written, "the source still has a field %s: take that out, migrate, and take `was` out before its name is used again", was)
				case slices.ContainsFunc(s.Outputs, func(o Output) bool { return o.Was == was }):
					l.fail(written, "another field was %s too, and its values can go to only one", was)
				default:
					output.Was = was
				}
			}
		}
	}
}
