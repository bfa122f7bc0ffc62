package webdav

import (
	"io"
	"net/http"
	"path"
	"strconv"
	"syscall"

	"github.com/skills-fs/skills-fs/flock"
	"github.com/skills-fs/skills-fs/vfs"
)

// upload is the body of a PUT or a POST. The filesystem commits it as soon as it
// ends, so that is when the conditions and the locks are checked again: a slow
// client holds up nobody, and overwrites nothing that it has not seen.
type upload struct {
	q        *request
	target   resource
	expected int64 // the length, or -1
	received int64
	turn     *flock.Owner[string]
	ended    error // io.EOF, or why nothing may be committed
}

func (q *request) put() (err error) {
	u := &upload{q: q, expected: q.r.ContentLength}
	// Finder sends chunks, and ends them in good order even when its source fails.
	if text := q.header("X-Expected-Entity-Length"); text != "" {
		if u.expected, err = strconv.ParseInt(text, 10, 64); err != nil {
			return invalid("X-Expected-Entity-Length is not a number")
		}
	}
	defer u.release()
	if q.fromRclone() {
		defer func() {
			if u.target.info.Action {
				q.noteAction(err)
			}
		}()
	}
	if err := u.admit(); err != nil {
		return err
	}
	result, err := q.client.WriteFrom(q.ctx, q.path, u, vfs.WriteOptions{})
	switch {
	case err != nil && u.target.info.Content == vfs.ContentFlow:
		return err // which tells how many records were stored
	case u.ended != nil && u.ended != io.EOF: //nolint:errorlint // the end is this very value
		return u.ended
	case err != nil && u.target.absent:
		return q.creating(q.path, err)
	case err != nil && u.target.info.Action:
		return q.unrepeated(err)
	case err != nil:
		return err
	case u.target.info.Action && q.r.Method == http.MethodPost:
		// File managers send an empty PUT before the real one. A POST is meant to act.
		if u.received == 0 {
			return invalid("the body is empty, so no action was performed; send {} for one that takes no parameters")
		}
		q.describeBody(typeOf("", result))
		q.send(result)
		return nil
	}
	if u.stores() {
		if info, err := q.client.Stat(q.ctx, q.path); err == nil {
			q.set("Etag", string(appendETag(make([]byte, 0, 18), &info)))
		}
	}
	if u.target.absent {
		q.created(&u.target)
	} else {
		q.w.WriteHeader(http.StatusNoContent)
	}
	return nil
}

func (u *upload) stores() bool { return u.target.absent || u.target.info.Content == vfs.ContentStored }

// admit refuses what can be refused before the body is sent.
func (u *upload) admit() (err error) {
	q := u.q
	switch encoding := q.header("Content-Encoding"); {
	case q.header("Content-Range") != "":
		return invalid("a part of a file cannot be written; send all of it, without Content-Range")
	case encoding != "" && encoding != "identity":
		return refuse(http.StatusUnsupportedMediaType, syscall.EINVAL, "a body with the Content-Encoding %q cannot be written; send it as it is", encoding)
	case q.slash:
		return vfs.Errorf(syscall.EISDIR, "this URL ends in a slash, and a folder cannot be written; add the file's name")
	}
	if u.target, err = q.locate(q.path); err != nil {
		return err
	}
	if limit := q.payloadLimit; u.target.info.Action && u.expected > limit {
		return vfs.Errorf(syscall.EFBIG, "the payload is larger than the limit of %d bytes; nothing was sent", limit)
	}
	switch {
	case u.target.info.Content == vfs.ContentSnapshot:
		return q.unlocked(&u.target) // its conditions may cost a read, so they wait for the end
	case u.kind() == vfs.KindBackend:
		return u.claim() // custom storage may read the body under a lock of its own
	}
	return q.mayWrite(&u.target)
}

func (u *upload) kind() vfs.Kind {
	if !u.target.absent {
		return u.target.info.Kind
	}
	folder, _ := u.q.client.Stat(u.q.ctx, path.Dir(u.target.path)) // the write will report a failure
	return folder.Kind
}

func (u *upload) Read(p []byte) (n int, err error) {
	if u.ended != nil {
		return 0, u.ended
	}
	n, err = u.q.body.Read(p)
	u.received += int64(n)
	switch {
	case err == nil:
	case err != io.EOF:
		u.ended = bodyFailure(err)
	case u.expected > 0 && u.received != u.expected:
		u.ended = bodyFailure(io.ErrUnexpectedEOF)
	default:
		if u.ended = u.claim(); u.ended == nil {
			u.ended = io.EOF
		}
	}
	return n, u.ended
}

// WriteTo spares a backend's io.Copy a new buffer for each upload.
func (u *upload) WriteTo(w io.Writer) (int64, error) { return copyPooled(w, u) }

// claim checks for the last time, and keeps other writers out until release.
func (u *upload) claim() (err error) {
	q := u.q
	switch {
	case u.turn != nil, u.target.info.Content == vfs.ContentFlow: // a stream's records are stored as they come
		return nil
	case !u.stores() && !q.conditional():
		return q.tokenGiven(u.target.real, u.target.path) // plain actions run side by side
	}
	if u.turn, err = q.takeTurn(u.target.real); err != nil {
		return err
	}
	if u.target.absent || q.conditional() {
		if u.target, err = q.locate(q.path); err != nil {
			return err
		}
	}
	return q.mayWrite(&u.target)
}

func (u *upload) release() {
	if u.turn != nil {
		u.turn.Close()
	}
}

// takeTurn waits until no other request is committing a change to the real path.
func (q *request) takeTurn(real string) (*flock.Owner[string], error) {
	turn := q.commits.NewOwner()
	return turn, turn.Lock(q.ctx, real, flock.Exclusive)
}

// created answers for a new resource.
func (q *request) created(r *resource) {
	q.props.drop(r.real, false) // of a namesake that was removed on the host
	q.locks.extend(q.ctx, r.real)
	q.w.WriteHeader(http.StatusCreated)
}
