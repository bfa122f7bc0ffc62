package httpserve

import (
	"encoding/base64"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/skills-fs/skills-fs/vfs"
)

// claim is what a request offers to be let in.
type claim struct {
	local          bool
	name, password string
}

func claimOf(r *http.Request, loopbackPeer bool) claim {
	c := claim{local: loopbackPeer && isLoopbackHost(r.Host) && !isForwarded(r.Header)}
	switch scheme, token, _ := strings.Cut(header(r, "Authorization"), " "); {
	case scheme == "":
		c.password = subprotocolToken(r)
	case strings.EqualFold(scheme, "Bearer"):
		c.password = strings.TrimLeft(token, " ")
	default:
		c.name, c.password, _ = r.BasicAuth()
	}
	return c
}

// header is r.Header.Get for a canonical key, which saves checking it on every request.
func header(r *http.Request, key string) string {
	if values := r.Header[key]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// subprotocolToken finds a token in the only header that a browser's WebSocket
// lets a script set. In the URL it would end up in logs.
func subprotocolToken(r *http.Request) string {
	for _, list := range r.Header["Sec-Websocket-Protocol"] {
		for protocol := range strings.SplitSeq(list, ",") {
			if encoded, ok := strings.CutPrefix(strings.TrimSpace(protocol), "bearer."); ok {
				if token, err := base64.RawURLEncoding.DecodeString(encoded); err == nil {
					return string(token)
				}
			}
		}
	}
	return ""
}

func isLoopbackPeer(hostPort string) bool {
	peer, err := netip.ParseAddrPort(hostPort)
	return err == nil && peer.Addr().IsLoopback()
}

// isLoopbackHost trusts no name but localhost, since whoever owns another can
// point it at this machine once a browser has loaded their page.
func isLoopbackHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	if strings.EqualFold(strings.TrimSuffix(host, "."), "localhost") {
		return true
	}
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback()
}

// isForwarded reports whether a proxy, which makes anyone look local, admits to being one.
func isForwarded(h http.Header) bool {
	return h["Forwarded"] != nil || h["X-Forwarded-For"] != nil || h["X-Real-Ip"] != nil
}

// identify judges a claim by the tree as it is now.
func (s *Server) identify(c claim) (vfs.Caller, *refusal) {
	switch hasUsers := s.fs.HasUsers(); {
	case !hasUsers && c.local:
		return s.fs.Owner(), nil
	case !hasUsers:
		return vfs.Caller{}, refusedRemote
	case c.password == "":
		return vfs.Caller{}, refusedAnonymous
	}
	if caller, ok := s.fs.Authenticate(c.name, c.password); ok {
		return caller, nil
	}
	return vfs.Caller{}, refusedPassword
}

// signIn is identify with a bound on guessing.
func (s *Server) signIn(c claim, peer string) (vfs.Caller, *refusal) {
	caller, refused := s.identify(c)
	tried := caller.User != "" || refused == refusedPassword
	if tried && !s.guesses.allow(clientOf("", peer), c, refused == nil) {
		return vfs.Caller{}, refusedGuessing
	}
	return caller, refused
}
