package infer

import (
	"strconv"
	"strings"

	"sujip/internal/extract"
)

// linkPaging has a draft with no other way to its next page follow the Link header, where that names one.
func (s Site) linkPaging(d *Draft) {
	if s.Header != nil && !d.paged() && extract.NextLink(s.Header) != "" {
		d.Next = "header:Link"
	}
}

// setHeaderLength sets pages.total from a header, where the body of a page with so many items gave none.
func (s Site) setHeaderLength(d *Draft, count int) {
	if s.Header == nil || !d.paged() || d.Total != "" {
		return
	}
	for _, name := range []string{"X-Total-Count", "X-Total", "X-WP-Total"} {
		if total, _ := strconv.Atoi(strings.Join(s.Header(name), ",")); total > count {
			if d.Total = "header:" + name; d.MaxPages == 0 {
				d.setMaxPages((total + count - 1) / count)
			}
			return
		}
	}
}
