package gate

import (
	"bytes"
	"net"
	"strings"
	"sync/atomic"

	"golang.org/x/net/http/httpguts"
)

// maxHead bounds the status line and the headers of a response.
const maxHead = 256 << 10

// forgivingConn mends the header lines of HTTP/1 responses that browsers forgive and net/http refuses.
// It changes no byte of a body.
type forgivingConn struct {
	net.Conn
	headDue atomic.Bool // a request has been given this connection, and its answer has not begun
	inHead  bool        // what comes next belongs to a head
	pending []byte      // of a head that is not whole yet
	ready   []byte      // to be read before the connection
}

// forgiving wraps what a dial returns.
func forgiving(conn net.Conn, err error) (net.Conn, error) {
	if err != nil {
		return nil, err
	}
	return &forgivingConn{Conn: conn}, nil
}

// expectHead tells a connection that a request is about to be sent on it.
func expectHead(conn net.Conn) {
	if c, ok := conn.(*forgivingConn); ok {
		c.headDue.Store(true)
	}
}

func (c *forgivingConn) Read(p []byte) (int, error) {
	for len(c.ready) == 0 {
		n, err := c.Conn.Read(p)
		// net/http reads an idle connection too, so the flag is looked at only once something has come.
		if c.inHead = c.inHead || n > 0 && c.headDue.Swap(false); !c.inHead {
			return n, err
		}
		if len(c.pending) == 0 && startsWithSoundHead(p[:n]) {
			c.inHead = false
			return n, err
		}
		c.pending = append(c.pending, p[:n]...)
		c.takeHeads()
		// What is no head, or is too long or cut off, is left for net/http to refuse.
		if c.inHead && (err != nil || len(c.pending) > maxHead || !bytes.HasPrefix([]byte("HTTP/"), c.pending[:min(len(c.pending), 5)])) {
			c.inHead = false
		}
		if !c.inHead {
			c.ready, c.pending = append(c.ready, c.pending...), nil
		}
		if len(c.ready) == 0 && err != nil {
			return 0, err
		}
	}
	n := copy(p, c.ready)
	if c.ready = c.ready[n:]; len(c.ready) == 0 {
		c.ready = nil
	}
	return n, nil
}

// startsWithSoundHead reports whether data has the whole head of a 200 that needs no mending, as nearly every first read has.
func startsWithSoundHead(data []byte) bool {
	end := headEnd(data)
	return end > 0 && bytes.HasPrefix(data, []byte("HTTP/1.1 200 ")) && bytes.Equal(appendMended(make([]byte, 0, end), string(data[:end])), data[:end])
}

// takeHeads moves the heads that are whole to ready. A 1xx head is followed by another.
func (c *forgivingConn) takeHeads() {
	for c.inHead {
		c.pending = bytes.TrimLeft(c.pending, "\r\n") // left over from a body whose length was miscounted
		end := headEnd(c.pending)
		if end < 0 {
			return
		}
		_, status, _ := bytes.Cut(c.pending[:end], []byte(" "))
		c.inHead = bytes.HasPrefix(status, []byte("1")) && !bytes.HasPrefix(status, []byte("101"))
		c.ready, c.pending = appendMended(c.ready, string(c.pending[:end])), c.pending[end:]
	}
}

// headEnd returns the length of a head with its blank line, or -1.
func headEnd(data []byte) int {
	for at := 0; ; {
		length := bytes.IndexByte(data[at:], '\n')
		if length < 0 {
			return -1
		}
		if length == 0 || length == 1 && data[at] == '\r' {
			return at + length + 1
		}
		at += length + 1
	}
}

// appendMended drops the lines that are no header, and takes the control characters out of the rest.
// Lengths that disagree stay a fault, as in a browser, since one of them would cut the body.
func appendMended(out []byte, head string) []byte {
	status, rest, _ := strings.Cut(head, "\n")
	out = append(append(out, strings.TrimSuffix(status, "\r")...), "\r\n"...)
	continues, chunked := false, false
	for line := range strings.Lines(rest) {
		line = strings.TrimRight(line, "\r\n")
		name, value, isHeader := strings.Cut(line, ":")
		if strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t") {
			if continues {
				out = appendValue(out, line)
			}
			continue
		}
		name, continues = strings.TrimRight(name, " \t"), false
		switch {
		case !isHeader || !httpguts.ValidHeaderFieldName(name):
		case strings.EqualFold(name, "Transfer-Encoding"):
			codings := strings.NewReplacer("chunked", "", "identity", "", "none", "", ",", "").Replace(strings.ToLower(value))
			if strings.TrimSpace(codings) != "" { // a coding that is not understood
				out = appendValue(append(append(out, name...), ':'), value)
			} else if !chunked && strings.Contains(strings.ToLower(value), "chunked") {
				out, chunked = append(out, "Transfer-Encoding: chunked\r\n"...), true
			}
		case strings.EqualFold(name, "Content-Length"):
			for length := range strings.SplitSeq(value, ",") {
				if length = strings.TrimSpace(length); length != "" && strings.Trim(length, "0123456789") == "" {
					out = appendValue(append(out, "Content-Length: "...), length)
				}
			}
		default:
			out, continues = appendValue(append(append(out, name...), ':'), value), true
		}
	}
	return append(out, "\r\n"...)
}

func appendValue(out []byte, value string) []byte {
	for i := range len(value) {
		if b := value[i]; b >= ' ' && b != 0x7f || b == '\t' {
			out = append(out, b)
		}
	}
	return append(out, "\r\n"...)
}
