//go:build unix

package providerhttp

import (
	"errors"
	"net"
	"syscall"
)

// closedByPeer asks the kernel, which knows before net/http does. Whatever an
// idle connection has to read is its end, or a farewell before it.
func closedByPeer(conn net.Conn) bool {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return false
	}
	quiet := false // and stays so if the socket is closed already
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			var b [1]byte
			_, _, err := syscall.Recvfrom(int(fd), b[:], syscall.MSG_PEEK) // Go's sockets never block
			quiet = errors.Is(err, syscall.EAGAIN)
		})
	}
	return !quiet
}
