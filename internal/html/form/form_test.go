package form

import (
	"net/url"
	"strings"
	"testing"

	"sujip/internal/html/dom"
	"sujip/internal/model"
)

// pressed returns the request that the element with the id "go" makes, as one line.
func pressed(markup string) string {
	address, _ := url.Parse("https://site.example/a/list?old=1#top")
	doc, err := dom.Parse(&model.Page{URL: address, Body: []byte(markup)}, "")
	if err != nil {
		return ""
	}
	for n := range doc.Root.Descendants() {
		if dom.Attr(n, "id") != "go" {
			continue
		}
		if s := Press(doc, address, n); s != nil {
			return strings.TrimSpace(s.Method + " " + strings.TrimPrefix(s.URL, "https://site.example") + " " + string(s.Body))
		}
	}
	return ""
}

var forms = map[string]string{
	`<form><input name=q value="a b&c"><button id=go>Go</button></form>`:                                                             "GET /a/list?q=a+b%26c",
	`<form method=POST><input type=submit name=x value=1><input id=go type=submit name=y value=2></form>`:                            "POST /a/list?old=1 y=2",
	`<form method=post action=b><input type=checkbox name=a checked><input type=checkbox name=b><input id=go type=image name=i>`:     "POST /a/b a=on&i.x=0&i.y=0",
	`<form><select name=s><option disabled>0<option> one </select><select name=m multiple><option>1</select><button id=go>`:          "GET /a/list?s=one",
	`<form><fieldset disabled><input name=a></fieldset><textarea name=t>1` + "\n" + `2</textarea><button id=go formaction=/c>`:       "GET /c?t=1%0D%0A2",
	`<table><form action=/t><tr><td><input name=a value=1><button id=go></td></tr></form></table>`:                                   "GET /t?a=1",
	`<form id=f action=/f></form><input form=f name=a value=1><button id=go form=f>`:                                                 "GET /f?a=1",
	`<form accept-charset=euc-kr><input name=q value=공지><button id=go>`:                                                              "GET /a/list?q=%B0%F8%C1%F6",
	`<form method=post action=p><input type=hidden name=__VIEWSTATE value=v></form><a id=go href="javascript:__doPostBack('g','')">`: "POST /a/p __VIEWSTATE=v&__EVENTTARGET=g&__EVENTARGUMENT=",
	`<form action="javascript:send()"><button id=go>`:                                                                                "",
	`<form><button id=go type=button>`: "",
	`<form><button id=go disabled>`:    "",
}

func TestAFormIsSentAsABrowserSendsIt(t *testing.T) {
	for markup, want := range forms {
		if got := pressed(markup); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", markup, got, want)
		}
	}
}

func FuzzAFormLeadsOnlyToTheWeb(f *testing.F) {
	for markup := range forms {
		f.Add(markup)
	}
	f.Fuzz(func(t *testing.T, markup string) {
		if _, to, sent := strings.Cut(pressed(markup), " "); sent && !strings.HasPrefix(to, "http") && !strings.HasPrefix(to, "/") && !strings.Contains(markup, "site.example") {
			t.Errorf("it leads to %s", to)
		}
	})
}
