package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"sujip/internal/model"
)

func TestTheOpenDataRecipe(t *testing.T) {
	t.Parallel()
	var quota, requests atomic.Int32
	quota.Store(100)
	portal := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const refusal = "<OpenAPI_ServiceResponse><cmmMsgHeader><returnAuthMsg>%s</returnAuthMsg></cmmMsgHeader></OpenAPI_ServiceResponse>"
		page, _ := strconv.Atoi(r.FormValue("pageNo"))
		switch {
		case r.URL.Path != "/trades":
			http.NotFound(w, r)
		case r.FormValue("serviceKey") != "your+key==":
			fmt.Fprintf(w, refusal, "SERVICE_KEY_IS_NOT_REGISTERED_ERROR")
		case quota.Add(-1) < 0:
			fmt.Fprintf(w, refusal, "LIMITED_NUMBER_OF_SERVICE_REQUESTS")
		default:
			requests.Add(1)
			fmt.Fprint(w, `<?xml version="1.0" encoding="UTF-8"?><response><header><resultCode>000</resultCode></header><body><items>`)
			for n := page*100 - 100; n < min(page*100, 300); n++ {
				fmt.Fprintf(w, "<item><aptNm>한빛 %d</aptNm><dealAmount>  82,500</dealAmount><excluUseAr>84.975</excluUseAr>"+
					"<dealYear>2025</dealYear><dealMonth>9</dealMonth><dealDay>3</dealDay></item>", n/2)
			}
			fmt.Fprint(w, "</items><totalCount>300</totalCount></body></response>")
		}
	}))
	defer portal.Close()
	p := newProject(t)
	p.write("sujip.yaml", example(t, "open-data.yaml", "https://apis.example", portal.URL))
	p.shell(strings.Join(recipe(t, "open-data"), ""))
	contains(t, fileText(t, p.dir, "flats.csv"), "한빛 149,84.975,82500,2025-09-03")
	same(t, "rows", p.sql("SELECT count(*) FROM flats"), "300")
	same(t, "requests, with that of the trial", requests.Load(), 4)

	p.env = []string{"SERVICE_KEY=your%2Bkey%3D%3D"}
	quota.Store(1)
	contains(t, fmt.Sprint(p.run(model.Partial).Problems), "LIMITED_NUMBER")
	p.env = []string{"SERVICE_KEY=another-key-1"}
	contains(t, fmt.Sprint(p.run(model.Suspect).Problems), "NOT_REGISTERED")
	same(t, "rows after the refusals", p.sql("SELECT count(*) FROM flats"), "300")
	same(t, "the key is stored", strings.Contains(fileText(t, p.dir, "sujip.db"), "Bkey"), false)
}
