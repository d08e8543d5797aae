package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/fetch/warc"
	"sujip/internal/recording"
)

// TestInput is the sources to test against their recorded pages.
type TestInput struct {
	Sources []string // names or globs; none means all
	Record  bool     // fetch the pages first, and expect what they give
	Update  bool     // expect what the recorded pages give today
}

// Tested is the result for one source.
type Tested struct {
	Source      string                 `json:"source"`
	Status      TestStatus             `json:"status"`
	Message     string                 `json:"message,omitempty"`
	Pages       int                    `json:"pages"`
	Items       int                    `json:"items"`
	Differences []recording.Difference `json:"differences"`
}

// TestStatus is what became of a source's test.
type TestStatus string

// The statuses of a test.
const (
	TestPassed   TestStatus = "ok"
	TestDiffers  TestStatus = "differs"
	TestRecorded TestStatus = "recorded"
	TestUpdated  TestStatus = "updated"
	TestSkipped  TestStatus = "skipped"
	TestFailed   TestStatus = "failed"
)

// Test reads the recorded pages of sources under today's config, and calls done for each. Only recording them needs the network.
// It reports whether all was well, which it is not if nothing was tested.
func (a *App) Test(ctx context.Context, in TestInput, done func(Tested)) (good bool, err error) {
	sources, err := a.Config.Select(in.Sources, nil)
	if err != nil {
		return false, Invalid(err)
	}
	good, tested := true, 0
	for _, source := range sources {
		result := Tested{Source: source.Name, Status: TestSkipped}
		folder := recording.Folder(filepath.Join(a.Config.Dir, "tests", source.Name))
		if result.Message = a.whyUntested(source, folder, in.Record); result.Message == "" {
			tested++
			if err := a.test(ctx, source, folder, in, &result); ctx.Err() != nil {
				return false, ctx.Err()
			} else if err != nil {
				result.Status, result.Message = TestFailed, a.Config.Hide(err.Error())
			}
		} else if slices.Contains(in.Sources, source.Name) {
			result.Status = TestFailed
		}
		if result.Differences == nil {
			result.Differences = []recording.Difference{}
		}
		good = good && result.Status != TestFailed && result.Status != TestDiffers
		done(result)
	}
	if tested == 0 && good {
		return false, errors.New("no source was tested")
	}
	return good, nil
}

func (a *App) whyUntested(source *config.Source, folder recording.Folder, record bool) string {
	switch err := replayable(source); {
	case err != nil:
		return err.Error()
	case !record && folder.Exists():
		return ""
	case source.Redacts():
		return "it has a `redact` field, so its pages hold what must not be saved"
	case source.Terms != nil && !source.Terms.Allowed:
		return "`terms.allowed` is false, so nothing is fetched"
	case !record:
		return fmt.Sprintf("it has no recording: make one with `%s`", a.Command("test", "--record", source.Name))
	}
	return ""
}

func (a *App) test(ctx context.Context, source *config.Source, folder recording.Folder, in TestInput, result *Tested) (err error) {
	if in.Record {
		if err := a.record(ctx, source, folder); err != nil {
			return err
		}
	}
	// What is expected is always read from the files, so that it is what a later test will find there.
	pages, err := folder.Pages()
	if err != nil {
		return err
	}
	got, err := a.readRecording(ctx, source, pages)
	if err != nil {
		return err
	}
	if result.Pages, result.Items = len(pages), countItems(got); in.Record {
		result.Status = TestRecorded
		return folder.Expect(got)
	}
	expected, err := folder.Expected()
	if err != nil && !in.Update {
		return err
	}
	result.Differences = recording.Compare(expected, got, source.Key)
	switch {
	case len(result.Differences) == 0:
		result.Status = TestPassed
	case in.Update:
		result.Status = TestUpdated
		return folder.Expect(got)
	default:
		result.Status = TestDiffers
	}
	return nil
}

// record leaves the earlier recording as it is unless the new one has items.
func (a *App) record(ctx context.Context, source *config.Source, folder recording.Folder) error {
	a.warn()
	collector, err := a.previewer(ctx)
	if err != nil {
		return err
	}
	pages, err := collector.Record(ctx, source)
	if err != nil {
		return err
	}
	got, err := a.readRecording(ctx, source, pages)
	if err != nil {
		return err
	}
	if countItems(got) == 0 {
		return fmt.Errorf("its pages give no items, so nothing was recorded: see why with `%s`", a.Command("try", source.Name))
	}
	if source.Detail != nil && !slices.ContainsFunc(pages, func(page *warc.Page) bool { return page.List == nil }) {
		return fmt.Errorf("none of its details could be fetched, so nothing was recorded: see why with `%s`", a.Command("try", source.Name))
	}
	return folder.Save(pages)
}

func countItems(lists []recording.List) (count int) {
	for _, list := range lists {
		count += len(list.Items)
	}
	return count
}

func (a *App) readRecording(ctx context.Context, source *config.Source, pages []*warc.Page) ([]recording.List, error) {
	read, columns, err := collect.ReadRecording(ctx, collect.Options{Config: a.Config, Log: a.Log, DetailReader: a.postingFields}, source, pages)
	lists := make([]recording.List, len(read))
	for i, page := range read {
		list := recording.List{URL: page.Page.Asked, Next: a.Config.Mask(page.Next), Items: []recording.Item{}}
		if page.Err != nil {
			list.Error = a.Config.Hide(page.Err.Error())
		}
		for _, item := range page.Items {
			texts := recording.Item{}
			for _, column := range columns {
				if v := item[column.Name]; v.IsSet() {
					texts[column.Name] = v.Text
				}
			}
			for _, child := range source.ChildSources() {
				children, _ := item.Children(child.Name)
				for number, values := range children {
					for name, v := range values {
						if v.IsSet() {
							texts[fmt.Sprintf("%s[%d].%s", child.Name, number+1, name)] = v.Text
						}
					}
				}
			}
			list.Items = append(list.Items, texts)
		}
		lists[i] = list
	}
	return lists, err
}
