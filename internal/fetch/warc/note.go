package warc

import (
	"bytes"
	"fmt"
	"net/http"
	"time"
)

// notesMark ends the name of a file of responses that have no body in the archive. No replay reads it, and nothing needs it.
const notesMark = "-notes"

// Note keeps a response without its body: a 304, an error, or a download, which is saved elsewhere. The URL must hold no secret.
func (r *Recorder) Note(url string, status int, fetched time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err != nil {
		return
	}
	if appendNote(&r.notes, url, status, fetched); r.notes.Len() >= revisitsFile {
		r.err = r.flush()
	}
}

func appendNote(to *bytes.Buffer, url string, status int, fetched time.Time) {
	f := newRecord("response", newID(), fetched.UTC().Format(dateLayout))
	f.add(targetField, url)
	if status != http.StatusNotModified {
		f.add("WARC-Truncated", "unspecified")
	}
	header := fmt.Appendf(nil, "HTTP/1.1 %d %s\r\n\r\n", status, http.StatusText(status))
	f.add("WARC-Block-Digest", digest(header))
	appendMember(to, f.end(responseType, header, 0), nil, false)
}
