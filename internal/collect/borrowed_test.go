package collect_test

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"

	"sujip/internal/testkit"
)

// ownWords makes each detail's text unlike that of any other, and of another length.
func ownWords(number string) string {
	return strings.TrimSpace(strings.Repeat("good "+number+" ", 1+len(number)*int(number[0]-'0')*40))
}

func TestDetailsThatReuseMemoryKeepTheirOwnValuesAndEvidence(t *testing.T) {
	r := newRig(t, `url: "http://shop.test/", SHOP, detail: {fields: {about: p, maker: address}}`)
	const goods = 60
	r.Page("/", testkit.Shop(testkit.Span(1, goods)...)).Handle("*", func(w http.ResponseWriter, req *http.Request) {
		number := path.Base(req.URL.Path)
		page := "<h1>A good</h1><p>" + ownWords(number) + "</p>"
		if len(number) == 1 {
			fmt.Fprint(w, page)
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		fmt.Fprint(zipped, page)
		zipped.Close()
	})
	run := r.run("suspect field_empty")
	rows := r.rows("SELECT url, about FROM shop")
	same(t, "rows", len(rows), goods)
	for _, row := range rows {
		address, about, _ := strings.Cut(row, "|")
		same(t, address, about, ownWords(path.Base(address)))
	}
	evidence, err := r.db.Evidence(t.Context(), run.ID)
	if err != nil || len(evidence) != 1 {
		t.Fatalf("evidence: %+v, %v", evidence, err)
	}
	same(t, "evidence", evidence[0].Text, "A good\n"+ownWords(path.Base(evidence[0].URL)))
}
