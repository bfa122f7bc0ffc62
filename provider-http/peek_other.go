//go:build !unix

package providerhttp

import "net"

// closedByPeer leaves it to net/http to notice, where sockets cannot be peeked
// at without blocking.
func closedByPeer(net.Conn) bool { return false }
