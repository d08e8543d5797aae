package dom

import (
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/model"
)

// interstitialSigns are matched against lower-case text.
type interstitialSigns struct {
	challengeTitle, challengeText, challengeCode, captcha *regexp.Regexp
	loginTitle, loginText, loginScript                    *regexp.Regexp
	needsScript, loading, bundle, emptyList               *regexp.Regexp
}

var signs = sync.OnceValue(func() *interstitialSigns {
	either := func(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }
	const loginNeeded = `로그인(이|을)? ?(필요|해 ?주|하셔야|하신 후|후 ?(에 )?(이용|사용|확인|열람))|회원만 (이용|열람|볼)|` +
		`(log|sign) ?in (is )?required|(must|need to|have to) (be )?(log|sign)(ged|ed)? ?in|(log|sign) ?in to (continue|view|see|access)|session (has )?expired`
	return &interstitialSigns{
		challengeTitle: either(`^(just a moment|one moment,? please|attention required|pardon our interruption|access denied|`+
			`access to this page has been denied|are you (a )?(human|robot)|robot check|bot verification|human verification|`+
			`security check(point)?|verify you are human|checking your browser|client challenge|ddos-guard|captcha|`+
			`making sure you.re not a bot|잠시만 기다리십시오|보안 ?(확인|검사)|접근 ?(차단|제한))[.…!? ]*(\| cloudflare)?$`,
			`^(vercel security checkpoint|sucuri website firewall|radware .*captcha)`),
		challengeText: either(`checking (your browser|if the site connection is secure)`,
			`(verify|verifying|confirm|prove|make sure|making sure) (that )?you( are|.re) (a |not a )?(human|robot|bot)`,
			`enable javascript and cookies to continue`, `enable js and disable any ad ?blocker`, `unusual (traffic|activity) from your`,
			`complete the (security check|captcha)`, `press (&|and) hold to confirm`, `incapsula incident id`, `you have been blocked`,
			`the requested url was rejected`, `(로봇|봇)이 아(님|닙니|니라는|닌지)`, `사람인지 확인`, `보안 ?확인을 완료`,
			`비정상적인 (접근|트래픽|요청|접속)`, `자동화된 (접근|요청|프로그램)`, `(접근|접속)이 (일시적으로 )?(차단|제한)되었`),
		// Only what a vendor puts on the challenge itself: their sensors are on ordinary pages too.
		challengeCode: either(`_cf_chl_opt`, `cf-browser-verification`, `\bchallenge-(form|running|stage)\b`, `captcha-delivery\.com`,
			`\bpx-captcha\b`, `_incapsula_resource\?(cwudnsai|swudnsai)`, `\bgokuprops\b`, `sec-if-cpt`, `sec-cpt-if`, `\bbm-verify\b`,
			`anubis_challenge`, `sucuri_cloudproxy_js`, `ddos-guard/js-challenge`, `/cupid\.js`, `/validatecaptcha`),
		captcha:     either(`\b(g-recaptcha|h-captcha|cf-turnstile|captcha)\b`),
		loginTitle:  either(`\b(log|sign)[ -]?(in|on)\b`, `로그인`, `authentication required`),
		loginText:   either(loginNeeded),
		loginScript: either(`^\s*(alert\([^)]*\);?\s*)?((window|top|parent|document)\.)?location(\.href|\.replace)?\s*[=(]\s*["'][^"']*(login|signin)`, `^\s*alert\([^)]*(`+loginNeeded+`)`),
		needsScript: either(`(enable|requires?|turn on|activate|without) javascript`, `javascript (is |must be )?(required|disabled|enabled|needed)`,
			`(자바 ?스크립트|javascript).{0,12}(활성|필요|켜|허용|사용)`),
		loading: either(`^((now |app is )?loading|please wait|로딩 ?중?|불러오는 중|잠시만 기다려 ?주세요)?(입니다)?[.… ]*$`),
		bundle:  either(`(^|[/._-])(app|main|bundle|chunks?|runtime|index|vendor|_next|_nuxt)[/._-]`),
		emptyList: either(`\bno (more |matching )?(results?|items?|posts?|products?|articles?|records?|entries|jobs|data)\b`,
			`nothing (found|here|to show)`, `(결과|게시물|게시글|글|상품|데이터|내역|목록|자료|공고)[이가] (없|존재하지)`),
	}
})

// Interstitial says what kind of interstitial the page is, if any: a challenge, a login page or a shell in place of the content.
// It errs towards none, because the empty last page of a list must not be taken for an interstitial.
func (d *Document) Interstitial() model.Interstitial {
	s, short := summarise(d.Root)
	switch {
	case short && s.challenge():
		return model.Challenge
	case d.isLoginAddress():
		return model.Login
	case !short:
		return ""
	case signs().emptyList.MatchString(s.text):
		return ""
	case s.login():
		return model.Login
	case s.shell():
		return model.Shell
	default:
		return ""
	}
}

// challengeLinks is the most links that a challenge has: it is served in place of the site, and lacks the site's menus.
const challengeLinks = 10

// IsChallenge reports whether Interstitial gives a challenge. On an ordinary page it costs next to nothing.
func (d *Document) IsChallenge() bool {
	return linksLeft(d.Root, challengeLinks) >= 0 && d.Interstitial() == model.Challenge
}

// linksLeft counts the links in n down from left, and stops below zero.
func linksLeft(n *html.Node, left int) int {
	if n.DataAtom == atom.A {
		left--
	}
	for child := n.FirstChild; child != nil && left >= 0; child = child.NextSibling {
		if !neverShown(child) {
			left = linksLeft(child, left)
		}
	}
	return left
}

func (s *summary) challenge() bool {
	sign := signs()
	if s.links > challengeLinks {
		return false
	}
	bare := len(s.text) < 400 && !s.article
	return sign.challengeCode.MatchString(s.code) ||
		!s.article && sign.challengeTitle.MatchString(s.title) ||
		bare && sign.challengeText.MatchString(s.title+" "+s.text+" "+s.noscript) ||
		bare && s.outsideForms < 60 && s.inputs <= 1 && !s.password && !s.list && sign.captcha.MatchString(s.names)
}

func (s *summary) login() bool {
	sign := signs()
	titled := sign.loginTitle.MatchString(s.title) || sign.loginTitle.MatchString(s.heading)
	switch {
	case s.password && titled, s.inputs > 0 && !s.article && sign.loginTitle.MatchString(s.title) && s.outsideForms < 200:
		return true
	case s.list || s.article:
		return false
	case s.password && s.outsideForms < 60 && s.contentLinks <= 3:
		return true
	default:
		return len(s.text) < 200 && sign.loginText.MatchString(s.text) || s.text == "" && sign.loginScript.MatchString(s.firstScript)
	}
}

func (s *summary) shell() bool {
	sign := signs()
	if !s.scripted {
		return false
	}
	if len(s.text) < 200 && sign.needsScript.MatchString(s.text) {
		return true
	}
	if !sign.loading.MatchString(s.text) {
		return s.mount && !s.list && !s.article && len(s.text) < 100 && sign.needsScript.MatchString(s.noscript)
	}
	if s.list || s.pictures {
		return s.text != ""
	}
	return s.mount || s.text != "" || s.links == 0 && (sign.needsScript.MatchString(s.noscript) || sign.bundle.MatchString(s.code))
}
