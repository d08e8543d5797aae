package export

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strings"
	"unicode"

	"sujip/internal/model"
)

const (
	longestPart = 80 // bytes in the name of a file or folder
	deepest     = 8  // folders
)

// deviceName matches what Windows takes for a device, whatever follows a dot.
var deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// fileName mirrors a row's URL, as docs.example/guide/start.md. A row without one is named by its _id.
func fileName(row model.Item) string {
	address, err := url.Parse(row["url"].Text)
	if err != nil || address.Host == "" {
		return row["_id"].Text + ".md"
	}
	dir, file := path.Split(address.Path)
	switch extension := path.Ext(file); strings.ToLower(extension) {
	case ".html", ".htm", ".xhtml", ".php", ".asp", ".aspx", ".jsp", ".do", ".md":
		file = strings.TrimSuffix(file, extension)
	}
	query, _ := url.QueryUnescape(address.RawQuery) // a broken one is left out
	var parts []string
	for part := range strings.SplitSeq(address.Hostname()+dir, "/") {
		if part = safePart(part); part != "" && len(parts) < deepest {
			if strings.HasSuffix(strings.ToLower(part), ".md") {
				part += "_" // or it could be the name of a file
			}
			parts = append(parts, part)
		}
	}
	return path.Join(append(parts, cmp.Or(safePart(file+" "+query), "index")+".md")...)
}

// safePart keeps letters, digits, dots and underscores, with a dash for each run of anything else.
func safePart(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) && r != '.' && r != '_'
	})
	name := strings.Join(words, "-")
	name = strings.Trim(strings.ToValidUTF8(name[:min(len(name), longestPart)], ""), ".-")
	if deviceName.MatchString(name) {
		return "_" + name
	}
	return name
}
