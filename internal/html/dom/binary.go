package dom

import (
	"bytes"

	"sujip/internal/model"
)

// refuseBinary names a file that is no text by its first bytes. Decoded, it would only look like text in the wrong charset.
func refuseBinary(body []byte) error {
	const orPage = ": give the URL of a page, or download it with a field of `type: file`"
	for _, kind := range [...]struct{ mark, what string }{
		{"%PDF-", "a PDF, whose text sujip does not read" + orPage},
		{"PK\x03\x04", "a workbook or another zip file: read an .xlsx workbook with `format: xlsx`"},
		{"\xd0\xcf\x11\xe0", "an .xls, .doc or .hwp file, or a workbook with a password, which sujip does not read: look for the same data as .xlsx or CSV"},
		{"\x89PNG\r\n", "a picture" + orPage},
		{"\xff\xd8\xff", "a picture" + orPage},
		{"GIF89a", "a picture" + orPage},
	} {
		if bytes.HasPrefix(body, []byte(kind.mark)) {
			return model.Faultf(model.Unreadable, "the body is %s", kind.what)
		}
	}
	return nil
}
