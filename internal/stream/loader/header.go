package loader

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/stream"
)

// seqBits leaves 43 bits of a batch's number for the milliseconds, which lasts until the year 2248.
const seqBits = 20

// seqOf numbers another program's message within its run. Every loader finds the same number, whatever
// has become of the messages before it.
func seqOf(id stream.ID) (seq int, fits bool) {
	return int(id.Millis<<seqBits | id.N), id.Millis < 1<<(63-seqBits) && id.N < 1<<seqBits
}

// header is what a loader keeps in memory of a pending message. The message itself stays in Redis.
type header struct {
	stream string
	id     stream.ID
	kind   stream.Kind
	source string
	uid    string // of its run; "" for records with no batch_id
	rows   int    // the records that it holds, or its row_count
	bytes  int
	round  int // the scan in which this loader first saw it

	// digest is the same for another program's message that is sent again.
	digest string
	// mayRepeat says that a second message with this digest may be meant as more rows, and not as a retry.
	mayRepeat bool
}

// compare puts messages in the order in which they were sent. Each stream numbers the messages of a
// millisecond by itself, so within one, records come first: a run's end is sent after them.
func (h *header) compare(other *header) int {
	switch {
	case h.id.Millis != other.id.Millis || h.stream == other.stream:
		return h.id.Compare(other.id)
	case h.stream == stream.Records:
		return -1
	default:
		return 1
	}
}

// runUID names a batch's run in the database.
func runUID(source, batch string) string {
	return model.StreamedPrefix + model.Key(source, batch)[:40]
}

// describe makes a message's header. With an error, it says as much as could be told.
func describe(cfg *config.Config, m stream.Message) (*header, error) {
	message := m.Fields
	h := &header{stream: m.Stream, id: m.ID, kind: stream.Kind(message[stream.FieldKind]), source: message[stream.FieldSource]}
	for name, value := range message {
		h.bytes += len(name) + len(value)
	}
	// Should the message turn out to be unreadable, this is the most that its run has lost.
	h.rows = 1
	if _, many := message[stream.FieldRecords]; many {
		h.rows = stream.MaxRecords
		if count, err := strconv.Atoi(message[stream.FieldCount]); err == nil && count >= 0 {
			h.rows = min(count, 1<<30)
		}
	}
	switch {
	case h.source == "":
		return h, errors.New("it has no `source`: name the source that it belongs to")
	case h.kind == "":
		return h, h.describeExternal(cfg, message)
	case message[stream.FieldBatch] == "":
		return h, errors.New("it has no `batch_id`")
	}
	h.uid = runUID(h.source, message[stream.FieldBatch])
	onRecords := h.kind == stream.KindAnnounce || h.kind == stream.KindStart || h.kind == stream.KindBatch
	if onRecords && h.stream == stream.Records || h.kind == stream.KindEnd && h.stream == stream.Completed {
		return h, checkSchema(message)
	}
	return h, fmt.Errorf("`sujip_kind` cannot be %q here: if a newer sujip sent it, upgrade the loader", model.Excerpt(string(h.kind)))
}

func checkSchema(message stream.Fields) error {
	_, many := message[stream.FieldRecords] // a flat record may have a field of that name
	if schema, given := message[stream.FieldSchema]; many && given && schema != stream.SchemaVersion {
		return fmt.Errorf("`schema` is %q, and this loader reads only %s", model.Excerpt(schema), stream.SchemaVersion)
	}
	return nil
}

func (h *header) describeExternal(cfg *config.Config, message stream.Fields) error {
	source := stream.SourceNamed(cfg, h.source)
	switch {
	case source == nil:
		return fmt.Errorf("the config has no source %q: add one with `external: true`", model.Excerpt(h.source))
	case !source.External:
		return fmt.Errorf("source %s is collected by sujip: another program may publish only to one with `external: true`", source.Name)
	}
	h.source = source.Name
	if batch := message[stream.FieldBatch]; batch != "" {
		h.uid = runUID(source.Name, batch)
	}
	if h.stream == stream.Completed {
		var err error
		h.kind = stream.KindCompleted
		if h.rows, err = strconv.Atoi(strings.TrimSpace(message[stream.FieldRowCount])); err != nil || h.rows < 0 || h.uid == "" {
			return errors.New("it needs a `batch_id`, and in `row_count` the number of that batch's records")
		}
		return nil
	}

	h.kind = stream.KindRecords
	if _, fits := seqOf(h.id); !fits {
		return errors.New("its id is not a time: let Redis choose it, with *")
	}
	if limit := int(cfg.Network.MaxBody); h.bytes > limit {
		return fmt.Errorf("it has over %d bytes: send fewer records a message, or raise `network.max_body`", limit)
	}
	if h.uid == "" && source.Mode == model.Snapshot {
		return errors.New("it has no `batch_id`, and a snapshot needs one to tell which records are all of it")
	}
	objects, err := externalRecords(message)
	if err != nil {
		return err
	}
	h.rows = len(objects)
	switch _, many := message[stream.FieldRecords]; {
	case h.uid == "":
		h.digest = model.Key(append(objects, h.source, h.id.String())...)
	case many && message[stream.FieldSeq] != "":
		h.digest = model.Key(append(objects, h.uid, message[stream.FieldSeq])...)
	default:
		h.digest, h.mayRepeat = model.Key(append(objects, h.uid, "")...), !many || len(source.Key) == 0
	}
	return nil
}

// externalRecords returns the JSON of each record in another program's message.
func externalRecords(message stream.Fields) ([]string, error) {
	for _, name := range slices.Sorted(maps.Keys(message)) {
		if !utf8.ValidString(name) || !utf8.ValidString(message[name]) {
			return nil, fmt.Errorf("field %q is not UTF-8: encode it as that", model.Excerpt(name))
		}
	}
	if _, many := message[stream.FieldRecords]; !many {
		object, err := json.Marshal(message)
		return []string{string(object)}, err
	}
	if err := checkSchema(message); err != nil {
		return nil, err
	}
	return stream.SplitRecords(message)
}
