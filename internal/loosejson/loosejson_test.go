package loosejson

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestRead(t *testing.T) {
	filler := ""
	for _, key := range "abcdefghijklmnopqrstuvwxyz" {
		filler += `"` + string(key) + `":0,`
	}
	for text, want := range map[string]string{
		`[NaN,Infinity,-Infinity,-1,"NaN"]`:          `[null,null,null,-1,"NaN"]`,
		`{"a":{"b":1,"b":NaN},"c":"\\","a":2,"a":3}`: `{"c":"\\","a":3}`,
		`[{"a":1},{"a":{"a":"\"a\":"}}]`:             `[{"a":1},{"a":{"a":"\"a\":"}}]`,
		`{"id":1,` + filler + `"id":2}`:              `{` + filler + `"id":2}`,
	} {
		if got, err := Read(text); err != nil || got.Raw != want {
			t.Errorf("Read(%s) = %s, %v, want %s", text, got.Raw, err, want)
		}
	}
	for text, want := range map[string]error{`[1,2`: ErrCut, `{"a":"b`: ErrCut, strings.Repeat("[", MaxDepth+1): ErrTooDeep} {
		if _, err := Read(text); !errors.Is(err, want) {
			t.Errorf("Read(%.20s): got %v, want %v", text, err, want)
		}
	}
}

func TestLiterals(t *testing.T) {
	for script, want := range map[string][]string{
		`{"a":"a "good" job","b":"C:\dir",,}`:     {`{"a":"a \"good\" job","b":"C:\\dir"}`},
		"//<![CDATA[\n{\"a\":1},{\"a\":2}\n//]]>": {`{"a":1}`, `{"a":2}`},
		`/*<![CDATA[*/ [1] /*]]>*/`:               {`[1]`},
		`x = {a: "b" + "c"}; y = {a: 1, a: 2}`:    {"error", `{"a":2}`},
	} {
		var got []string
		for data, err := range Literals(script) {
			if err != nil {
				data.Raw = "error"
			}
			got = append(got, data.Raw)
		}
		if !slices.Equal(got, want) {
			t.Errorf("Literals(%s) = %q, want %q", script, got, want)
		}
	}
}

func randomJSON(random *rand.Rand, depth int) any {
	words := []string{"", "a", `"'\`, "줄\n바꿈", "</script>", "😀\u2028", "/* no */"}
	switch random.IntN(4 + min(depth, 2)) {
	case 0:
		return words[random.IntN(len(words))]
	case 1:
		return float64(random.IntN(2000)-1000) / 8
	case 2:
		return random.IntN(2) == 0
	case 3:
		return nil
	case 4:
		return []any{randomJSON(random, depth-1), randomJSON(random, depth-1)}
	default:
		return map[string]any{words[random.IntN(len(words))]: randomJSON(random, depth-1), "k": randomJSON(random, depth-1)}
	}
}

func TestAnAssignedLiteralReadsAsItsJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		want := []any{randomJSON(random, 5)}
		written, _ := json.MarshalIndent(want, "", " ")
		var got []any
		for data, err := range Literals("window.data = " + string(written) + ";") {
			if err != nil || json.Unmarshal([]byte(data.Raw), &got) != nil {
				t.Fatalf("%s: got %s, %v", written, data.Raw, err)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%s: got %v", written, got)
		}
	}
}

func FuzzLiterals(f *testing.F) {
	f.Add(`x = {a: [1, .5, 0x1f, -1e3, 'b\u{1F600}', !0, void 0, new Date(1)], /* c */ "d": JSON.parse('[1]'),}`)
	f.Add("f(`a`, [\"\\ud83d\\ude00\"]) || {}")
	f.Fuzz(func(t *testing.T, script string) {
		for data, err := range Literals(strings.ToValidUTF8(script, "")) {
			if err == nil && !json.Valid([]byte(data.Raw)) {
				t.Fatalf("gave %q, which is not JSON", data.Raw)
			}
		}
	})
}

// Sound JSON reads as the standard library reads it, by either way in.
func FuzzSoundJSON(f *testing.F) {
	f.Add(`{"a":[1,true,null,"\ud83d\ude00\n\/"],"":{},"a":"// y"}`)
	f.Add(`["\ud83d",-1.5e3,{"b":{"c":1,"c":2}}]`)
	f.Fuzz(func(t *testing.T, text string) {
		var want any
		sound := json.Unmarshal([]byte(text), &want) == nil && len(text) < MaxDepth
		for _, read := range []func(string) (gjson.Result, error){Read, First} {
			var got any
			if data, err := read(text); sound && (err != nil || json.Unmarshal([]byte(data.Raw), &got) != nil || !reflect.DeepEqual(got, want)) {
				t.Fatalf("got %s, %v", data.Raw, err)
			}
		}
	})
}
