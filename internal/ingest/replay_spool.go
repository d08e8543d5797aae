package ingest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
)

// replayRecord is an item of a replay that waits for the verdict.
type replayRecord struct {
	stagedRecord
	// Addable lets one that has no row become one.
	Addable bool `json:"addable,omitempty"`
	// List and Detail are the starts of the runs that kept its pages, in Unix milliseconds.
	List   int64 `json:"list,omitempty"`
	Detail int64 `json:"detail,omitempty"`
}

type replayBatch struct {
	Records []replayRecord      `json:"records"`
	TooLong map[string][]string `json:"too_long,omitempty"`
}

// spool is a temporary file of batches. It takes the place of staging in the database, to which a preview must not write.
type spool struct {
	file    *os.File
	encoder *json.Encoder
}

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("hold the replay's changes in a temporary file: %w: set TMPDIR to a folder with free space", err)
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "sujip-replay-")
	if err != nil {
		return nil, spoolError(err)
	}
	_ = os.Remove(file.Name()) // so that a kill leaves nothing behind, where the system lets an open file go
	s := &spool{file: file, encoder: json.NewEncoder(file)}
	s.encoder.SetEscapeHTML(false)
	return s, nil
}

func (s *spool) add(batch *replayBatch) error { return spoolError(s.encoder.Encode(batch)) }

// each calls fn with every batch, and its size.
func (s *spool) each(fn func(batch *replayBatch, size int) error) error {
	lines := bufio.NewReaderSize(io.NewSectionReader(s.file, 0, math.MaxInt64), 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		var batch replayBatch
		if err == nil {
			err = json.Unmarshal(line, &batch)
		}
		if err != nil {
			return spoolError(err)
		}
		if err := fn(&batch, len(line)); err != nil {
			return err
		}
	}
}

func (s *spool) close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}
