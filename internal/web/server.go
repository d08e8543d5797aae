// Package web is the HTTP server that the API and the dashboard share: its limits, its guard and its form of error.
package web

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	headerTimeout = 5 * time.Second
	readTimeout   = 15 * time.Second // for a whole request
	stallTimeout  = 15 * time.Second // for each write of a reply, so that a long download is not cut short
	idleTimeout   = time.Minute
	maxHeader     = 32 << 10
	// drainTime is how long requests may go on once the server is told to stop.
	drainTime = 2 * time.Second
)

// Serve answers requests until ctx ends.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	requests, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			paced := pacedWriter{w}
			handler.ServeHTTP(paced, r)
			paced.extend() // for what the server has yet to flush
		}),
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      stallTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeader,
		BaseContext:       func(net.Listener) context.Context { return requests },
		ConnContext:       withOwnerCheck,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	draining, stop := context.WithTimeout(requests, drainTime)
	defer stop()
	if server.Shutdown(draining) != nil {
		_ = server.Close() // it can only fail on the listener, which is closed
	}
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// pacedWriter drops a client that has stopped reading.
type pacedWriter struct{ http.ResponseWriter }

func (w pacedWriter) extend() {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(stallTimeout))
}

func (w pacedWriter) Write(data []byte) (written int, err error) {
	const piece = 64 << 10
	for more := true; more && err == nil; more = written < len(data) {
		w.extend()
		var n int
		n, err = w.ResponseWriter.Write(data[written:min(len(data), written+piece)])
		written += n
	}
	return written, err
}

// Unwrap lets http.ResponseController reach the connection.
func (w pacedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
