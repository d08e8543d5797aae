package infer

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"golang.org/x/net/html"

	"sujip/internal/config"
	"sujip/internal/extract"
	"sujip/internal/model"
	"sujip/internal/value"
)

// Blog is one feed of an OPML file.
type Blog struct{ Name, URL string }

// FromOPML makes one source of all the feeds in a reader's list of subscriptions, in whatever folders they are.
func FromOPML(file []byte, encoding string) (*Draft, error) {
	root, err := extract.ParseXML(&model.Page{Body: file}, encoding)
	if err != nil {
		return nil, err
	}
	d, seen := &Draft{Format: config.Feed}, map[string]bool{}
	for n := range root.Descendants() {
		written := outlineAttr(n, "xmlUrl")
		if written == "" {
			continue
		}
		// Readers hand subscriptions over as feed://host/path or feed:https://host/path.
		written = strings.TrimPrefix(strings.Replace(written, "feed://", "http://", 1), "feed:")
		name := value.Compose(value.Collapse(cmp.Or(outlineAttr(n, "text"), outlineAttr(n, "title"))))
		address, err := url.Parse(strings.NewReplacer("{", "%7B", "}", "%7D", " ", "%20").Replace(written))
		switch {
		case strings.ContainsRune(name, '\uFFFD'):
			return nil, errGarbled
		case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
			d.note("%q is left out, because its xmlUrl is no web address", model.Excerpt(name))
		case !seen[address.String()]:
			seen[address.String()] = true
			d.Blogs = append(d.Blogs, Blog{cmp.Or(name, address.Hostname()), address.String()})
		}
	}
	if d.Blogs == nil {
		return nil, errors.New("the file has no <outline> with a web address in xmlUrl: export the subscriptions from the feed reader as OPML")
	}
	return d, nil
}

// outlineAttr ignores letter case, in which exporters differ.
func outlineAttr(n *html.Node, name string) string {
	for _, attr := range n.Attr {
		if strings.EqualFold(attr.Key, name) && strings.EqualFold(n.Data, "outline") {
			return strings.TrimSpace(attr.Val)
		}
	}
	return ""
}
