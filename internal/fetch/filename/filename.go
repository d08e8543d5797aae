// Package filename finds the name of a downloaded file, as servers really write it, and makes it safe to save under.
package filename

import (
	"cmp"
	"mime"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// longest is in bytes. File systems take 255, and a draft's name is a little longer than the file's.
const longest = 200

// Of returns the name that a reply gives its file, or else the one in its URL. It may be empty or unsafe.
// Charset, which may be empty, is that of a name which is not UTF-8 where the reply declares none.
func Of(header http.Header, address *url.URL, charset string) string {
	mediaType, parameters, _ := mime.ParseMediaType(header.Get("Content-Type")) // a malformed one says nothing
	charsets := []string{charset, parameters["charset"]}
	for _, disposition := range header.Values("Content-Disposition") {
		if name := fromDisposition(disposition, charsets); strings.Trim(name, ". ") != "" {
			return name
		}
	}
	name := decode(path.Base("/"+address.Path), charsets)
	if name != "/" && !isScript(name) && path.Ext(name) != "" {
		return name
	}
	// A script that serves files often has the name as a parameter. Where there are two, the last tends to be the one for people.
	for _, pair := range slices.Backward(strings.Split(address.RawQuery, "&")) {
		_, text, _ := strings.Cut(pair, "=")
		if text = decode(unescape(text, true), charsets); patterns().extension.MatchString(text) && !isScript(text) {
			return text
		}
	}
	if extension := extensionOf(mediaType); extension != "" {
		return cmp.Or(strings.Trim(strings.TrimSuffix(name, path.Ext(name)), "/"), "file") + extension
	}
	return name
}

func isScript(name string) bool {
	return slices.Contains([]string{".php", ".jsp", ".do", ".asp", ".aspx", ".ashx", ".cgi", ".action", ".es"}, strings.ToLower(path.Ext(name)))
}

// extensionOf does not ask the system's table, so that a name is the same on every machine.
func extensionOf(mediaType string) string {
	return map[string]string{
		"application/pdf": ".pdf", "application/zip": ".zip", "application/json": ".json", "text/csv": ".csv",
		"application/x-hwp": ".hwp", "application/haansofthwp": ".hwp", "application/vnd.hancom.hwp": ".hwp", "application/vnd.hancom.hwpx": ".hwpx",
		"image/jpeg": ".jpg", "image/png": ".png", "image/gif": ".gif", "image/webp": ".webp", "image/svg+xml": ".svg",
		"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":       ".xlsx",
		"application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
	}[mediaType]
}

type expressions struct{ extension, device, parameter, escape *regexp.Regexp }

var patterns = sync.OnceValue(func() expressions {
	return expressions{
		extension: regexp.MustCompile(`\.[a-zA-Z][a-zA-Z0-9]{1,4}$`),
		device:    regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)`),
		parameter: regexp.MustCompile(`^\s*[\w*-]+\s*=`),
		escape:    regexp.MustCompile(`%(20|[89a-fA-F][0-9a-fA-F])`),
	}
})

// Safe returns a name that stays in its folder and can be saved on every system. It keeps the extension, and is never empty.
func Safe(name string) string {
	name = norm.NFC.String(strings.ToValidUTF8(name[strings.LastIndexAny(name, `/\`)+1:], "_"))
	name = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Cf): // a change of direction can disguise an extension
			return -1
		case strings.ContainsRune(`<>:"|?*`, r):
			return '_'
		}
		return r
	}, name)
	// A leading dot would hide the file, and a leading dash would make it an option.
	name = strings.TrimRight(strings.TrimLeft(name, ". -"), ". ")
	if patterns().device.MatchString(name) {
		name = "_" + name
	}
	if len(name) > longest {
		extension := patterns().extension.FindString(name)
		name = strings.TrimRight(strings.ToValidUTF8(name[:longest-len(extension)], ""), ". ") + extension
	}
	return cmp.Or(name, "file")
}
