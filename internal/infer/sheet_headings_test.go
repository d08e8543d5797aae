package infer

import (
	"net/url"
	"strings"
	"testing"

	"sujip/internal/config"
	"sujip/internal/model"
)

func TestAFirstRecordIsNotTakenForHeadings(t *testing.T) {
	for file, refused := range map[string]bool{
		"apple,100\npear,250\nplum,90\n":                                      true,
		"apple,2025-01-01\npear,2025-01-02\nplum,2025-01-03\n":                true,
		"apple,1999,4.5\npear,2004,3.5\nplum,2011,2\n":                        true,
		"Kim,Seoul\nLee,Busan\nPark,Seoul\nChoi,Seoul\n":                      true,
		"apple,https://a.example/1\npear,https://a.example/2\n":               true,
		"name,city\nLee,Busan\nPark,Seoul\n":                                  false,
		"country,2023,2024\nKorea,51,52\nJapan,124,123\n":                     false,
		"shop,1,2,3\nNorth,51,52,7\nSouth,124,123,9\n":                        false,
		"shop,total,10,25\nNorth,103,51,52\nSouth,247,124,123\n":              false,
		"shop,2025-01-01,2025-01-02\nNorth,51,52\nSouth,124,123\nWest,1,20\n": false,
	} {
		address := &url.URL{Scheme: "https", Host: "data.example", Path: "/a.csv"}
		_, err := Site{URL: address.String(), Page: &model.Page{URL: address, Body: []byte(file)}}.sheetDraft(config.CSV)
		if refused != (err != nil) || refused && !strings.Contains(err.Error(), "row of headings") {
			t.Errorf("%q: got %v", file, err)
		}
	}
}
