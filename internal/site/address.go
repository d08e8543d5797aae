// Package site holds the rules and the memory of a crawl of a whole site: which addresses are one page, which are in
// scope, which lead into a trap, and what is kept from run to run. It makes no request.
package site

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxAddress is the length in bytes from which a link is not followed.
const maxAddress = 2048

// Identity returns what all spellings of a page's address have in common. Rows are keyed by it, so it must not change.
func Identity(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	identity := hostOf(u) + strings.ReplaceAll(pathOf(u), "?", "%3F")
	if u.RawQuery == "" {
		return identity
	}
	params := strings.FieldsFunc(u.RawQuery, func(r rune) bool { return r == '&' })
	for i, param := range params {
		name, text, _ := strings.Cut(param, "=")
		params[i] = respell(name) + "=" + respell(text)
	}
	slices.Sort(params)
	return identity + "?" + strings.Join(slices.Compact(params), "&")
}

func respell(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		text = plain
	}
	return url.QueryEscape(text)
}

// hostOf returns a URL's host without www and without its scheme's own port.
func hostOf(u *url.URL) string {
	usual := ":80"
	if u.Scheme == "https" {
		usual = ":443"
	}
	return strings.TrimPrefix(strings.TrimSuffix(strings.ToLower(u.Host), usual), "www.")
}

// pathOf returns a URL's decoded path without an index file and without a last slash. That of the root is empty.
func pathOf(u *url.URL) string {
	whole := path.Clean("/" + u.Path)
	if folder, name := path.Split(whole); isIndex(name) {
		whole = folder
	}
	return strings.TrimSuffix(whole, "/")
}

func isIndex(name string) bool {
	return name == "index.html" || name == "index.htm" || name == "index.php"
}

// withoutTracking takes out the parameters that say where a visitor came from, or which visit this is.
func withoutTracking(query string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), func(param string) bool {
		name, text, _ := strings.Cut(param, "=")
		switch name = strings.ToLower(name); name {
		case "", "gclid", "gclsrc", "gbraid", "wbraid", "gad_source", "dclid", "srsltid", "_ga", "_gl", "fbclid", "igshid", "msclkid", "yclid",
			"twclid", "ttclid", "mc_cid", "mc_eid", "_hsenc", "_hsmi", "__hstc", "__hssc", "__hsfp", "mkt_tok", "ref_src", "napm", "cfid", "cftoken":
			return true
		case "sid", "sessid", "sessionid", "session_id":
			// A short one may number a section of a newspaper, or a session of a conference.
			return len(text) >= 24
		}
		return strings.HasPrefix(name, "utm_") || strings.HasPrefix(name, "mtm_") || strings.HasPrefix(name, "aspsessionid")
	}), "&")
}

// fileExtensions leaves out .js, .json, .xml, .md and the like, since manuals name pages after such files. Their Content-Type decides.
const fileExtensions = " 7z aac apk atom avi avif bin bmp bz2 css csv deb dmg doc docx eot epub exe flac gif gz heic hwp hwpx ico ics iso jar jpeg jpg " +
	"m4a m4v mkv mobi mov mp3 mp4 mpeg mpg msi odp ods odt ogg otf parquet pdf png ppt pptx psd rar rpm rss rtf svg swf tar tgz tif tiff " +
	"tsv ttf txt wasm wav webm webp whl wmv woff woff2 xls xlsx xz zip zst "

func isFile(u *url.URL) bool {
	extension := strings.ToLower(path.Ext(u.Path))
	return len(extension) > 1 && strings.Contains(fileExtensions, " "+extension[1:]+" ")
}

// action is how the addresses of one kind of action are spelled.
type action struct{ word, segment *regexp.Regexp }

func newAction(word string) func() action {
	return sync.OnceValue(func() action {
		return action{
			word: regexp.MustCompile(word),
			// A page that only explains it, such as /configure-logout-urls, is not meant. A script such as memberLogout.do is.
			segment: regexp.MustCompile(`^((member|user|account|auth|sso|do|wp)[-_]?)?` + word + `([-_]?(proc|action|ok))?(\.\w+)?$|` +
				word + `[^.]*\.(do|action|php|jsp|aspx?|cgi)$`),
		}
	})
}

var (
	logout = newAction(`((log|sign)[-_]?(out|off)|로그아웃)`)
	login  = newAction(`((log|sign)[-_]?(in|on)|로그인)`)
)

func isAction(u *url.URL, spelled func() action) bool {
	address := strings.ToLower(u.Path + "?" + u.RawQuery)
	if !strings.Contains(address, "log") && !strings.Contains(address, "sign") && !strings.Contains(address, "로그") {
		return false
	}
	for segment := range strings.SplitSeq(strings.ToLower(u.Path), "/") {
		if spelled().segment.MatchString(segment) {
			return true
		}
	}
	return spelled().word.MatchString(strings.ToLower(u.RawQuery))
}

// IsLogin reports whether an address looks like that of a login page.
func IsLogin(address string) bool {
	u, err := url.Parse(address)
	return err == nil && isAction(u, login)
}
