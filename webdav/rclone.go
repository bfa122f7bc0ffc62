package webdav

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// rclone needs some answers that would be wrong for other clients.

func (q *request) fromRclone() bool { return strings.HasPrefix(q.header("User-Agent"), "rclone/") }

// unknownLength is rclone's length for a file that only reading would measure.
// With a nominal one it takes every transfer for corrupt, and repeats it.
const unknownLength = -1

// unrepeated returns the failure of an action. rclone repeats a PUT ten times
// for a 5xx, although an action that timed out may have happened.
func (q *request) unrepeated(err error) error {
	if q.fromRclone() && statusOf(err) >= http.StatusInternalServerError {
		return &refusal{status: http.StatusFailedDependency, cause: err}
	}
	return err
}

// recentActions tells apart the three times that rclone asks about an action file
// in the same words. Before an upload the file must look empty, or rclone skips it
// as unchanged and reports success. After one its length must be unknown. After a
// failure the question must fail too, or rclone acts again.
type recentActions struct {
	mu     sync.Mutex
	byFile map[usersFile]map[string]*recentAction // guarded by mu; then by connection
}

type usersFile struct {
	who  principal
	path string
}

type recentAction struct {
	err    error
	forget func()
	gone   chan struct{}
}

// actionMemory outlasts rclone's retries, which follow within a few seconds.
const actionMemory = 10 * time.Second

// noteAction keeps the outcome of a PUT to an action file.
func (q *request) noteAction(err error) {
	r, file, conn := &q.recent, usersFile{q.who, q.path}, q.r.RemoteAddr
	action := &recentAction{err: err, gone: make(chan struct{})}
	action.forget = sync.OnceFunc(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.byFile[file][conn] == action {
			if delete(r.byFile[file], conn); len(r.byFile[file]) == 0 {
				delete(r.byFile, file)
			}
		}
		close(action.gone)
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byFile[file] == nil {
		r.byFile[file] = map[string]*recentAction{}
	}
	r.byFile[file][conn] = action
	time.AfterFunc(actionMemory, action.forget)
}

// followsAction reports whether a question about an action file comes after an
// upload to it, and gives that upload's failure.
func (q *request) followsAction() (bool, error) {
	q.recent.mu.Lock()
	actions := q.recent.byFile[usersFile{q.who, q.path}]
	own, all := actions[q.r.RemoteAddr], slices.Collect(maps.Values(actions))
	q.recent.mu.Unlock()
	if own != nil {
		if own.err == nil {
			own.forget()
		}
		return true, own.err
	}
	// A pool may ask on another connection. Then no question comes on the upload's own.
	silence := time.After(patience)
	for _, action := range slices.DeleteFunc(all, func(a *recentAction) bool { return a.err != nil }) {
		select {
		case <-action.gone:
		case <-silence:
			action.forget()
			return true, nil
		}
	}
	return false, nil
}
