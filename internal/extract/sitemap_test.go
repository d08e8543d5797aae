package extract

import (
	"bytes"
	"compress/gzip"
	"slices"
	"testing"
)

const (
	sitemapKeys = "format: sitemap"
	urlset      = `<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
		<url><image:image><image:loc>https://site.example/i.jpg</image:loc></image:image><loc> https://site.example/1?a&amp;b </loc><lastmod>2025-09-03T14:05+09:00</lastmod></url>
		<url><loc><![CDATA[https://site.example/2]]></loc></url></urlset>`
)

func TestSitemap(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write([]byte(urlset)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	for _, body := range []string{urlset, zipped.String(), "https://site.example/1?a&b\r\n\r\nhttps://site.example/2"} {
		column(t, list(t, sitemapKeys, body).Items, "url", "https://site.example/1?a&b", "https://site.example/2")
	}
	column(t, list(t, sitemapKeys, urlset).Items, "modified", "2025-09-03T05:05:00Z", null)

	refused(t, sitemapKeys, zipped.String()[:zipped.Len()-9], "cut or damaged")
	refused(t, sitemapKeys, urlset[:len(urlset)-9], "stops before </urlset>")
	refused(t, sitemapKeys, rss("<title>a</title>"), "not a sitemap")
	refused(t, sitemapKeys, "https://site.example/ has moved\nsorry", "a URL a line")
}

func TestSitemapIndex(t *testing.T) {
	got := list(t, sitemapKeys, `<sitemapindex><sitemap><loc>/a.xml.gz</loc></sitemap><sitemap><loc>file:///b.xml</loc></sitemap></sitemapindex>`)
	if want := []string{"https://site.example/a.xml.gz"}; !slices.Equal(got.Sitemaps, want) || len(got.Items) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestSitemapWithItsOwnPrefixOrAWarningBeforeIt(t *testing.T) {
	const prefixed = `<s:urlset xmlns:s="http://www.sitemaps.org/schemas/sitemap/0.9"><s:url><s:loc>https://site.example/1?a&amp;b</s:loc></s:url>
		<s:url><s:loc>https://site.example/2</s:url></s:urlset>`
	for _, body := range []string{prefixed, "<b>Warning: <url><loc>https://site.example/no</loc></url></b>\n" + urlset} {
		column(t, list(t, sitemapKeys, body).Items, "url", "https://site.example/1?a&b", "https://site.example/2")
	}
}
