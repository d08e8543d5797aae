package dom

import (
	"strings"
	"testing"

	"sujip/internal/model"
)

const (
	menu   = `<header><nav><a href=/>Home</a><a href=/news>News</a><a href=/login>Log in</a></nav></header>`
	footer = `<footer>© Example</footer><script src="/static/main.js"></script>`
)

func TestInterstitials(t *testing.T) {
	for want, pages := range map[model.Interstitial][]string{
		model.Shell: {
			`<div id="root"></div><script src="/assets/index-4f2a.js"></script>`,
			`<noscript>You need to enable JavaScript to run this app.</noscript><div id=x></div><script src=/a.js></script>`,
			`<app-root>Loading…</app-root><script src=/a.js></script>`,
			menu + `<div id="app"></div>` + footer,
			`<div id=__next><div class=spinner></div></div><script id=__NEXT_DATA__ type="application/json">{}</script><script src=/_next/a.js></script>`,
			`<p>자바스크립트를 활성화해 주세요.</p><script>boot()</script>`,
			// A forum's app: its login form is out of sight, and selectors do not reach into a noscript.
			`<title>Cannot log in</title><noscript><h1>Cannot log in</h1><p>A post.</p>Best viewed with JavaScript enabled</noscript><section id=main></section>` +
				`<form action=/login style="display: none;"><input name=username><input type=password></form><script src=/assets/vendor.js></script>`,
		},
		model.Login: {
			`<title>Sign in</title>` + menu + `<form><input name=id><input type=password></form>` + footer,
			`<form action=/session><label>Email <input type=email></label><input type=password><button>Go</button></form>`,
			menu + `<p>로그인 후 이용해 주세요.</p>` + footer,
			`<script>alert('로그인이 필요합니다.'); location.href='/member'</script>`,
			`<script>location.replace("/auth/login?next=/board")</script>`,
		},
		model.Challenge: {
			`<title>Just a moment...</title><div></div><script>window._cf_chl_opt={}</script>`,
			`<title>Access Denied</title><h1>Access Denied</h1>Reference #18.1`,
			`<h1>Please verify you are a human</h1>`,
			`<form><div class="g-recaptcha"></div></form>`,
			`<p>비정상적인 접근이 감지되었습니다.</p>`,
		},
		"": {
			``,
			`<ul class="list"></ul>`,
			menu + `<ul class="list"></ul>` + footer,
			menu + `<main></main>` + footer,
			`<div id=app><table><tbody></tbody></table></div>` + footer,
			`<div id=root><p>No results found.</p></div>` + footer,
			`<noscript>Please enable JavaScript</noscript>` + menu + `<div id=app>등록된 게시물이 없습니다.</div>` + footer,
			`<aside><form><input name=id><input type=password></form></aside><h1>Notices</h1><ul></ul>` + footer,
			`<form><input name=id><input type=password></form><ul class=list></ul>`,
			`<h1>Contact</h1><form><input name=a><input name=b><div class=g-recaptcha></div></form>`,
			`<title>Just a moment</title><article><p>A poem on waiting.</p></article>`,
			`<title>How to log in</title><h1>Verify you are human</h1>` + strings.Repeat("<p>Why sites ask you to sign in to continue.</p>", 60),
			`<title>Cannot log in</title><p>A short post.</p><form style="display: none;"><input name=username><input type=password></form>`,
			`<div id=app><img src=/poster.jpg></div>` + footer,
		},
	} {
		for _, page := range pages {
			doc := parsed(t, page)
			if got := doc.Interstitial(); got != want || doc.IsChallenge() != (want == model.Challenge) {
				t.Errorf("%.200s: got %q, want %q", page, got, want)
			}
		}
	}
}
