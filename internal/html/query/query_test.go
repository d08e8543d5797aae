package query

import (
	"slices"
	"testing"
)

func TestOnlyTheQueryIsInThePagesCharset(t *testing.T) {
	for _, c := range []struct{ label, link, want string }{
		{"euc-kr", "/공지?q=공지&똠=1#공지", "/공지?q=%B0%F8%C1%F6&%8Cc=1#공지"},
		{"euc-kr", "/?q=%EA%B3%B5", "/?q=%EA%B3%B5"},
		{"euc-kr", "/?q=é", "/?q=%26%23233%3B"},
		{"latin1", "/?q=é", "/?q=%E9"},
		{"utf-16le", "/?q=é", "/?q=é"},
	} {
		if got := CharsetOf(c.label).Link(c.link); got != c.want {
			t.Errorf("%s in %s: got %s, want %s", c.link, c.label, got, c.want)
		}
	}
}

func TestAStoredLinkIsFoundInItsPagesCharset(t *testing.T) {
	for _, stored := range []string{"http://a.example/?q=공지", "http://a.example/?q=%EA%B3%B5%EC%A7%80"} {
		if !slices.Contains(Spellings(stored), "http://a.example/?q=%B0%F8%C1%F6") {
			t.Errorf("%s has no spelling in EUC-KR", stored)
		}
	}
	if others := Spellings("http://a.example/%EA%B3%B5?q=1"); others != nil {
		t.Errorf("a path has other spellings: %v", others)
	}
}
