package value

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// sessionParams name a visit and not a page, so a link that kept them would be a new row at every run.
var sessionParams = [...]string{"jsessionid", "phpsessid"}

// DropParams takes session ids out of a link, and the query parameters whose names match one of the globs.
// Every other byte stays as it is, because links are the keys of rows.
func DropParams(link string, globs []string) string {
	if !strings.Contains(link, "=") && len(globs) == 0 {
		return link
	}
	address, fragment := link, ""
	if i := strings.IndexByte(link, '#'); i >= 0 {
		address, fragment = link[:i], link[i:]
	}
	kept := dropPathSession(address)
	if start, query, found := strings.Cut(kept, "?"); found {
		unwanted := func(param string) bool { return isUnwanted(param, globs) }
		for param := range strings.SplitSeq(query, "&") {
			if unwanted(param) {
				if kept, query = start, strings.Join(slices.DeleteFunc(strings.Split(query, "&"), unwanted), "&"); query != "" {
					kept += "?" + query
				}
				break
			}
		}
	}
	if len(kept) == len(address) {
		return link
	}
	return kept + fragment
}

// dropPathSession removes the ;jsessionid=… that Java servers add to a path, and careless templates to a query.
func dropPathSession(address string) string {
	const mark = ";jsessionid="
	for i := 0; ; i++ {
		skip := strings.IndexByte(address[i:], ';')
		if skip < 0 {
			return address
		}
		if i += skip; len(address) >= i+len(mark) && strings.EqualFold(address[i:i+len(mark)], mark) {
			end := strings.IndexAny(address[i+1:], ";/?&")
			if end < 0 {
				return address[:i]
			}
			address = address[:i] + address[i+1+end:]
			i--
		}
	}
}

func isUnwanted(param string, globs []string) bool {
	name, _, _ := strings.Cut(param, "=")
	for _, session := range sessionParams {
		if len(name) == len(session) && strings.EqualFold(name, session) {
			return true
		}
	}
	if len(globs) == 0 {
		return false
	}
	if decoded, err := url.QueryUnescape(name); err == nil {
		name = decoded
	}
	return slices.ContainsFunc(globs, func(glob string) bool {
		// Brackets are part of many names, as in filter[page], so only * and ? are wild.
		matched, _ := path.Match(strings.ReplaceAll(glob, "[", `\[`), name)
		return matched
	})
}
