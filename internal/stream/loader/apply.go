package loader

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sujip/internal/ingest"
	"sujip/internal/model"
	"sujip/internal/stream"
)

// A chunk of messages shares a transaction.
const (
	chunkRows  = 2000
	chunkBytes = 4 << 20
)

const (
	// tries is how often a database that is otherwise well must refuse something before that is its own fault.
	tries      = 5
	firstPause = 200 * time.Millisecond
)

// outageError is a failure that is nobody's fault, and is waited out.
type outageError struct{ error }

// refusal is the database's last word on what it was given.
type refusal struct{ error }

func refused(err error) bool { return errors.As(err, new(refusal)) }

// try runs a step against the database. Its error is a refusal, or else a reason to come back later.
func (l *sourceLoader) try(ctx context.Context, step func() error) error {
	for try, pause := 1, firstPause; ; try, pause = try+1, 2*pause {
		err := l.once(ctx, step)
		if !refused(err) {
			return err
		}
		if try == tries || l.refusedBefore && try == 2 {
			l.refusedBefore = true
			return err
		}
		if !l.refusedBefore && !stream.Sleep(ctx, pause) {
			return ctx.Err()
		}
	}
}

func (l *sourceLoader) once(ctx context.Context, step func() error) error {
	switch err := step(); {
	case err == nil || ctx.Err() != nil || errors.Is(err, ingest.ErrClosed) || model.AsFault(err, model.Database).Reason == model.AlreadyRunning:
		return err
	case l.db.Unavailable(ctx, err):
		return outageError{err}
	default:
		return refusal{err}
	}
}

// message is a header with its fields, for as long as those are needed.
type message struct {
	*header
	fields stream.Fields
}

// eachChunk fetches messages, a few at a time and in order.
func (l *loader) eachChunk(ctx context.Context, headers []*header, fn func([]message) error) error {
	for len(headers) > 0 {
		name, byID := headers[0].stream, map[stream.ID]*header{}
		var ids []stream.ID
		for rows, bytes := 0, 0; len(headers) > 0 && headers[0].stream == name && rows < chunkRows && bytes < chunkBytes; headers = headers[1:] {
			h := headers[0]
			byID[h.id], ids, rows, bytes = h, append(ids, h.id), rows+max(h.rows, 1), bytes+h.bytes
		}
		fetched, err := l.client.Fetch(ctx, name, ids)
		if err != nil {
			return stream.Explain(err)
		}
		chunk := make([]message, len(fetched))
		for i, m := range fetched {
			chunk[i] = message{byID[m.ID], m.Fields}
		}
		if err := fn(chunk); err != nil {
			return err
		}
	}
	return nil
}

// each is eachChunk, a message at a time.
func (l *loader) each(ctx context.Context, headers []*header, fn func(message) error) error {
	return l.eachChunk(ctx, headers, func(chunk []message) (err error) {
		for i := 0; i < len(chunk) && err == nil; i++ {
			err = fn(chunk[i])
		}
		return err
	})
}

func (l *loader) ack(ctx context.Context, headers []*header) error {
	ids := map[string][]string{}
	for _, h := range headers {
		ids[h.stream] = append(ids[h.stream], h.id.String())
	}
	if err := l.client.Ack(ctx, stream.Records, ids[stream.Records]); err != nil {
		return err
	}
	return l.client.Ack(ctx, stream.Completed, ids[stream.Completed])
}

func (l *loader) deadLetter(ctx context.Context, m message, why error) error {
	lost := 0
	if m.uid != "" && m.stream == stream.Records {
		lost = max(m.rows, 1)
	}
	moved, err := l.client.DeadLetter(ctx, stream.Message{Stream: m.stream, ID: m.id, Fields: m.fields}, l.Config.Hide(why.Error()), m.uid, lost)
	if moved {
		l.dead.Add(1)
	}
	return err
}

func (l *loader) deadLetterAll(ctx context.Context, headers []*header, why error) error {
	return l.each(ctx, headers, func(m message) error { return l.deadLetter(ctx, m, why) })
}

// errStop, from a decoder, leaves that message and the rest for later.
var errStop = errors.New("stop")

