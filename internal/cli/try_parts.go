package cli

import (
	"fmt"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/model"
)

// triedParts is how many of a level's links, and of each kind of children, are shown to people.
const triedParts = 8

// showLevels prints the levels that led to a trial's list. Under --json they go to stderr, so that stdout has only the rows.
func (e *env) showLevels(trial *collect.Trial, asJSON bool) error {
	for _, level := range trial.Above {
		heading := fmt.Sprintf("Level %d of `via`, %s: %s", level.Level, level.URL, counted(len(level.Items)-level.Repeated, "link"))
		if asJSON {
			e.say("%s", heading)
		} else {
			fmt.Fprintln(e.out, heading)
			itemTable(collect.PlanOf(level.Source).Columns, level.Items[:min(len(level.Items), triedParts)]).print(e.out)
			fmt.Fprintln(e.out)
		}
		if err := e.out.Flush(); err != nil {
			return err
		}
		level.Repeated = 0 // a link that comes twice is followed once, and loses nothing
		for _, line := range explain(level)[1:] {
			e.say("%s", line)
		}
	}
	switch {
	case trial.Level > 0:
		e.say("Level %d of `via`, %s, which is as far as this trial goes:", trial.Level, trial.URL)
	case len(trial.Above) > 0 && asJSON:
		e.say("The list, %s", trial.URL)
	case len(trial.Above) > 0:
		fmt.Fprintf(e.out, "The list, %s\n", trial.URL)
	}
	return nil
}

// appendItem appends an item as JSON, with an array for each kind of its children that has been read.
func appendItem(dst []byte, source *config.Source, columns []model.Column, item model.Item) []byte {
	dst = item.AppendJSON(dst, columns)
	for _, child := range source.ChildSources() {
		children, read := item.Children(child.Name)
		if !read {
			continue
		}
		dst = append(model.Of(child.Name).AppendJSON(append(dst[:len(dst)-1], ','), model.Text), ":["...)
		own := collect.PlanOf(child.Source).Columns
		for i, part := range children {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = part.AppendJSON(dst, own)
		}
		dst = append(dst, "]}"...)
	}
	return dst
}

func (e *env) showChildren(trial *collect.Trial) {
	for _, child := range trial.Source.ChildSources() {
		var all []model.Item
		for _, item := range trial.Items {
			children, _ := item.Children(child.Name)
			all = append(all, children...)
		}
		if len(all) > 0 {
			fmt.Fprintf(e.out, "\nTable %s\n", child.Source.Table)
			itemTable(collect.PlanOf(child.Source).Columns, all[:min(len(all), triedParts)]).print(e.out)
		}
	}
}

// explainParts says how many children there are, why their fields are empty or invalid, and what becomes of files.
func explainParts(trial *collect.Trial) (lines []string) {
	for _, child := range trial.Source.ChildSources() {
		tally, prefix := trial.Read.Tally.Children[child.Name], "children `"+child.Name+"`: "
		switch parents := tally.Fields[model.ParentColumn]; {
		case parents.Read == 0:
		case tally.Items == 0:
			lines = append(lines, fmt.Sprintf("%sselector `%s` gives none in %s", prefix, child.Items, counted(parents.Read, "item")))
		default:
			lines = append(lines, fmt.Sprintf("%s%d in %d of %s", prefix, tally.Items, parents.Filled, counted(parents.Read, "item")))
			own := &collect.Trial{Source: child.Source, Read: model.Read{Tally: model.Tally{Items: tally.Items, Fields: tally.Fields}}}
			for _, line := range explainFields(own) {
				lines = append(lines, prefix+line)
			}
			if c := tally.Collision; c != nil {
				lines = append(lines, fmt.Sprintf("%sdifferent ones share a key: add `%s` to their `key`", prefix, c.Field))
			}
		}
	}
	if trial.Source.HasFiles() {
		lines = append(lines, "Files are shown as their links: only a run downloads them.")
	}
	return lines
}
