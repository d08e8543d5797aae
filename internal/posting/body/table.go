package body

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/html/dom"
	"sujip/internal/html/table"
	"sujip/internal/posting/outline"
)

const (
	maxTableDepth = 10  // tables inside more tables than this are read as plain blocks
	maxTableSide  = 300 // rows or columns
	maxLabel      = 30  // characters of a cell that is a heading
	maxCellLines  = 100 // that are searched for a heading
	maxName       = 80  // characters of a cell that names a job
)

// table writes a table's cells in the order that a person reads them, and reports whether it did.
func (f *flat) table(n *html.Node) bool {
	if f.tables == maxTableDepth {
		return false
	}
	grid, err := table.Read(n)
	if err != nil || grid.Width < 2 || grid.Width > maxTableSide || len(grid.Rows) > maxTableSide {
		return false
	}
	f.visits += 4 * grid.Width * len(grid.Rows) // each slot's text is looked at several times
	f.tables++
	defer func() { f.tables-- }()
	if t := findColumns(rowsOf(grid, false)); t != nil {
		f.byColumns(t)
	} else if t := findColumns(rowsOf(grid, true)); t != nil && t.liesOnItsSide() {
		f.byColumns(t)
	} else {
		f.byRows(grid)
	}
	return true
}

// rowsOf returns the slots of the rows that are shown, or of the columns for a table that lies on its side.
func rowsOf(grid *table.Grid, turned bool) [][]*table.Cell {
	var rows [][]*table.Cell
	if turned {
		rows = make([][]*table.Cell, grid.Width)
	}
	for r, tr := range grid.Rows {
		if isHidden(tr) {
			continue
		}
		if !turned {
			rows = append(rows, nil)
		}
		for c := range grid.Width {
			at := len(rows) - 1
			if turned {
				at = c
			}
			rows[at] = append(rows[at], grid.At(r, c))
		}
	}
	return rows
}

func distinct(row []*table.Cell) []*table.Cell {
	return slices.Compact(slices.DeleteFunc(slices.Clone(row), func(cell *table.Cell) bool { return cell == nil }))
}

// shortText returns an element's text if it has at most so many characters. It does not walk all of a long one.
func shortText(n *html.Node, most int) (text string, short bool) {
	nodes, size := 0, 0
	for kid := range n.Descendants() {
		if kid.Type == html.TextNode {
			size += len(strings.TrimSpace(kid.Data))
		}
		if nodes++; nodes > 200 || size > 8*most {
			return "", false
		}
	}
	if text = outline.Clean(dom.Text(n)); length(text) > most {
		return "", false
	}
	return text, true
}

func labelKind(cell *table.Cell) outline.Kind {
	if text, _ := shortText(cell.Node, maxLabel); outline.IsHeading(outline.Line{Text: text}) {
		return outline.KindOf(outline.Line{Text: text})
	}
	return ""
}

// columnTable is a table whose headings stand over its columns.
type columnTable struct {
	rows         [][]*table.Cell
	header, body int // the first row of each
	columns      []column
	named        bool // some columns name the job of each row
}

type column struct {
	outline.Column
	heading string
}

// findColumns looks for a row of headings among the first, which may be captions. It returns nil if there is none.
func findColumns(rows [][]*table.Cell) *columnTable {
	header := slices.IndexFunc(rows, func(row []*table.Cell) bool { return len(distinct(row)) > 1 })
	if header < 0 || header > 2 || header+1 == len(rows) {
		return nil
	}
	t := &columnTable{rows: rows, header: header, body: header + 1, columns: make([]column, len(rows[header]))}
	// A heading that is two rows high stands beside one that is divided: 자격요건 over 필수 and 우대.
	if rows[header][0] == rows[header+1][0] {
		t.body++
	}
	known := 0
	for _, cell := range distinct(rows[header]) {
		text, short := shortText(cell.Node, maxLabel)
		if !short {
			return nil
		}
		head := column{outline.ReadColumn(text), text}
		if head.Kind != "" {
			known++
		}
		for c := range t.columns {
			if rows[header][c] == cell {
				t.columns[c] = head.under(rows[t.body-1][c])
			}
		}
	}
	// The jobs' names may stand under any heading, or none.
	if !slices.ContainsFunc(t.columns, func(c column) bool { return c.Names }) && t.columns[0].Kind == "" {
		t.columns[0].Names, t.columns[0].Vague = true, true
	}
	if t.body >= len(rows) || known < 2 || known*2 <= len(distinct(rows[header])) || !t.describesJobs() {
		return nil
	}
	return t
}

