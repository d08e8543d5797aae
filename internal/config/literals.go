package config

import (
	"fmt"
	"slices"
	"strings"
)

// noteLiteralSettings adds the secrets of the operator's services to Config.LiteralSecrets.
func (l *loader) noteLiteralSettings(root *node) {
	alerts, model, archive := root.get("alerts"), root.get("postings").get("model"), root.get("archive")
	for _, n := range []*node{root.get("server").get("token"), model.get("key"), alerts.get("webhook"), alerts.get("heartbeat")} {
		if n == nil {
			continue
		}
		if text := withoutVariables(n.written); text != "" && !strings.Contains(text, pagePlaceholder) {
			l.noteLiteral(n)
		}
	}
	for _, n := range []*node{root.get("network").get("proxy"), root.get("database"), root.get("redis"), root.get("mail").get("url"), model.get("url"), archive.get("url"), archive.get("endpoint")} {
		if n != nil && len(secretsInURL(withoutVariables(n.written))) > 0 {
			l.noteLiteral(n)
		}
	}
}

// noteLiteralSecrets does the same for a source, or for `defaults`.
func (l *loader) noteLiteralSecrets(source *node) {
	for _, v := range requestValues(source) {
		literal := *v.node
		literal.text, literal.variables = withoutVariables(v.written), nil
		found := requestValue{&literal, v.place, v.name}.secrets()
		if slices.ContainsFunc(found, func(secret string) bool { return !strings.Contains(secret, pagePlaceholder) }) {
			l.noteLiteral(v.node)
		}
	}
}

func (l *loader) noteLiteral(n *node) {
	if where := fmt.Sprintf("%s:%d: %s", n.file, n.line, n.path); !slices.Contains(l.config.LiteralSecrets, where) {
		l.config.LiteralSecrets = append(l.config.LiteralSecrets, where)
	}
}

// withoutVariables returns what a reader of the file learns of a value: a variable's default, or in
// place of a variable that has none, {page}, which is never taken for a secret.
func withoutVariables(written string) string {
	before, after, found := strings.Cut(written, "${")
	end := closingBrace(after)
	if !found || end < 0 {
		return written
	}
	if _, fallback, _ := strings.Cut(after[:end], ":-"); fallback != "" {
		return before + withoutVariables(fallback) + withoutVariables(after[end+1:])
	}
	return before + pagePlaceholder + withoutVariables(after[end+1:])
}
