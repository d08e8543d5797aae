package filename

import (
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

const cp949 = "\xb0\xf8\xb0\xed\xb9\xae" // 공고문

var dispositions = []struct{ header, want string }{
	{`attachment; filename="a.pdf"`, "a.pdf"},
	{`attachment;FileName = a b (1).pdf;`, "a b (1).pdf"},
	{`filename=a.pdf`, "a.pdf"},
	{`inline; filename='a.pdf'; size=3`, "a.pdf"},
	{`attachment; filename="a; b=c.pdf"; size=3`, "a; b=c.pdf"},
	{`attachment; filename=a;b.pdf`, "a;b.pdf"},
	{`attachment; filename="the "best" one.pdf"`, "the _best_ one.pdf"},
	{`attachment; filename="open.pdf`, "open.pdf"},
	{`attachment; filename="C++ 100%.pdf"`, "C++ 100%.pdf"},
	{`attachment; filename="??.hwp"; filename*=UTF-8''%EA%B3%B5%EA%B3%A0+1.hwp`, "공고+1.hwp"},
	{`attachment; filename*="utf-8'ko'%EA%B3%B5%EA%B3%A0.hwp";`, "공고.hwp"},
	{`attachment; filename*=euc-kr''%B0%F8%B0%ED.hwp`, "공고.hwp"},
	{`attachment; filename*=iso-8859-1''%A3%20rates.txt`, "£ rates.txt"},
	{`attachment; filename*0*=UTF-8''%EA%B3%B5; filename*1=".hwp"`, "공.hwp"},
	{`attachment; filename=%EA%B3%B5%EA%B3%A0+%281%29.hwp`, "공고 (1).hwp"},
	{`attachment; filename="%EA%B3%B5%EA%B3%A0%20C++.hwp"`, "공고 C++.hwp"},
	{`attachment; filename=%B0%F8%B0%ED%B9%AE.hwp`, "공고문.hwp"},
	{`attachment; filename="[붙임1] 공고문.hwp"`, "[붙임1] 공고문.hwp"},
	{`attachment; filename="` + cp949 + "\x8c\x63.hwp\"", "공고문똠.hwp"},
	{`attachment; filename="°ø°í¹®.hwp"`, "공고문.hwp"},
	{"attachment; filename=\"ê³µê³\u00a0.hwp\"", "공고.hwp"},
	{`attachment; filename="=?UTF-8?B?6rO16rOg66y4Lmh3cA==?="`, "공고문.hwp"},
	{`attachment; filename="=?ks_c_5601-1987?B?sPiw7bmuLmh3cA==?="`, "공고문.hwp"},
	{"attachment; filename=\"\u1100\u1169\u11bc.hwp\"", "공.hwp"},
	{"attachment; filename=\"r\xe9sum\xe9 \xc4rger.doc\"", "résumé Ärger.doc"},
	{`attachment; filename="Größe ÀÉ.doc"`, "Größe ÀÉ.doc"},
	{`attachment; filename="C:\upload\2025\a.hwp"`, "a.hwp"},
	{`attachment; filename*=UTF-8''..%2F..%2F.bashrc`, "bashrc"},
	{`attachment; filename*=UTF-8''a%00%0A%E2%80%AEb.exe`, "a b.exe"},
	{`attachment; filename="NUL.txt. "`, "_NUL.txt"},
	{`attachment; filename="` + strings.Repeat("가", 100) + `.hwpx"`, strings.Repeat("가", 65) + ".hwpx"},
	{`attachment; filename=".."`, "url.bin"},
	{`attachment`, "url.bin"},
}

func nameOf(disposition, contentType, address, charset string) string {
	parsed, _ := url.Parse(address)
	return Safe(Of(http.Header{"Content-Disposition": {disposition}, "Content-Type": {contentType}}, parsed, charset))
}

func TestNamesAsServersWriteThem(t *testing.T) {
	for _, c := range dispositions {
		if got := nameOf(c.header, "application/octet-stream; charset=ISO-8859-1", "/url.bin", ""); got != c.want {
			t.Errorf("%q: got %q, want %q", c.header, got, c.want)
		}
	}
	if got := nameOf("attachment; filename=\x95\x5c\x8e\x86.pdf", "", "/", "shift_jis"); got != "表紙.pdf" {
		t.Errorf("under `encoding`: got %q", got)
	}
}

func TestNamesFromURLs(t *testing.T) {
	for _, c := range []struct{ address, contentType, want string }{
		{"/files/%EA%B3%B5%EA%B3%A0.pdf?v=2", "", "공고.pdf"},
		{"/files/%B0%F8%B0%ED.pdf", "", "공고.pdf"},
		{"/down.jsp?saved=123.hwp&name=%EA%B3%B5%EA%B3%A0+1.hwp&v=1.0", "", "공고 1.hwp"},
		{"/FileDown.do?id=7", "application/pdf", "FileDown.pdf"},
		{"/", "image/png", "file.png"},
		{"", "", "file"},
	} {
		if got := nameOf("", c.contentType, c.address, ""); got != c.want {
			t.Errorf("%q: got %q, want %q", c.address, got, c.want)
		}
	}
}

func FuzzNoNameLeavesItsFolder(f *testing.F) {
	for _, c := range dispositions {
		f.Add(c.header)
	}
	f.Fuzz(func(t *testing.T, header string) {
		name := nameOf(header, "", "/", "")
		if !filepath.IsLocal(name) || strings.ContainsAny(name, "/\\:\x00\n") || name[0] == '.' || len(name) > longest || !utf8.ValidString(name) {
			t.Errorf("%q gives %q", header, name)
		}
	})
}
