package infer

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"sujip/internal/model"
)

// resolveYear repairs `published` where the list's dates have no year, and reports whether it did.
// The items' links may have the whole date. Failing that, a list that runs forward from about today is of things to come.
func (s Site) resolveYear(d *Draft, items []model.Item) bool {
	published := d.field("published")
	if published == nil || !published.yearless || len(items) < 3 {
		return false
	}
	later, page := s, *s.Page
	page.Fetched, later.Page = page.Fetched.AddDate(2, 0, 0), &page
	var yearless []model.Item
	for i, item := range d.read(later) {
		if v := items[i]["published"]; v.IsSet() && !v.Relative && item["published"].Text != v.Text {
			yearless = append(yearless, items[i])
		}
	}
	if 2*len(yearless) < len(items) {
		return false
	}

	inLink := regexp.MustCompile(`(?:19|20)\d\d[/-]\d\d[/-]\d\d`)
	disagrees := func(item model.Item) bool {
		day := strings.ReplaceAll(inLink.FindString(item["url"].Text), "/", "-")
		return day == "" || !strings.HasPrefix(item["published"].Text[len("2006"):], day[len("2006"):])
	}
	if link := d.field("url"); link != nil && len(link.Select) > 0 && link.Regex == "" && link.Template == "" && !slices.ContainsFunc(yearless, disagrees) {
		*published = Field{Name: published.Name, Column: link.Column, Select: link.Select, Regex: inLink.String(), Type: model.Date}
		return true
	}

	published.Future = true
	var days []string
	for _, item := range d.read(s) {
		if v := item["published"]; v.IsSet() {
			days = append(days, v.Text)
		}
	}
	soon := s.Page.Fetched.AddDate(0, 2, 0).Format(time.DateOnly)
	published.Future = len(days) > 2 && slices.IsSorted(days) && days[0] < soon && days[0] != days[len(days)-1]
	return published.Future
}
