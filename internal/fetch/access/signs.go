package access

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"sujip/internal/config"
	"sujip/internal/fetch"
	"sujip/internal/html/dom"
	"sujip/internal/html/form"
	"sujip/internal/model"
)

// shortNotice is the most text, in bytes, of a page that is only a notice. On a longer one, words such as
// "wrong password" may well be the title of a post.
const shortNotice = 400

type patterns struct{ logout, captcha, wrong, failedJSON, failedQuery, alert *regexp.Regexp }

var signs = sync.OnceValue(func() patterns {
	const account = `(password|credentials?|user ?name|e-?mail|log ?in|sign[ -]?in|authentication|account)`
	return patterns{
		logout:  regexp.MustCompile(`(?i)\b(log|sign)[-_ ]?(out|off)|[a-z](Log|Sign)out|로그 ?아웃|ログアウト|退出登录|abmelden|déconnexion|cerrar sesión`),
		captcha: regexp.MustCompile(`(?i)captcha|cf-turnstile`),
		wrong: regexp.MustCompile(`(?i)(invalid|incorrect|wrong|bad|unknown|unrecogni[sz]ed) [^.]{0,30}` + account + `|` +
			account + `[^.]{0,30}(invalid|incorrect|wrong|failed|not match|locked)|` +
			`(비밀 ?번호|패스워드|암호|아이디|계정|회원)[^.]{0,30}(틀|(일치|존재)하지 않|올바르지|맞지 않|잘못|잠겼|잠금)|로그인[에이]? ?실패`),
		failedJSON:  regexp.MustCompile(`(?i)"(success|ok|result|authenticated)"\s*:\s*false|"(status|result)"\s*:\s*"(error|fail)|"error"\s*:\s*(true|"[^"]|\{\s*")`),
		failedQuery: regexp.MustCompile(`(?i)(^|&)(login_?)?(error|err|fail|failed|failure)(=[^0&f]|=?(&|$))|(^|&)login=fail`),
		alert:       regexp.MustCompile(`alert\s*\(\s*["']([^"']+)`),
	}
})

// parse returns nil for a page that is not HTML.
func (s *Session) parse(page *model.Page) *dom.Document {
	if page == nil || !page.Rendered && !looksLikeHTML(page) {
		return nil
	}
	doc, _ := dom.Parse(page, s.options.Source.Encoding) // the page's reader reports what is wrong with it
	return doc
}

func looksLikeHTML(page *model.Page) bool {
	start := bytes.ToLower(bytes.TrimLeft(page.Body[:min(len(page.Body), 1024)], "\ufeff \t\r\n"))
	if bytes.HasPrefix(start, []byte("<?xml")) || bytes.HasPrefix(start, []byte("<rss")) || bytes.HasPrefix(start, []byte("<feed")) {
		return bytes.Contains(start, []byte("<html"))
	}
	return bytes.HasPrefix(start, []byte("<"))
}

// isWall reports whether a page is what the site shows to a guest.
func (s *Session) isWall(r fetch.Request, page *model.Page) bool {
	// Another site's login box says nothing of this account, and nor does the login page where a link led to it.
	if !s.Trusts(r) || s.isLoginPage(r.URL) {
		return false
	}
	doc := s.parse(page)
	return doc != nil && s.asksForLogin(doc, page)
}

// isLoginPage reports whether an address is that of `login.url`, whatever it adds to its query.
func (s *Session) isLoginPage(address string) bool {
	login := s.options.Source.Login
	if login == nil {
		return false
	}
	page, err := url.Parse(login.URL)
	other, otherErr := url.Parse(address)
	if err != nil || otherErr != nil || page.Host != other.Host || page.Path != other.Path {
		return false
	}
	for name := range page.Query() {
		if other.Query().Get(name) != page.Query().Get(name) {
			return false
		}
	}
	// Where the list's own page has the login box, the page is no sign.
	return page.RawQuery != "" || !slices.ContainsFunc(s.options.Source.URLs, func(start config.StartURL) bool {
		own, err := url.Parse(start.URL)
		return err == nil && strings.Trim(own.Path, "/") == strings.Trim(page.Path, "/")
	})
}

func (s *Session) asksForLogin(doc *dom.Document, page *model.Page) bool {
	return (s.showsForm(doc, page) || doc.Interstitial() == model.Login) && !s.showsMember(doc)
}

// showsForm reports whether a page has the login form. A site that writes its logout link for guests may well
// write the form for members, so there only the login page counts.
func (s *Session) showsForm(doc *dom.Document, page *model.Page) bool {
	return s.loginForm(doc, page) != nil && (!s.guestsSeeLogout.Load() || s.isLoginPage(page.URL.String()))
}

