package gate

import (
	"bytes"
	"net/http"
	"strings"
)

// shortBody is how much is read of a reply that is no page.
const shortBody = 64 << 10

// errorBody returns the start of an error's body. It only adds to a message, so a part or nothing will do.
func (g *Gate) errorBody(header http.Header, body *timeouts) string {
	var sent, decoded bytes.Buffer
	body.copyShort(&sent)
	coding := strings.ToLower(strings.TrimSpace(header.Get("Content-Encoding")))
	if coding == "" || coding == "identity" {
		return sent.String()
	}
	_ = g.decoders.decode(&decoded, sent.Bytes(), coding, shortBody)
	return decoded.String()
}
