package dom

import (
	"strings"
	"testing"

	"golang.org/x/net/html/charset"

	"sujip/internal/model"
)

func encoded(t *testing.T, name, text string) []byte {
	t.Helper()
	encoding, _ := charset.Lookup(name)
	body, err := encoding.NewEncoder().Bytes([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return body
}

const korean = "<p>똠방각하, 오늘의 시세"

func TestDeclaredCharsets(t *testing.T) {
	padding := "<style>" + strings.Repeat("a{color:red}", 200) + "</style>"
	for name, c := range map[string]struct{ text, writtenIn, contentType, encoding string }{
		"header":              {korean, "euc-kr", "text/html; charset=EUC-KR", ""},
		"malformed header":    {korean, "euc-kr", `text/html;; Charset="ks_c_5601-1987", text/html`, ""},
		"an alias":            {korean, "euc-kr", "text/html; charset=MS949", ""},
		"unknown in header":   {"<meta charset=euc-kr>" + korean, "euc-kr", "text/html; charset=none", ""},
		"header before meta":  {"<meta charset=euc-kr>" + korean, "utf-8", "text/html; charset=utf-8", ""},
		"http-equiv":          {`<META CONTENT="text/html; charset=euc-kr" HTTP-EQUIV=Content-Type>` + korean, "euc-kr", "text/html", ""},
		"late meta":           {padding + "<meta charset=euc-kr>" + korean, "euc-kr", "", ""},
		"meta in a comment":   {"<!-- <meta charset=euc-kr> -->" + korean, "utf-8", "", ""},
		"meta in JSON":        {`{"html":"<meta charset=euc-kr>` + korean + `"}`, "utf-8", "application/json", ""},
		"meta says UTF-16":    {"<meta charset=utf-16>" + korean, "utf-8", "", ""},
		"XML declaration":     {"<?xml version='1.0' encoding='Shift_JIS'?><a>価格表</a>", "shift_jis", "text/xml", ""},
		"undeclared and late": {padding + korean, "utf-8", "text/html", ""},
		"Latin-1":             {"<p>Größe: 5 €, “très” naïve", "windows-1252", "text/html; charset=iso-8859-1", ""},
		"the config":          {korean, "euc-kr", "text/html; charset=utf-8", "cp949"},
	} {
		got, err := Decode(encoded(t, c.writtenIn, c.text), c.contentType, c.encoding)
		if err != nil || string(got) != c.text {
			t.Errorf("%s: got %.60q, %v", name, got, err)
		}
	}
}

func TestAByteOrderMarkOutranksAllElse(t *testing.T) {
	for _, name := range []string{"utf-8", "utf-16le", "utf-16be"} {
		if got, err := Decode(encoded(t, name, "\ufeff"+korean), "text/html; charset=euc-kr", "big5"); err != nil || string(got) != korean {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestAStrayByteIsNoFault(t *testing.T) {
	for _, c := range []struct{ text, name, stray string }{
		{korean, "utf-8", "\xec\x8b"}, // a title cut inside a character
		{korean, "euc-kr", "\xbd"},
		{"<p>plain", "utf-8", "\xa9"},
	} {
		got, err := Decode(append(encoded(t, c.name, c.text), c.stray+" end"...), "text/html; charset="+c.name, "")
		if err != nil || string(got) != c.text+"\ufffd end" {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}

func TestARenderedPageIsUTF8WhateverItDeclares(t *testing.T) {
	const text = "<meta charset=euc-kr>" + korean
	if got, err := Body(&model.Page{Body: []byte(text), Rendered: true}, "euc-kr"); err != nil || string(got) != text {
		t.Errorf("got %q, %v", got, err)
	}
}
