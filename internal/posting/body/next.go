package body

import (
	"encoding/base64"
	"strconv"
	"strings"
)

const pushCall = "__next_f.push("

// nextData returns the page's Next.js data: that of the pages router, then the rows of the app router.
func (p *page) nextData() []*node {
	var roots []*node
	if data := new(builder).first(p.nextScript); data != nil {
		roots = append(roots, data)
	}
	return append(roots, flightRows(joinPushes(p.pushScripts))...)
}

// joinPushes puts the flight stream together. It is cut anywhere, even inside a row.
func joinPushes(scripts []string) string {
	var stream strings.Builder
	var json builder
	for _, script := range scripts {
		for _, chunk := range json.all(script) {
			if len(chunk.kids) != 2 {
				continue
			}
			switch chunk.kids[0].text {
			case "1":
				stream.WriteString(chunk.kids[1].text)
			case "3": // a chunk that is not whole UTF-8
				if raw, err := base64.StdEncoding.DecodeString(chunk.kids[1].text); err == nil {
					stream.Write(raw)
				}
			}
		}
	}
	return stream.String()
}

// flightRows parses rows of the form `id:JSON\n` and `id:T<hex length>,<text>`, and resolves references between them.
func flightRows(stream string) []*node {
	var rows []*node
	var json builder
	byID := map[string]*node{}
	for stream != "" {
		id, rest, found := strings.Cut(stream, ":")
		if !found {
			break
		}
		id = id[strings.LastIndexByte(id, '\n')+1:]
		if data, after, sized := cutSized(rest); sized {
			if rest[0] == 'T' {
				byID[id] = &node{kind: text, text: data}
			}
			stream = after
			continue
		}
		var line string
		line, stream, _ = strings.Cut(rest, "\n")
		// Rows with a tag name modules and styles.
		if line != "" && strings.ContainsRune(`[{"`, rune(line[0])) {
			if row := json.first(line); row != nil {
				byID[id] = row
				rows = append(rows, row)
			}
		}
	}
	for _, row := range rows {
		link(row, byID)
	}
	return rows
}

// cutSized reads a row of text or binary data, whose length is in bytes and which has no line break after it.
func cutSized(row string) (data, rest string, ok bool) {
	comma := strings.IndexByte(row[:min(len(row), 10)], ',')
	if comma < 2 || !strings.ContainsRune("TAOoUSsLlGgMmV", rune(row[0])) {
		return "", "", false
	}
	size, err := strconv.ParseUint(row[1:comma], 16, 31)
	if row = row[comma+1:]; err != nil {
		return "", "", false
	}
	if int(size) > len(row) {
		return "", "", true // the stream was cut short, and part of a text is not the text
	}
	return row[:size], row[size:], true
}

// link resolves the strings that start with $: "$7", "$L7", "$7:props:job", "$D" before a date, and "$$" for "$".
func link(n *node, byID map[string]*node) {
	for _, kid := range n.kids {
		link(kid, byID)
	}
	ref, found := strings.CutPrefix(n.text, "$")
	if !found || ref == "" {
		return
	}
	switch ref[0] {
	case '$':
		n.text = ref
	case 'D', 'n':
		n.text = ref[1:]
	default:
		id, path, _ := strings.Cut(strings.TrimLeft(ref, "L@"), ":")
		n.text, n.ref = "", follow(byID[id], path)
	}
}

func follow(n *node, path string) *node {
	const maxSteps = 32
	if strings.Count(path, ":") > maxSteps {
		return nil
	}
	for step := range strings.SplitSeq(path, ":") {
		if n = n.resolved(); n == nil || step == "" {
			break
		}
		if n.kind != array {
			n = n.get(step)
			continue
		}
		i, err := strconv.Atoi(step)
		if step == "props" { // an element is ["$", type, key, props]
			i, err = 3, nil
		}
		if err != nil || i < 0 || i >= len(n.kids) {
			return nil
		}
		n = n.kids[i]
	}
	return n
}
