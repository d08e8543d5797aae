package access

import (
	"net/url"
	"strings"
	"testing"

	"sujip/internal/config"
	"sujip/internal/model"
)

func testSession() *Session {
	login := &config.Login{URL: "https://club.example/login", Form: map[string]config.Secret{"id": "me", "pw": "secret"}}
	return New(nil, Options{Config: &config.Config{}, Source: &config.Source{Login: login}})
}

func TestWhatAReplySaysOfAPassword(t *testing.T) {
	const form = `<form method=post><input name=id><input type=password name=pw></form>`
	posts := "<p>" + strings.Repeat("비밀번호가 틀렸다고 나옵니다. My password is invalid. ", 20)
	for body, want := range map[string]answer{
		form: refused,
		`<p>Incorrect username or password.` + form + `<a href="/logout" class="members">Log out</a>`: refused,
		`<script>alert('아이디 또는 비밀번호가 일치하지 않습니다.');history.go(-1)</script>`:                            refused,
		`{"result": "fail"}`:                           refused,
		`{"success": true, "error": null}`:             unclear,
		`<script>location.replace('/')</script>`:       unclear,
		`<script>alert('환영합니다');location='/'</script>`: unclear,
		posts: unclear,
		posts + `<a href="/bbs/logout.php"><img src="out.gif"></a>`:                                        accepted,
		`<h1>비밀번호 변경 안내</h1><form><input type=password name=new></form><button>로그아웃</button>`:              unclear,
		`<p>Welcome. <a href="/post/1">Why the site makes me log out every hour, and what to do</a>`:       unclear,
		`<p>Welcome</p><script>function check() { if (bad) alert("Your password is incorrect") }</script>`: unclear,
	} {
		page := &model.Page{URL: &url.URL{Scheme: "https", Host: "club.example", Path: "/"}, Body: []byte(body)}
		if got, why := testSession().readReply(page); got != want {
			t.Errorf("%.100s: got %d (%v), want %d", body, got, why, want)
		}
	}
}

func TestALogoutLinkThatGuestsGetTooShowsNothing(t *testing.T) {
	s := testSession()
	page := &model.Page{URL: &url.URL{Scheme: "https", Host: "club.example", Path: "/"}, Body: []byte(`<p>Welcome <a class="members" href="/logout">Log out</a>`)}
	s.seenAsGuest(s.parse(page))
	if got, _ := s.readReply(page); got != unclear {
		t.Errorf("got %d", got)
	}
}
