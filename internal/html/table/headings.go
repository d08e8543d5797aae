package table

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Headings names the columns of a table or a sheet. A column has a heading for each tier, from the top.
type Headings [][]string

// Fold returns what is left of a heading without its letter case, its spaces and a sorting arrow.
func Fold(heading string) string {
	return strings.TrimRight(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Cf, r) || r == '_' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(heading)), ":*▲▼△▽▴▾↑↓↕⇅")
}

// Name returns all the tiers of a column's heading, such as "Price Min".
func (h Headings) Name(col int) string { return strings.Join(h[col], " ") }

// Find returns the columns that a name stands for. It is one tier of a heading, or several in a row, such as
// "Price Min". Of columns with one name, "Price#2" is the second.
func (h Headings) Find(name string) []int {
	cols := h.find(name)
	if at := strings.LastIndexByte(name, '#'); cols == nil && at > 0 {
		nth, _ := strconv.Atoi(name[at+1:])
		if cols = h.find(name[:at]); nth < 1 || nth > len(cols) {
			return nil
		}
		return cols[nth-1 : nth]
	}
	return cols
}

func (h Headings) find(name string) []int {
	var exact, whole, partial []int
	folded := Fold(name)
	for col, tiers := range h {
		switch {
		case len(tiers) == 0:
		case h.Name(col) == name:
			exact = append(exact, col)
		case folded == "":
		case Fold(h.Name(col)) == folded:
			whole = append(whole, col)
		case len(tiers) > 1 && hasRun(tiers, folded):
			partial = append(partial, col)
		}
	}
	switch {
	case exact != nil:
		return exact
	case whole != nil:
		return whole
	default:
		return partial
	}
}

func hasRun(tiers []string, folded string) bool {
	for from := range tiers {
		for to := from + 1; to <= len(tiers); to++ {
			if Fold(strings.Join(tiers[from:to], "")) == folded {
				return true
			}
		}
	}
	return false
}

// Count returns how many of the names are among the headings.
func (h Headings) Count(names []string) (count int) {
	for _, name := range names {
		if h.Find(name) != nil {
			count++
		}
	}
	return count
}

// Unique returns the name that finds a column and no other, or "" if it has no heading.
func (h Headings) Unique(col int) string {
	name := h.Name(col)
	if cols := h.find(name); len(cols) > 1 {
		return name + "#" + strconv.Itoa(slices.Index(cols, col)+1)
	}
	return name
}

// String lists the first headings, for a message.
func (h Headings) String() string {
	const most, longest = 20, 40
	var names []string
	for col := range h {
		if name := []rune(h.Name(col)); len(name) > 0 && len(names) < most {
			names = append(names, strconv.Quote(string(name[:min(len(name), longest)])))
		}
	}
	return strings.Join(names, ", ")
}
