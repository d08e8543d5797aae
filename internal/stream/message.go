package stream

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sujip/internal/config"
	"sujip/internal/model"
)

// The streams. Other programs rely on these names, and on those of their groups.
const (
	Records     = "crawl:records"
	Completed   = "crawl:completed"
	Tasks       = "crawl:tasks"
	DeadLetters = "crawl:dlq"
)

var groups = map[string]string{Records: "db-loaders", Completed: "db-sentinels", Tasks: tasksGroup}

// The fields of a message. Those of sujip's own begin with sujip_.
const (
	FieldSource   = "source"
	FieldBatch    = "batch_id"
	FieldSchema   = "schema"
	FieldCount    = "count"
	FieldRecords  = "records"
	FieldSeq      = "seq"
	FieldRowCount = "row_count"
	FieldKind     = "sujip_kind"
	fieldData     = "sujip_data"

	SchemaVersion = "v1"
	MaxRecords    = 200
)

// Kind is what a message is. A crawler sends its four in this order.
type Kind string

const (
	KindAnnounce Kind = "announce" // a Start as far as the config tells it
	KindStart    Kind = "start"    // the Start, once collecting begins
	KindBatch    Kind = "batch"    // records, and the rest of their Batch
	KindEnd      Kind = "end"      // the Outcome, on crawl:completed

	// Another program's messages have no sujip_kind.
	KindRecords   Kind = "records"
	KindCompleted Kind = "completed"
)

// Fields is a message's names and values.
type Fields map[string]string

// Message is an entry of a stream.
type Message struct {
	Stream string
	ID     ID
	Fields Fields
}

// ID is a message's id: when Redis took it, and its number in that millisecond.
type ID struct{ Millis, N uint64 }

func parseID(text string) (id ID) {
	ms, n, _ := strings.Cut(text, "-")
	id.Millis, _ = strconv.ParseUint(ms, 10, 64) // Redis gives no other form
	id.N, _ = strconv.ParseUint(n, 10, 64)
	return id
}

func (id ID) String() string {
	return strconv.FormatUint(id.Millis, 10) + "-" + strconv.FormatUint(id.N, 10)
}

// Compare orders the ids of one stream.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Millis, other.Millis), cmp.Compare(id.N, other.N))
}

// Time returns when Redis took the message.
func (id ID) Time() time.Time { return time.UnixMilli(int64(id.Millis)) }

// SourceNamed returns the source that a message's `source` means, or nil.
func SourceNamed(cfg *config.Config, name string) *config.Source {
	name = strings.ReplaceAll(strings.TrimSpace(name), " ", "-")
	for _, source := range cfg.Sources {
		if strings.EqualFold(source.Name, name) {
			return source
		}
	}
	return nil
}

// encodeBatch splits a batch into `records`, which any reader can use as they are, and the rest. In the
// rest, an item has only the values that `records` cannot show: invalid, unread or relative ones.
func encodeBatch(columns []model.Column, batch model.Batch) (records []byte, data model.Batch) {
	data = batch
	data.Records = make([]model.Record, len(batch.Records))
	records = append(records, '[')
	for i, record := range batch.Records {
		if i > 0 {
			records = append(records, ',')
		}
		records = record.Item.AppendJSON(records, columns)
		var odd model.Item
		for name, v := range record.Item {
			if v != (model.Value{}) && v != model.Of(v.Text) {
				if odd == nil {
					odd = model.Item{}
				}
				odd[name] = v
			}
		}
		record.Item = odd
		data.Records[i] = record
	}
	return append(records, ']'), data
}

// DecodeBatch puts together what encodeBatch has split, for a run with so many start URLs.
func DecodeBatch(message Fields, targets int) (model.Batch, error) {
	var data model.Batch
	if err := DecodeData(message, &data); err != nil {
		return data, err
	}
	objects, err := SplitRecords(message)
	switch {
	case err != nil:
		return data, err
	case len(objects) != len(data.Records) || data.Seq < 0 || data.Target < 0 || data.Target >= targets:
		return data, errors.New("`sujip_data` does not fit its `records` or its run")
	}
	for i, object := range objects {
		item := data.Records[i].Item
		if item == nil {
			item = model.Item{}
		}
		for name, v := range gjson.Parse(object).ForEach {
			switch _, odd := item[name.Str]; {
			case odd || v.Type == gjson.Null:
			case v.Type == gjson.String:
				item[name.Str] = model.Of(v.Str)
			default:
				item[name.Str] = model.Of(v.Raw)
			}
		}
		data.Records[i].Item = item
	}
	return data, nil
}

// DecodeData reads the part of a message that is for sujip alone.
func DecodeData[T any](message Fields, to *T) error {
	if err := json.Unmarshal([]byte(message[fieldData]), to); err != nil {
		return fmt.Errorf("`sujip_data` cannot be read (%w): leave the sujip_ fields to `sujip crawl`", err)
	}
	return nil
}

// SplitRecords returns the text of each object in `records`.
func SplitRecords(message Fields) ([]string, error) {
	text := message[FieldRecords]
	if !json.Valid([]byte(text)) {
		return nil, fmt.Errorf("`records` is not JSON (%w): send an array of objects, with null for NaN",
			json.Unmarshal([]byte(text), new(json.RawMessage)))
	}
	array := gjson.Parse(text)
	if !array.IsArray() {
		return nil, errors.New("`records` is not an array: send [{...}, {...}]")
	}
	var objects []string
	for _, element := range array.ForEach {
		if !element.IsObject() {
			return nil, fmt.Errorf("record %d is not an object: send [{...}, {...}]", len(objects)+1)
		}
		if objects = append(objects, element.Raw); len(objects) > MaxRecords {
			return nil, fmt.Errorf("`records` has over %d objects: split them over several messages", MaxRecords)
		}
	}
	if count, given := message[FieldCount]; given && count != strconv.Itoa(len(objects)) {
		return nil, fmt.Errorf("`count` is %q, and `records` has %d objects", model.Excerpt(count), len(objects))
	}
	return objects, nil
}