// stage decodes messages and stages their batches together. If that is refused it stages each alone.
// Those that cannot be decoded or are still refused go to crawl:dlq, and it returns how many were refused.
func (l *sourceLoader) stage(ctx context.Context, start *model.Start, chunk []message, decode func(message) (model.Batch, error)) (refusals int, err error) {
	var batches []model.Batch
	var from []message
	for _, m := range chunk {
		if batch, why := decode(m); why == nil {
			batches, from = append(batches, batch), append(from, m)
		} else if errors.Is(why, errStop) {
			break
		} else if err := l.deadLetter(ctx, m, why); err != nil {
			return 0, err
		}
	}
	if err := l.once(ctx, func() error { return l.ingest.Put(ctx, start, batches) }); !refused(err) {
		return 0, err
	}
	for i := range batches {
		err := l.try(ctx, func() error { return l.ingest.Put(ctx, start, batches[i:i+1]) })
		if refused(err) {
			refusals++
			err = l.deadLetter(ctx, from[i], fmt.Errorf("the database refused it every time: %w", err))
		}
		if err != nil {
			return refusals, err
		}
	}
	return refusals, nil
}

// begin opens a run, and reports whether it is open. One that is refused has been closed as failed.
func (l *sourceLoader) begin(ctx context.Context, run *pendingRun, start *model.Start) (bool, error) {
	err := l.try(ctx, func() error { return l.ingest.Begin(ctx, start) })
	if refused(err) {
		return false, l.fail(ctx, run, start, &model.Outcome{Attempts: 1, Finished: start.Started}, err)
	}
	return err == nil, err
}

// end closes a run by its outcome, or as failed if the database refuses that.
func (l *sourceLoader) end(ctx context.Context, run *pendingRun, start *model.Start, outcome *model.Outcome) error {
	switch err := l.close(ctx, run, func() (model.Run, error) { return l.ingest.End(ctx, start, outcome) }); {
	case !refused(err):
		return err
	case outcome.Fault != nil:
		return outageError{err} // not even its failure can be recorded
	default:
		return l.fail(ctx, run, start, outcome, err)
	}
}

// close runs the step that closes a run in the database, and then acknowledges its messages.
func (l *sourceLoader) close(ctx context.Context, run *pendingRun, step func() (model.Run, error)) error {
	var record model.Run
	if err := l.try(ctx, func() (err error) {
		record, err = step()
		return err
	}); err != nil {
		return err
	}
	l.Closed(record)
	return l.ack(ctx, run.headers)
}

// fail closes a run that cannot be stored. What it still has in Redis goes to crawl:dlq.
func (l *sourceLoader) fail(ctx context.Context, run *pendingRun, start *model.Start, outcome *model.Outcome, why error) error {
	if err := l.deadLetterAll(ctx, run.of(stream.KindBatch, stream.KindEnd, stream.KindRecords), fmt.Errorf("its run could not be stored: %w", why)); err != nil {
		return err
	}
	outcome.Fault = &model.Problem{Reason: model.Database, Message: l.Config.Hide(why.Error())}
	return l.end(ctx, run, start, outcome)
}

// abandon closes an open run as interrupted.
func (l *sourceLoader) abandon(ctx context.Context, run *pendingRun) error {
	why := l.close(ctx, run, func() (model.Run, error) { return l.ingest.Abandon(ctx, run.uid) })
	if !refused(why) {
		return why
	}
	start, err := l.db.OpenStart(ctx, run.uid)
	if err != nil {
		return outageError{err}
	}
	if start == nil { // another loader has closed it, which the next look will find
		return why
	}
	return l.fail(ctx, run, start, &model.Outcome{Attempts: 1, Finished: start.Started}, why)
}

// incomplete makes a read less than whole, so that it can destroy nothing.
func incomplete(read *model.Read, url, format string, args ...any) {
	problem := model.Problem{URL: url, Reason: model.Unreadable,
		Message: fmt.Sprintf(format, args...) + ": look in " + stream.DeadLetters + ", and check that nothing else trims " + stream.Records}
	if read.Ending = ""; read.Fault == nil {
		read.Fault = &problem
	} else {
		read.Problems = append([]model.Problem{problem}, read.Problems...)
	}
}
