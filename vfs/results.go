package vfs

import (
	"container/list"
	"encoding/json"
	"errors"
	"iter"
	"slices"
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

// kept is a result in the store, with the keys that it was kept under.
type kept struct {
	*result
	user     resultKey // with no session and no path
	sessions []uint64
	paths    resultPaths
	all      int // the keys that it has had
	live     int // the keys that still lead here
	weight   int64
	element  *list.Element
}

// resultPaths are the files at which a result is read. The unused ones are empty.
type resultPaths [3]string

func (k *kept) keys() iter.Seq[resultKey] {
	return func(yield func(resultKey) bool) {
		key := k.user
		for _, path := range k.paths {
			for i := 0; i <= len(k.sessions) && path != ""; i++ {
				if key.path, key.session = path, 0; i < len(k.sessions) {
					key.session = k.sessions[i]
				}
				if !yield(key) {
					return
				}
			}
		}
	}
}

func (r *result) weight(keys int) int64 {
	const overhead, perKey = 320, 160
	size := overhead + len(r.path) + cap(r.data) + perKey*keys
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
	byKey  map[resultKey]*kept // guarded by mu, as are the rest
	byAge  list.List
	weight int64
}

// maxResults keeps the store small where results are, however many processes
// come and go.
const maxResults = 1 << 14

func newResults(limit int64) *results {
	return &results{limit: limit, byKey: map[resultKey]*kept{}}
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
	paths := resultPaths{sysResult}
	if showsResults {
		paths[1] = r.path
	}
	if r.err != nil {
		paths[2] = sysError
	}
	s.keep(c.who, r, paths)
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
	s.keep(c.who, &result{path: failure.Path, err: err, when: time.Now()}, resultPaths{sysError})
}

func (s *results) keep(who *identity, r *result, paths resultPaths) {
	sessions := who.sessions()
	s.mu.Lock()
	defer s.mu.Unlock()
	// A caller that repeats itself, as most do, has all its keys in place.
	k := s.byKey[who.resultKey(0, paths[0])]
	if k != nil && k.live == k.all && k.paths == paths && slices.Equal(k.sessions, sessions) {
		s.byAge.MoveToBack(k.element)
	} else {
		k = s.claim(&kept{user: who.resultKey(0, ""), sessions: sessions, paths: paths})
	}
	s.weight -= k.weight
	k.result, k.weight = r, r.weight(k.all)
	s.weight += k.weight
	for s.byAge.Len() > 1 && (s.weight > s.limit || s.byAge.Len() > maxResults) {
		s.drop(s.byAge.Front().Value.(*kept))
	}
}

// claim points the keys of k at it, and drops what is then out of reach.
func (s *results) claim(k *kept) *kept {
	for key := range k.keys() {
		old := s.byKey[key]
		if old == k {
			continue
		}
		s.byKey[key] = k
		k.live++
		if old != nil {
			if old.live--; old.live == 0 {
				s.drop(old)
			}
		}
	}
	k.all, k.element = k.live, s.byAge.PushBack(k)
	return k
}

func (s *results) drop(k *kept) {
	for key := range k.keys() {
		if k.live == 0 {
			break
		}
		if s.byKey[key] == k {
			delete(s.byKey, key)
			k.live--
		}
	}
	s.byAge.Remove(k.element)
	s.weight -= k.weight
}

// at returns the result under a key, or nil. The store is locked.
func (s *results) at(key resultKey) *result {
	if k := s.byKey[key]; k != nil {
		return k.result
	}
	return nil
}

// find returns the caller's latest outcome at path, or nil.
func (s *results) find(c Client, path string) *result {
	s.mu.Lock()
	latest := s.at(c.who.resultKey(0, path))
	s.mu.Unlock()
	if latest == nil {
		return nil // which spares looking up the sessions
	}
	sessions := c.who.sessions()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, session := range sessions {
		if r := s.at(c.who.resultKey(session, path)); r != nil {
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
		action, failure = s.at(c.who.resultKey(session, sysResult)), s.at(c.who.resultKey(session, sysError))
	}
	return action, failure
}