// seenAsGuest takes the login page as it was before the run's first login.
func (s *Session) seenAsGuest(doc *dom.Document) {
	if s.logins == 0 && offersLogout(doc) {
		s.guestsSeeLogout.Store(true)
	}
}

// showsMember reports whether a page is one that only a member gets.
func (s *Session) showsMember(doc *dom.Document) bool {
	return !s.guestsSeeLogout.Load() && offersLogout(doc)
}

// readReply says what the page that followed a password shows. With a refusal, the error says how it shows.
func (s *Session) readReply(page *model.Page) (answer, error) {
	says := func(words string) (answer, error) {
		return refused, model.Faultf(model.LoginFailed, "it says %q", model.Excerpt(s.options.Config.Hide(words)))
	}
	doc := s.parse(page)
	if doc == nil {
		if text := string(page.Body); len(text) <= shortNotice && (signs().failedJSON.MatchString(text) || signs().wrong.MatchString(text)) {
			return says(strings.TrimSpace(text))
		}
		return unclear, nil
	}
	if doc.IsChallenge() {
		return unclear, challengeFault()
	}
	text := dom.Text(doc.Root)
	asks := s.showsForm(doc, page) || doc.HasPasswordInput() && doc.Interstitial() == model.Login
	if words := signs().wrong.FindString(text); words != "" && (asks || len(text) <= shortNotice) {
		return says(words)
	}
	// Many boards answer with nothing but a script, which shows its reason and goes back.
	for n := range doc.Root.Descendants() {
		if n.DataAtom == atom.Script && n.FirstChild != nil && len(text) <= shortNotice && !strings.Contains(n.FirstChild.Data, "function") {
			if alert := signs().alert.FindStringSubmatch(n.FirstChild.Data); alert != nil && signs().wrong.MatchString(alert[1]) {
				return says(alert[1])
			}
		}
	}
	switch logout := s.showsMember(doc); {
	case logout && !asks:
		return accepted, nil
	case asks && !logout:
		return refused, model.Faultf(model.LoginFailed, "it shows the login form again")
	case signs().failedQuery.MatchString(page.URL.RawQuery):
		return says("?" + page.URL.RawQuery)
	default:
		return unclear, nil
	}
}

// offersLogout reports whether a page shows a way to log out.
func offersLogout(doc *dom.Document) bool {
	const longestLabel = 24 // a longer text is a title that has the word in it
	for n := range doc.Root.Descendants() {
		var target, label string
		switch n.DataAtom {
		case atom.A, atom.Button:
			target, label = dom.Attr(n, "href")+" "+dom.Attr(n, "onclick"), dom.Text(n)
		case atom.Form:
			target = dom.Attr(n, "action")
		case atom.Input:
			if form.IsSubmitButton(n) || form.Type(n) == "button" {
				label = dom.Attr(n, "value")
			}
		default:
			continue
		}
		if len(label) <= longestLabel && signs().logout.MatchString(target+" "+label) && !dom.Hidden(n) {
			return true
		}
	}
	return false
}

func hasPassword(f *form.Form) bool {
	return slices.ContainsFunc(f.Controls, func(n *html.Node) bool { return form.Type(n) == "password" })
}

// hasCaptcha reports whether a form asks for a captcha. Some hold one that is only shown after a wrong password.
func hasCaptcha(f *form.Form) bool {
	return slices.ContainsFunc(f.Members, func(n *html.Node) bool {
		names := dom.Attr(n, "class") + " " + dom.Attr(n, "name")
		widget := dom.Attr(n, "data-sitekey") != "" || strings.Contains(strings.ToLower(names), "recaptcha") && form.Type(n) != ""
		asked := signs().captcha.MatchString(names+" "+dom.Attr(n, "id")+" "+dom.Attr(n, "src")) &&
			(form.Type(n) == "text" || n.DataAtom == atom.Img || n.DataAtom == atom.Iframe || strings.Contains(names, "-"))
		return widget || asked && !dom.HiddenWithin(n, f.Node)
	})
}

func challengeFault() *model.Fault {
	return &model.Fault{Reason: model.AccessDenied, Message: model.Challenge.Advice(), Cause: model.ErrChallenge}
}

func captchaFault() *model.Fault {
	return &model.Fault{Reason: model.LoginFailed, Cause: model.ErrChallenge,
		Message: "the form has a captcha, which sujip does not work round, so the password was not sent: ask the site for an API key or a feed"}
}