// under returns the column as the heading below its own narrows it.
func (c column) under(cell *table.Cell) column {
	if cell != nil {
		text, _ := shortText(cell.Node, maxLabel)
		if lower := outline.ReadColumn(text); lower.Kind != "" && (!c.Kind.Core() || lower.Kind.Core()) {
			return column{lower, text}
		}
	}
	return c
}

// describesJobs tells a table of positions from a board's list of notices, a pay scale, or rows that each start with a label.
func (t *columnTable) describesJobs() bool {
	has := func(test func(column) bool) bool { return slices.ContainsFunc(t.columns, test) }
	core := has(func(c column) bool { return c.Kind.Core() })
	labelled, linked := 0, 0
	first := max(slices.IndexFunc(t.columns, func(c column) bool { return c.Names }), 0)
	for _, row := range t.rows[t.body:] {
		if cell := row[first]; cell != nil && labelKind(cell) != "" {
			labelled++
		} else if cell != nil && hasLink(cell.Node) {
			linked++
		}
	}
	rows := len(t.rows) - t.body
	if linked*2 > rows && !has(func(c column) bool { return c.Kind == outline.Responsibilities }) {
		return false
	}
	t.named = has(func(c column) bool { return c.Names && (core || !c.Vague) }) && (labelled*2 < rows || !t.columns[first].Vague && labelled < rows)
	if core {
		whole := t.body == t.header+1 || !has(func(c column) bool { return c.Kind == "" || c.Kind == outline.Criterion })
		return t.named || whole && (labelled == 0 || t.columns[first].Names)
	}
	return t.named && !has(func(c column) bool { return c.Kind == outline.Company }) &&
		has(func(c column) bool {
			return c.Kind == outline.Overview || c.Kind == outline.Criterion || strings.Contains(outline.Fold(c.heading), "인원")
		})
}

// liesOnItsSide tells a table with a column for each job from one whose rows have two labels, each with its value.
func (t *columnTable) liesOnItsSide() bool {
	return t.header == 0 && t.named && len(t.rows) > t.body+1 && slices.ContainsFunc(t.columns, func(c column) bool { return c.Kind.Core() }) &&
		!slices.ContainsFunc(slices.Concat(t.rows[t.body:]...), func(cell *table.Cell) bool {
			return cell != nil && labelKind(cell) != "" && labelKind(cell) != outline.Criterion
		})
}

func hasLink(n *html.Node) bool {
	nodes := 0
	for kid := range n.Descendants() {
		if nodes++; kid.DataAtom == atom.A || nodes > 20 {
			return kid.DataAtom == atom.A
		}
	}
	return false
}

// byColumns writes each row as its job's name, then each cell under its column's heading. A merged cell is written for each job.
func (f *flat) byColumns(t *columnTable) {
	for _, row := range t.rows[:t.header] {
		for _, cell := range distinct(row) {
			f.walk(cell.Node)
		}
	}
	type use struct {
		cell     *table.Cell
		position string
	}
	written, position := map[use]bool{}, ""
	for _, row := range t.rows[t.body:] {
		if t.repeatsHeader(row) {
			continue
		}
		name, nameCells, continues := t.name(row)
		if !continues {
			position = name
		}
		from, labelled := len(f.lines), false
		if name != "" {
			f.add(outline.Line{Text: name, Break: true, Gap: true})
		}
		for c, cell := range row {
			if cell == nil || written[use{cell, position}] || slices.Contains(nameCells, cell) {
				continue
			}
			written[use{cell, position}] = true
			if text, short := shortText(cell.Node, maxLabel); short && outline.Fold(text) == "" {
				continue
			}
			// A cell that is a heading speaks for the cell beside it.
			kind := labelKind(cell)
			if kind == outline.Criterion && name != "" && t.columns[c].Names {
				kind = "" // 경력 is the job's level here
			}
			isLabel := kind != "" && (kind != outline.Criterion || t.columns[c].Names)
			if heading := t.headingOf(row, c, kind); heading != "" && !labelled && (!isLabel || kind == outline.Criterion) {
				f.add(outline.Line{Text: heading, Rank: outline.Bold, Break: true})
				if t.columns[c].Kind == outline.Criterion && !isLabel {
					f.add(outline.Line{Text: t.columns[c].heading})
				}
			} else {
				f.broken = !labelled
			}
			f.walk(cell.Node)
			labelled = isLabel
		}
		f.assign(from, len(f.lines), position)
	}
	f.broken = true
}

func (t *columnTable) repeatsHeader(row []*table.Cell) bool {
	cells := distinct(row)
	return len(cells) > 2 && !slices.ContainsFunc(cells, func(cell *table.Cell) bool {
		text, _ := shortText(cell.Node, maxLabel)
		return text == "" || !slices.ContainsFunc(t.columns, func(c column) bool { return c.heading == text })
	})
}

