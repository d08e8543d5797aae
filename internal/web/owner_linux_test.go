package web

import (
	"net"
	"os"
	"runtime"
	"syscall"
	"testing"
)

func TestWhoseSocketItIs(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	dialAs := func(uid int) net.Conn {
		// A socket belongs to the file-system user of the thread that makes it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		_ = syscall.Setfsuid(uid)
		conn, err := net.Dial("tcp", listener.Addr().String())
		_ = syscall.Setfsuid(os.Geteuid())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	isOwn := func(c net.Conn) bool { return isOwnSocket(c.LocalAddr().(*net.TCPAddr), c.RemoteAddr().(*net.TCPAddr)) }

	own := dialAs(os.Geteuid())
	if !isOwn(own) {
		t.Error("the user's own socket is refused")
	}
	if _ = own.Close(); isOwn(own) {
		t.Error("a closed socket, which is listed as root's, is believed")
	}
	if os.Geteuid() == 0 && isOwn(dialAs(65534)) {
		t.Error("another user's socket is believed")
	}
}
