package content

import (
	"fmt"
	"strings"
	"testing"
)

// shapes make pages whose size grows with n. All but the first three are meant to hurt.
var shapes = []struct {
	name string
	make func(n int) string
}{
	{"article", func(n int) string { return siteTop + "<article>" + strings.Repeat(ferry3, n) + "</article>" + siteEnd }},
	{"listing", teaserCards},
	{"forum", posts},
	{"wide", func(n int) string { return numbered(5*n, `<h2 class="c#x">Day #</h2><b>a</b>`) }},
	{"deep", func(n int) string {
		return strings.Repeat(strings.Repeat(`<div class="post-body">tide`, 400)+ferry3+strings.Repeat("</div>", 400), n/50)
	}},
	{"dates", func(n int) string { return numbered(3*n, `<p>Updated <time datetime="soon">2025-09-03</time> #</p>`) }},
	{"one line", func(n int) string { return "<p>" + numbered(5*n, `<span class="date">word #</span> `) }},
	{"long name above", func(n int) string {
		return `<div class="` + strings.Repeat("Name ", 10*n) + `">` + numbered(n, `<h1>Day #</h1>`) + ferry3
	}},
	{"many attributes above", func(n int) string {
		return `<div` + numbered(5*n, ` a#`) + `>` + numbered(n, `<h1>Day #</h1>`) + ferry3
	}},
	{"long name reopened", func(n int) string {
		return `<p><b class="` + strings.Repeat("name ", 10*n) + `">` + numbered(n, `<p>Day #`)
	}},
	{"long site name", func(n int) string {
		return meta("og:site_name", strings.Repeat("a", 50*n)) + "<title>" + strings.Repeat("a | ", 10*n) + "</title>" + numbered(n, `<h1>Day #</h1>`) + ferry3
	}},
	{"linked data", func(n int) string {
		return linkedData("["+numbered(n, `{"@type":"Article","headline":"Day #","datePublished":"soon","image":"x:#"},`)+"]") + ferry3
	}},
	{"chained segments", chainedSegments},
}

// BenchmarkRead reads each shape at two sizes: time is linear if the two rates in MB/s agree.
func BenchmarkRead(b *testing.B) {
	for _, shape := range shapes {
		for _, n := range []int{500, 5000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				p := page(shape.make(n))
				b.SetBytes(int64(len(p.Body)))
				b.ReportAllocs()
				for b.Loop() {
					if _, err := Read(p, Hints{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