// name joins the cells that name a row's job. A row whose name cells are all blank continues the job above it.
func (t *columnTable) name(row []*table.Cell) (name string, cells []*table.Cell, continues bool) {
	if !t.named || len(distinct(row)) < 2 {
		return "", nil, false
	}
	var parts []string
	continues = true
	for c, cell := range row {
		if cell == nil || !t.columns[c].Names || slices.Contains(cells, cell) {
			continue
		}
		text, short := shortText(cell.Node, maxName)
		continues = continues && short && text == ""
		if _, bulleted := outline.Unbullet(text); len(parts) > 0 && (bulleted || !short) {
			continue // duties, under a heading such as 직무
		}
		if short && outline.PositionName(text) != "" {
			cells = append(cells, cell)
		} else if !short {
			text, _, _ = strings.Cut(dom.Lines(cell.Node), "\n")
		}
		if part := outline.PositionName(outline.Clean(text)); part != "" && length(part) <= maxName && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " "), cells, continues
}

// headingOf returns the heading to write above the cell that starts at column c, or "" if it needs none.
func (t *columnTable) headingOf(row []*table.Cell, c int, kind outline.Kind) string {
	if len(distinct(row)) < 2 {
		return ""
	}
	head := t.columns[c]
	for i := c + 1; i < len(row) && !head.Kind.Core() && (row[i] == row[c] || kind == outline.Criterion && head.Names); i++ {
		if t.columns[i].Kind.Core() {
			head = t.columns[i]
		}
	}
	text, short := shortText(row[c].Node, maxName)
	_, bulleted := outline.Unbullet(text)
	switch {
	case head.Names && (bulleted || !short):
		return "[상세내용]"
	case head.Names, head.heading == "":
		return ""
	case head.Kind == outline.Criterion:
		return "[자격요건]"
	}
	return "[" + head.heading + "]"
}

// byRows writes a table that has no headings over its columns. Its rows are labels with their values,
// or a job's name beside a cell that has headings of its own.
func (f *flat) byRows(grid *table.Grid) {
	type content struct {
		lines        int
		core, korean bool // it has a heading such as 담당업무
	}
	written := map[*table.Cell]content{}
	labelColumn := -1 // the leftmost that has had a known heading
	for r, tr := range grid.Rows {
		from, cells := len(f.lines), grid.Row(r)
		for i, cell := range cells {
			if cell.Row != r {
				continue
			}
			if last := i+1 == len(cells); !last && labelKind(cell) != "" && labelKind(cell) != outline.Criterion {
				if labelColumn < 0 || cell.Col < labelColumn {
					labelColumn = cell.Col
				}
			} else if text, _ := shortText(cell.Node, maxLabel); !last && cell.Col <= labelColumn && outline.Fold(text) != "" && labelKind(cell) == "" {
				f.broken = true // a label that is not known still ends the value above it
			}
			start := len(f.lines)
			f.walk(cell.Node)
			lines := f.lines[start:]
			core := slices.ContainsFunc(lines[:min(len(lines), maxCellLines)], func(line outline.Line) bool { return outline.KindOf(line).Core() })
			written[cell] = content{len(lines), core, core && outline.Korean(lines)}
		}
		if len(f.lines) > from {
			f.spans = append(f.spans, span{tr, from, len(f.lines)})
		}
		var parts []string
		for _, cell := range cells {
			if written[cell].core {
				if len(parts) > 0 && !isHidden(tr) && written[cell].korean {
					f.nameRow(from, strings.Join(parts, " "))
				}
				break
			}
			text, short := shortText(cell.Node, maxName)
			name := outline.PositionName(text)
			if _, bulleted := outline.Unbullet(text); !short || bulleted && written[cell].lines > 1 || labelKind(cell) != "" || hasLink(cell.Node) {
				break
			} else if name != "" {
				parts = append(parts, name)
			}
		}
	}
}

// nameRow gives the lines of a row, from that one on, to a job. Those that only spell its name are no headings.
func (f *flat) nameRow(from int, name string) {
	for i := from; i < len(f.lines) && strings.Contains(name, f.lines[i].Text); i++ {
		f.lines[i].Rank, f.lines[i].Break = outline.Plain, true
	}
	f.assign(from, len(f.lines), name)
}

// assign gives lines to a job, unless a table inside has already given them to one.
func (f *flat) assign(from, to int, position string) {
	for i := from; i < to; i++ {
		if f.lines[i].Position == "" {
			f.lines[i].Position = position
		}
	}
}
