//go:build !linux

package web

import "net"

// isOwnSocket cannot tell whose a socket is here.
func isOwnSocket(_, _ *net.TCPAddr) bool { return true }
