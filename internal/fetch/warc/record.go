package warc

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/base32"
	"encoding/json"
	"fmt"
	"net/http"
	"net/textproto"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"sujip/internal/model"
)

const (
	version    = "WARC/1.1"
	dateLayout = "2006-01-02T15:04:05.000000Z"

	typeField   = "WARC-Type"
	idField     = "WARC-Record-ID"
	dateField   = "WARC-Date"
	targetField = "WARC-Target-URI"
	digestField = "WARC-Payload-Digest"
	// A revisit record names its original by these, and by originalField.
	refersIDField     = "WARC-Refers-To"
	refersDateField   = "WARC-Refers-To-Date"
	refersTargetField = "WARC-Refers-To-Target-URI"

	// The standard lets a writer add fields. These are a stored format.
	originalField = "Sujip-Original" // the file, offset and size of a revisit's original
	bodyField     = "Sujip-Body"     // a hash of the decoded body, and "gzip" if it is kept so
	askedField    = "Sujip-Asked"    // the URL before redirects, where that differs
	listField     = "Sujip-List"     // a Place, as JSON
	renderedField = "Sujip-Rendered"
	levelField    = "Sujip-Level"
	readingField  = "reading" // in a warcinfo record's block: a model.KeptRun, as JSON
)

// Page is a page to keep. No secret may be left in any part of it.
type Page struct {
	URL, Asked  string // after and before redirects
	Status      int
	ContentType string
	Fetched     time.Time
	Rendered    bool
	Body        []byte
	Gzip        []byte // Body as the site compressed it, or nil
	List        *Place // nil for a detail
	Level       bool   // it is a page of `via`, which only leads to lists
}

// Place is where a page stood in a list.
type Place struct {
	// Start is the ID of its start URL.
	Start string            `json:"start"`
	Set   map[string]string `json:"set,omitempty"`
	// Address is the page's address as it goes into keys. It is left out where it is the URL that was asked for.
	Address string `json:"address,omitempty"`
	// Before is how many of the list's items came before the page, and Earlier how many the lists before it gave, with `via`.
	Before  int `json:"before,omitempty"`
	Earlier int `json:"earlier,omitempty"`
}

// original is the record that holds a body.
type original struct {
	file                     string
	offset, size             int64
	id, date, target, digest string
	gzip                     bool
}

// originalOf returns the hash of a record's body, and the record that holds it: itself, unless it is a revisit.
func originalOf(at Location, header textproto.MIMEHeader) (hash string, o original) {
	hash, coding, _ := strings.Cut(header.Get(bodyField), " ")
	o = original{digest: header.Get(digestField), gzip: coding == "gzip"}
	if parts := strings.Fields(header.Get(originalField)); len(parts) == 3 {
		o.offset, _ = strconv.ParseInt(parts[1], 10, 64) // a wrong place is noticed when it is read
		o.size, _ = strconv.ParseInt(parts[2], 10, 64)
		o.file, o.id, o.date, o.target = parts[0], header.Get(refersIDField), header.Get(refersDateField), header.Get(refersTargetField)
	} else {
		o.file, o.offset, o.size = at.file.base(), at.offset, at.size
		o.id, o.date, o.target = header.Get(idField), header.Get(dateField), header.Get(targetField)
	}
	return hash, o
}

// fields builds a record's headers.
type fields struct{ bytes.Buffer }

// oneLine keeps a site's text from beginning a field of its own.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r == 0x7f {
			return -1
		}
		return r
	}, text)
}

// add leaves out a field with no value.
func (f *fields) add(name, value string) {
	if value != "" {
		for _, part := range []string{name, ": ", oneLine(value), "\r\n"} {
			f.WriteString(part)
		}
	}
}

func newRecord(kind, id, date string) *fields {
	f := new(fields)
	f.Grow(1024)
	f.WriteString(version + "\r\n")
	f.add(typeField, kind)
	f.add(idField, id)
	f.add(dateField, date)
	return f
}

