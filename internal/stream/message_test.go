package stream

import (
	"encoding/json"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"sujip/internal/model"
)

func TestABatchSurvivesItsMessage(t *testing.T) {
	texts := map[model.Type]*rapid.Generator[string]{
		model.Text:   rapid.String(),
		model.Int:    rapid.StringMatching(`-?[1-9][0-9]{0,18}`),
		model.Number: rapid.StringMatching(`[1-9][0-9]{0,30}\.[0-9]{0,9}[1-9]`),
		model.Bool:   rapid.SampledFrom([]string{"true", "false"}),
		model.List:   rapid.SampledFrom([]string{`[]`, `["a\"b", "똠"]`, `[1.50,2]`}),
	}
	var columns []model.Column
	for _, of := range []model.Type{model.Text, model.Int, model.Number, model.Bool, model.List} {
		columns = append(columns, model.Column{Name: "a." + string(of), Type: of})
	}
	record := rapid.Custom(func(t *rapid.T) model.Record {
		item := model.Item{}
		for _, column := range columns {
			switch state := model.State(rapid.IntRange(0, 3).Draw(t, "state")); state {
			case model.Null:
			case model.Set:
				item[column.Name] = model.Value{State: state, Text: texts[column.Type].Draw(t, "text"), Relative: rapid.Bool().Draw(t, "relative")}
			default:
				item[column.Name] = model.Value{State: state}
			}
		}
		return model.Record{Key: model.Key("k"), Alt: rapid.SampledFrom([]string{"", "alt"}).Draw(t, "alt"), Item: item}
	})
	rapid.Check(t, func(t *rapid.T) {
		sent := model.Batch{Seq: 7, Target: 1, Records: rapid.SliceOfN(record, 1, 5).Draw(t, "records"), Tally: model.Tally{Items: 9}}
		records, rest := encodeBatch(columns, sent)
		data, err := json.Marshal(rest)
		if err != nil {
			t.Fatal(err)
		}
		got, err := DecodeBatch(Fields{FieldRecords: string(records), fieldData: string(data)}, 2)
		if err != nil || !reflect.DeepEqual(got, sent) {
			t.Fatalf("sent %+v, got %+v, %v", sent, got, err)
		}
	})
}
