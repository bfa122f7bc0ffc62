package mcp

import (
	"context"
	"net/http"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

type sessionKey struct{}

func serverOf(r *http.Request) *sdk.Server { return r.Context().Value(sessionKey{}).(*session).server }

// ServeHTTP serves the streamable HTTP transport, to the caller that
// [vfs.FileSystem.CallerOf] gives for the request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	caller, err := s.fs.CallerOf(r.Context())
	if err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	var n *session
	if id := r.Header.Get("Mcp-Session-Id"); id == "" {
		if n, err = s.begin(r.Context(), caller, true); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		defer s.watch(n)
	} else if n = s.find(id, identityOf(caller)); n == nil {
		// Another user's session looks like none at all.
		http.Error(w, "session not found; initialize a new one", http.StatusNotFound)
		return
	}
	if r.Method == http.MethodDelete {
		// The SDK would wait for the calls under way, where this ends them.
		n.stop()
		w.WriteHeader(http.StatusNoContent)
		return
	}
	s.http.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), sessionKey{}, n)))
}

func (s *Server) find(id string, who identity) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := s.sessions[id]
	if n == nil || n.ctx.Err() != nil || !n.overHTTP || n.owner != who {
		return nil
	}
	n.used = time.Now()
	return n
}

// watch releases a session when its connection ends: at once, if its first
// request opened none.
func (s *Server) watch(n *session) {
	for connection := range n.server.Sessions() {
		s.evict(n.owner)
		context.AfterFunc(n.ctx, func() { _ = connection.Close() })
		go func() {
			_ = connection.Wait()
			s.release(n)
		}()
		return
	}
	s.release(n)
}

// evict keeps a user within the limit, since many clients never end a session.
func (s *Server) evict(who identity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var oldest *session
	count := 0
	for _, n := range s.sessions {
		if n.overHTTP && n.owner == who && n.ctx.Err() == nil {
			if count++; oldest == nil || n.used.Before(oldest.used) {
				oldest = n
			}
		}
	}
	if count > s.opts.MaxSessions {
		oldest.stop()
	}
}
