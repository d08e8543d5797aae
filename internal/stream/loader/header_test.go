package loader

import (
	"encoding/json"
	"testing"

	"sujip/internal/config"
	"sujip/internal/stream"
)

func FuzzMessage(f *testing.F) {
	f.Add("", "b", "1", `[{"a":1}]`, "")
	f.Add("batch", "b", "1", `[{"a":"x"}]`, `{"seq":0,"target":0,"records":[{"key":"k"}]}`)
	f.Add("", "", "x", `[{broken`, "null")
	cfg, err := config.Parse("sujip.yaml", []byte("sources: [{name: news, external: true, fields: {url: url}}]"))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, kind, batch, count, records, data string) {
		message := stream.Fields{stream.FieldSource: "news", stream.FieldKind: kind, stream.FieldBatch: batch, stream.FieldCount: count, stream.FieldRecords: records, "sujip_data": data}
		if e, err := describe(cfg, stream.Message{Stream: stream.Records, ID: stream.ID{Millis: 1}, Fields: message}); err == nil && e.kind == stream.KindRecords {
			var objects []map[string]json.RawMessage
			if err := json.Unmarshal([]byte(records), &objects); err != nil || len(objects) != e.rows {
				t.Errorf("taken as %d records, but holds %d: %v", e.rows, len(objects), err)
			}
		}
		if got, err := stream.DecodeBatch(message, 1); err == nil && (got.Target != 0 || len(got.Records) > stream.MaxRecords) {
			t.Errorf("taken as %+v", got)
		}
	})
}
