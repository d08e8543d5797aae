package collect

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"sujip/internal/config"
	"sujip/internal/model"
)

// ExternalReader makes one run of another program's records, under the rules of any other source: fields,
// keys, `keep`, `since` and the tallies that the verdict needs. The same calls give the same batches.
type ExternalReader struct {
	items *itemStage
	loose bool
}

// NewExternalReader fills in start's plan and target. Loose records belong to no batch, so that neither their
// number nor the fields that they lack say anything of the source's health.
func NewExternalReader(cfg *config.Config, source *config.Source, start model.Start, loose bool) (*ExternalReader, error) {
	c := New(Options{Config: cfg})
	j, err := c.prepare(context.Background(), source, Request{Progress: new(Progress)}, &start) // an external source asks nobody
	if err != nil {
		return nil, err
	}
	from := config.StartURL{URL: "external:" + source.Name}
	if loose {
		from.URL, start.Plan.Expected = from.URL+"/loose", nil
	}
	j.starts = []config.StartURL{from}
	j.identities, start.Targets = c.identifyStarts(source, j.starts)
	return &ExternalReader{items: newListReader(j.startURL(0, nil)).items, loose: loose}, nil
}

// Start returns the run's announcement.
func (in *ExternalReader) Start() *model.Start { return in.items.start }

// ParsedRecords is the records of one message.
type ParsedRecords struct {
	rules     *rules
	listItems []listItem
}

// Parse reads JSON objects that were sent at the given time. It counts nothing yet.
func (in *ExternalReader) Parse(records []string, at time.Time) (ParsedRecords, error) {
	s := in.items
	items := make([]model.Item, len(records))
	for i, record := range records {
		var err error
		if items[i], err = s.reader.Object([]byte(record), nil, at); err != nil {
			return ParsedRecords{}, fmt.Errorf("record %d: %w", i+1, err)
		}
		s.rules.renumber(items[i], 1, s.report.read.Tally.Items+i+1)
	}
	return ParsedRecords{s.rules, s.rules.identify(items, s.identity, s.from.URL)}, nil
}

func (p ParsedRecords) leftOut(e listItem) bool {
	return p.rules.older(e.Item) || p.rules.unwanted(e.Item, listed)
}

// Rejected returns why the first record is rejected, if all of them are.
func (p ParsedRecords) Rejected() error {
	if len(p.listItems) == 0 || slices.ContainsFunc(p.listItems, func(e listItem) bool { return e.rejected == nil || p.leftOut(e) }) {
		return nil
	}
	return p.listItems[0].rejected
}

// Repeats reports whether the records have a key that the run has already been given.
func (in *ExternalReader) Repeats(p ParsedRecords) bool {
	s := in.items
	return !s.source.Mode.KeepsIdentical(s.source.Key) && slices.ContainsFunc(p.listItems, func(e listItem) bool { return e.rejected == nil && s.seen.Has(e.id) })
}

// Add counts the records, and returns them as the batch of that number.
func (in *ExternalReader) Add(seq int, p ParsedRecords) model.Batch {
	s, batch := in.items, model.Batch{Seq: seq}
	s.report.read.Pages++
	for i, e := range s.distinct(p.listItems, false) {
		switch _, leftOut := s.count(s.from.URL, &e); {
		case leftOut:
		case e.rejected != nil:
			s.keepRow(&batch, e.listed)
		default:
			if !s.source.Mode.FindsRows() {
				// Its place in the run would shift if a message before it were gone when the run is read again.
				e.Key = model.Key(s.start.UID, strconv.Itoa(seq), strconv.Itoa(i))
			}
			batch.Records = append(batch.Records, s.record(&e, e.Item))
		}
	}
	batch.Tally = s.report.read.Tally.Clone()
	return batch
}

// Outcome ends the run with what has been added.
func (in *ExternalReader) Outcome(finished time.Time) *model.Outcome {
	read := in.items.report.read
	read.Hint = "the batch has no records; if it may be empty, set `expect: {min_items: 0}`"
	if read.Ending, read.FirstPage = model.Whole, read.Tally.Items; in.loose {
		read.Ending, read.FirstPage = model.Stopped, 0
	}
	return &model.Outcome{Reads: []model.Read{read}, Batches: read.Pages, Attempts: 1, Finished: finished}
}

// Archive gives a copy the items that add has the ExternalReader take. It returns why they are not archived, or add's error.
func (in *ExternalReader) Archive(ctx context.Context, to Copy, add func() error) (*model.Problem, error) {
	s := in.items
	s.copy = to
	if err := add(); err != nil {
		to.Discard()
		return nil, err
	}
	r := run{Collector: s.Collector, job: s.job, start: s.start, outcome: *in.Outcome(time.Time{})}
	return r.closeCopy(ctx), nil
}
