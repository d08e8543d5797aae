package infer

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"sujip/internal/model"
)

func TestAPickedElementIsReadInEveryItem(t *testing.T) {
	var rows strings.Builder
	for n := 1; n <= 9; n++ {
		fmt.Fprintf(&rows, `<tr><td>00%[1]d<td><a href="/n/%[1]d"><img src="/p/%[1]d.png"><b>Notice number %[1]d</b></a><td class="team%[1]d">Team %[1]d<td>2025-09-0%[1]d<td>1,00%[1]d`, n)
	}
	address, _ := url.Parse("https://board.example/")
	site := Site{URL: address.String(), Page: &model.Page{URL: address, Body: []byte("<h1>Board</h1><table>" + rows.String() + "</table>"), Fetched: time.Now()}}
	p, err := NewPicker(site)
	if err != nil {
		t.Fatal(err)
	}
	at := func(text string) int {
		return slices.IndexFunc(p.doc.nodes, func(n *node) bool { return n.ownWidth > 0 && n.text() == text || n.attr("src") == text })
	}
	list, err := p.List(at("Team 2"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		pointed string
		as      model.Type
		want    string // the type, and the last item's value
	}{
		{"002", "", "text 009"}, {"Team 2", "", "text Team 9"}, {"2025-09-02", "", "date 2025-09-09"}, {"1,002", "", "int 1009"},
		{"/p/2.png", "", "url https://board.example/p/9.png"}, {"Notice number 2", model.URL, "url https://board.example/n/9"},
	} {
		field, err := p.Field(list.Items, at(c.pointed), c.as)
		if err != nil {
			t.Fatalf("%s: %v", c.pointed, err)
		}
		items := (&Draft{Format: list.Format, Items: list.Items, Fields: []Field{field}}).read(site)
		if got := string(field.Type) + " " + items[8][field.Name].Text; got != c.want {
			t.Errorf("%s: %q gives %s, want %s", c.pointed, field.Select, got, c.want)
		}
	}
	for _, element := range []int{at("Board"), -1, 1 << 30} {
		if _, err := p.Field(list.Items, element, ""); !errors.Is(err, ErrOutsideItem) {
			t.Errorf("element %d: %v", element, err)
		}
	}
	if _, err := p.Field(list.Items, at("Team 2"), model.URL); !errors.Is(err, ErrNoValue) {
		t.Errorf("the link of plain text: %v", err)
	}
	if field, err := p.Field("", at("Team 5"), ""); err != nil || (&Draft{Format: list.Format, Fields: []Field{field}}).read(site)[0][field.Name].Text != "Team 5" {
		t.Errorf("on a page of one item: %+v, %v", field, err)
	}
}
