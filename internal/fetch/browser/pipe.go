package browser

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

const (
	// pausedRequest begins the message that hands sujip a page's request, body and all.
	pausedRequest = `{"method":"Fetch.requestPaused"`
	// messageEnds is how much of each end of such a message is kept if it is too long. Its ids are there.
	messageEnds = 4 << 10
)

// copyMessages copies Chromium's messages, each of which ends in a zero byte, but takes the request
// out of a pausedRequest that is longer than limit. Read whole, an upload would take over ten times
// its size in memory before it could be refused.
func copyMessages(to io.Writer, from io.Reader, limit int) error {
	in := bufio.NewReaderSize(from, 64<<10)
	for {
		piece, err := in.ReadSlice(0)
		if errors.Is(err, bufio.ErrBufferFull) && bytes.HasPrefix(piece, []byte(pausedRequest)) {
			piece, err = readPausedRequest(in, piece, limit)
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			if _, err := to.Write(piece); err != nil {
				return err
			}
			piece, err = in.ReadSlice(0)
		}
		if err == nil {
			_, err = to.Write(piece)
		}
		if err != nil {
			return err
		}
	}
}

// readPausedRequest reads the rest of a message. If it is too long, its request comes back with no URL.
func readPausedRequest(in *bufio.Reader, start []byte, limit int) (message []byte, err error) {
	message, err = bytes.Clone(start), bufio.ErrBufferFull
	cut := false
	for errors.Is(err, bufio.ErrBufferFull) {
		var piece []byte
		piece, err = in.ReadSlice(0)
		if message = append(message, piece...); len(message) > max(limit, 2*messageEnds) {
			message, cut = append(message[:messageEnds], message[len(message)-messageEnds:]...), true
		}
	}
	if !cut || err != nil {
		return message, err
	}
	// A page cannot fake these keys, since the quotes in its own text are escaped.
	before, after := bytes.Index(message, []byte(`,"request":`)), bytes.LastIndex(message, []byte(`,"frameId":`))
	if before < 0 || after < before {
		return nil, nil // the request then waits until its page is closed
	}
	return bytes.Join([][]byte{message[:before], message[after:]}, []byte(`,"request":{"url":"","method":"POST","headers":{}}`)), nil
}