// end closes the WARC header, and adds the start of the block, after which so many bytes of payload follow.
func (f *fields) end(contentType string, block []byte, payload int) []byte {
	f.add("Content-Type", contentType)
	f.add("Content-Length", strconv.Itoa(len(block)+payload))
	f.WriteString("\r\n")
	f.Write(block)
	return f.Bytes()
}

func newID() string { return "<" + uuid.New().URN() + ">" }

// digest uses SHA-1, which is what other tools compare to find the same payload.
func digest(parts ...[]byte) string {
	hash := sha1.New()
	for _, part := range parts {
		hash.Write(part)
	}
	return "sha1:" + base32.StdEncoding.EncodeToString(hash.Sum(nil))
}

func appendInfo(to *bytes.Buffer, software string, run *model.KeptRun) {
	reading, _ := json.Marshal(run) // it is all text
	var block fields
	block.add("software", software)
	block.add(readingField, string(reading))
	appendMember(to, newRecord("warcinfo", newID(), run.Started.UTC().Format(dateLayout)).end("application/warc-fields", block.Bytes(), 0), nil, false)
}

func readInfo(block *bufio.Reader, run *model.KeptRun) error {
	info, err := textproto.NewReader(block).ReadMIMEHeader()
	if err != nil || run.Fields != nil {
		return err
	}
	return json.Unmarshal([]byte(info.Get(readingField)), run)
}

// describe adds what a response and a revisit have in common, and returns the page's HTTP header.
// Of the site's header only the type is kept, since any other line may hold a secret.
func (f *fields) describe(p *Page, hash string, o *original) []byte {
	f.add(targetField, p.URL)
	f.add(digestField, o.digest)
	if p.Asked != p.URL {
		f.add(askedField, p.Asked)
	}
	if p.List != nil {
		place, _ := json.Marshal(p.List) // it is all text and numbers
		f.add(listField, string(place))
	}
	if p.Rendered {
		f.add(renderedField, "true")
	}
	if p.Level {
		f.add(levelField, "true")
	}
	var header fields
	status := cmp.Or(p.Status, http.StatusOK)
	fmt.Fprintf(&header, "HTTP/1.1 %d %s\r\n", status, http.StatusText(status))
	if header.add("Content-Type", p.ContentType); o.gzip {
		header.add("Content-Encoding", "gzip")
		hash += " gzip"
	}
	f.add(bodyField, hash)
	header.WriteString("\r\n")
	return header.Bytes()
}

const responseType = "application/http;msgtype=response"

// appendOriginal writes a page with its body. A rendered page is a resource, since no server sent it.
func appendOriginal(to *bytes.Buffer, p *Page, hash string) original {
	kind, blockType, payload := "response", responseType, p.Body
	if p.Gzip != nil {
		payload = p.Gzip
	}
	if p.Rendered {
		kind, blockType = "resource", cmp.Or(p.ContentType, "text/html; charset=utf-8")
	}
	o := original{id: newID(), date: p.Fetched.UTC().Format(dateLayout), target: p.URL, digest: digest(payload), gzip: p.Gzip != nil}
	f := newRecord(kind, o.id, o.date)
	header := f.describe(p, hash, &o)
	if p.Rendered {
		header = nil
	}
	f.add("WARC-Block-Digest", digest(header, payload))
	appendMember(to, f.end(blockType, header, len(payload)), payload, o.gzip)
	return o
}

func appendRevisit(to *bytes.Buffer, p *Page, hash string, o *original) {
	f := newRecord("revisit", newID(), p.Fetched.UTC().Format(dateLayout))
	f.add("WARC-Profile", "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest")
	f.add(refersIDField, o.id)
	f.add(refersTargetField, o.target)
	f.add(refersDateField, o.date)
	f.add(originalField, fmt.Sprint(o.file, " ", o.offset, " ", o.size))
	header := f.describe(p, hash, o)
	appendMember(to, f.end(responseType, header, 0), nil, false)
}
