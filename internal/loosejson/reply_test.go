package loosejson

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

var replies = map[string]string{
	`/**/ jQuery1_2({"a":[1]});`:                       `{"a":[1]}`,
	`typeof f === 'function' && f([{a:'x)'}]) // done`: `[{"a":"x)"}]`,
	`try{f({"a":1});}catch(e){}`:                       `{"a":1}`,
	`f({"a":[1,2`:                                      "",
	`f({"a":1}`:                                        "",
	`f({"a":1});f({"a":2})`:                            "",

	`window.__NUXT__=(function(a,b){return {x:[a,b,"a"],a:void 0}}(!1,"é"));`:                                        `{"x":[false,"é","a"],"a":null}`,
	`__NUXT_JSONP__("/p", (function(a,b,c){a.n=c;a["m"]=b;b[0]=a;b[1]=c;return {shop:a}})({},Array(2),new Date(5)))`: `{"shop":{"n":5,"m":[null,5]}}`,
	`window.__NUXT__=(function(a){return {x:fetch(a)}}(1))`:                                                          "",
	`window.__NUXT__=(function(a,b){return {x:b}}(1,`:                                                                "",

	`[["ShallowReactive",1],{"data":2,"u":-1},[3,4,5,7,1],["Date","2025-09-03"],["Set",6],["EmptyRef",8],"x",["null","k",6],"0"]`: `{"data":["2025-09-03",["x"],0,{"k":"x"},null],"u":null}`,
	`[{"data":1,"prerenderedAt":2},{"n":2},7]`: `{"data":{"n":7},"prerenderedAt":7}`,
	`[{"data":1,"state":2},{"data":2}]`:        `[{"data":1,"state":2},{"data":2}]`,
	`[["Reactive",1],{"data":9}]`:              "",
}

func TestReply(t *testing.T) {
	for text, want := range replies {
		if data, err := Reply(text); (err != nil) != (want == "") || err == nil && data.Raw != want {
			t.Errorf("%s: got %s, %v; want %s", text, data.Raw, err, want)
		}
	}
}

func TestReferencesCannotFillMemory(t *testing.T) {
	payload, names, statements := `[["Reactive",1]`, "v0", ""
	for i := 1; i < 60; i++ {
		payload += fmt.Sprintf(",[%d,%[1]d]", i+1)
		names, statements = names+fmt.Sprint(",v", i), statements+fmt.Sprintf("v%d.a=v%d;v%[1]d.b=v%[2]d;", i-1, i)
	}
	for _, text := range []string{payload + `,"x"]`, "__NUXT__=(function(" + names + "){" + statements + "return v0}(" + strings.Repeat("{},", 59) + "{}))"} {
		if _, err := Reply(text); !errors.Is(err, ErrExpands) {
			t.Errorf("%.30s: got %v", text, err)
		}
	}
}

func FuzzReply(f *testing.F) {
	for text := range replies {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if data, err := Reply(text); err == nil && !gjson.Valid(data.Raw) {
			t.Errorf("%q gives %q, which is not JSON", text, data.Raw)
		}
	})
}
