package vfs

import (
	"container/list"
	"encoding/json"
	"errors"
	"sync"
	"syscall"
	"time"
)

// result is the outcome of an action, or the failure of another operation.
type result struct {
	path string
	data []byte
	err  error
	when time.Time

	// These are guarded by the store's lock.
	keys    []resultKey
	live    int // the keys that still lead here
	element *list.Element
}

// content is what reading the result gives. A failure is JSON, as most results are.
func (r *result) content() []byte {
	failure, failed := errors.AsType[*Error](r.err)
	if !failed {
		return r.data
	}
	text, _ := json.Marshal(map[string]string{"error": failure.Message(), "errno": CodeName(failure.Code), "path": r.path})
	return append(text, '\n')
}

func (r *result) weight() int64 {
	const overhead, perKey = 256, 256
	size := overhead + len(r.path) + cap(r.data) + perKey*len(r.keys)
	if r.err != nil {
		size += len(r.err.Error())
	}
	return int64(size)
}

// resultKey is one caller's slot for one file.
type resultKey struct {
	uid           uint32
	user, profile string
	session       uint64 // zero for the user as a whole
	path          string
}

// results keeps the latest outcomes of each caller. When it is full the oldest go.
type results struct {
	limit int64

	mu     sync.Mutex
	byKey  map[resultKey]*result // guarded by mu, as are the rest
	byAge  list.List
	weight int64
}

// maxResults keeps the store small where results are, however many processes
// come and go.
const maxResults = 1 << 14

func newResults(limit int64) *results {
	return &results{limit: limit, byKey: map[resultKey]*result{}}
}

func (who *identity) sessions() []uint64 {
	if who.Sessions == nil {
		return nil
	}
	return who.Sessions()
}

func (who *identity) resultKey(session uint64, path string) resultKey {
	return resultKey{who.UID, who.User, who.Profile, session, path}
}

// noteAction keeps the outcome of a write to an api file.
func (s *results) noteAction(c Client, r *result, showsResults bool) {
	paths := append(make([]string, 0, 3), sysResult)
	if showsResults {
		paths = append(paths, r.path)
	}
	if r.err != nil {
		paths = append(paths, sysError)
	}
	s.keep(c.who, r, paths...)
}

// noteFailure keeps the failure of any other operation, unless its code says it
// all: tools probe for missing files all the time, which would bury the reason
// that the caller is looking for.
func (s *results) noteFailure(c Client, op Op, cause, err error) {
	if _, noted := cause.(*actionError); noted { //nolint:errorlint // it is never wrapped
		return
	}
	failure, _ := errors.AsType[*Error](err)
	if failure.Reason == "" || failure.Code == syscall.EINTR || op == OpReadlink && failure.Code == syscall.EINVAL {
		return
	}
	s.keep(c.who, &result{path: failure.Path, err: err, when: time.Now()}, sysError)
}

func (s *results) keep(who *identity, r *result, paths ...string) {
	sessions := who.sessions()
	r.keys = make([]resultKey, 0, len(paths)*(len(sessions)+1))
	for _, path := range paths {
		for _, session := range sessions {
			r.keys = append(r.keys, who.resultKey(session, path))
		}
		r.keys = append(r.keys, who.resultKey(0, path))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range r.keys {
		old := s.byKey[key]
		if old == r {
			continue
		}
		s.byKey[key] = r
		r.live++
		if old != nil {
			if old.live--; old.live == 0 {
				s.drop(old)
			}
		}
	}
	r.element = s.byAge.PushBack(r)
	s.weight += r.weight()
	for s.byAge.Len() > 1 && (s.weight > s.limit || s.byAge.Len() > maxResults) {
		s.drop(s.byAge.Front().Value.(*result))
	}
}

func (s *results) drop(r *result) {
	for i := 0; r.live > 0; i++ {
		if s.byKey[r.keys[i]] == r {
			delete(s.byKey, r.keys[i])
			r.live--
		}
	}
	s.byAge.Remove(r.element)
	s.weight -= r.weight()
}

// find returns the caller's latest outcome at path, or nil.
func (s *results) find(c Client, path string) *result {
	s.mu.Lock()
	latest := s.byKey[c.who.resultKey(0, path)]
	s.mu.Unlock()
	if latest == nil {
		return nil // which spares looking up the sessions
	}
	sessions := c.who.sessions()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, session := range sessions {
		if r := s.byKey[c.who.resultKey(session, path)]; r != nil {
			return r
		}
	}
	return latest
}

// nearest returns the last action and the last failure of the caller's nearest
// session that has either, so that a caller whose own actions all went well is
// not shown a sibling's failure.
func (s *results) nearest(c Client) (action, failure *result) {
	sessions := c.who.sessions()
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := 0; i <= len(sessions) && action == nil && failure == nil; i++ {
		var session uint64
		if i < len(sessions) {
			session = sessions[i]
		}
		action, failure = s.byKey[c.who.resultKey(session, sysResult)], s.byKey[c.who.resultKey(session, sysError)]
	}
	return action, failure
}
