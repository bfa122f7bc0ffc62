package httpserve

import "net"

// maxExcess is how many connections past the limit are kept for long enough to
// be told so. Left in the kernel's queue they would only hang.
const maxExcess = 64

// listener counts connections.
type listener struct {
	net.Listener
	server *Server
}

func (l listener) Accept() (net.Conn, error) {
	for {
		accepted, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		s := l.server
		s.opts.Metrics.connections.Inc()
		over := s.connections.Add(1) - int64(s.opts.MaxConnections)
		c := &conn{Conn: accepted, server: s, excess: over > 0, loopback: isLoopbackPeer(accepted.RemoteAddr().String())}
		c.reads.tell, c.writes.tell = accepted.SetReadDeadline, accepted.SetWriteDeadline
		if over <= maxExcess {
			return c, nil
		}
		_ = c.Close()
	}
}
