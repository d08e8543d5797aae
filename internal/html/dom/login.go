package dom

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/html/atom"
)

var loginAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[\w-]{0,8}(log|sign)[-_]?(in|on)(_?form|_?page|_?view)?(\.\w+)?\?|[?&](act|action|mode)=\w*login`)
})

// HasPasswordInput reports whether the page has an input for a password that is not hidden.
func (d *Document) HasPasswordInput() bool {
	for n := range d.Root.Descendants() {
		if n.DataAtom == atom.Input && strings.EqualFold(Attr(n, "type"), "password") && !HiddenWithin(n, d.Root) {
			return true
		}
	}
	return false
}

// isLoginAddress reports whether the page asks for a password at a URL that is named for that. It is then a
// login page however much else it holds, such as the site's notices.
func (d *Document) isLoginAddress() bool {
	return d.Base != nil && loginAddress().MatchString(path.Base(d.Base.Path)+"?"+d.Base.RawQuery) && d.HasPasswordInput()
}
