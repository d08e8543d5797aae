package web

import (
	"net"
	"os"

	"github.com/prometheus/procfs"
)

// isOwnSocket reports whether the client's end of a loopback connection belongs to this process's user, or to root, who can read its files anyway.
func isOwnSocket(client, server *net.TCPAddr) bool {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return false
	}
	// The kernel's list can skip a socket while others open and close. An IPv6 socket may have an IPv4 address.
	for range 3 {
		for _, list := range []func() (procfs.NetTCP, error){proc.NetTCP, proc.NetTCP6} { //nolint:staticcheck // netlink, which is advised in their place, needs a module that kernels may lack
			sockets, _ := list() // there is no second list without IPv6
			for _, s := range sockets {
				// A socket that has been closed has no inode, and is listed as root's whoever had it.
				if s.Inode != 0 && int(s.LocalPort) == client.Port && int(s.RemPort) == server.Port && s.LocalAddr.Equal(client.IP) && s.RemAddr.Equal(server.IP) {
					return s.UID == 0 || int(s.UID) == os.Geteuid()
				}
			}
		}
	}
	return false
}
