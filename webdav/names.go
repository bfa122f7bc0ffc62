package webdav

import (
	"io"
	"io/fs"
	"net/http"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

func (q *request) mkcol() error {
	if n, _ := io.ReadFull(q.body, make([]byte, 1)); n > 0 {
		return refuse(http.StatusUnsupportedMediaType, syscall.EINVAL, "MKCOL takes no body")
	}
	r, err := q.locate(q.path)
	if err == nil && r.absent {
		err = q.mayWrite(&r)
	}
	if err != nil {
		return err
	}
	switch err := q.client.Mkdir(q.ctx, q.path, 0o755); {
	case vfs.Code(err) == syscall.EEXIST:
		return &refusal{status: http.StatusMethodNotAllowed, cause: err}
	case err != nil:
		return q.creating(q.path, err)
	}
	q.created(&r)
	return nil
}

func (q *request) delete() error {
	turn, err := q.takeTurn(q.ownPath(q.path))
	if err != nil {
		return err
	}
	defer turn.Close()
	entry, err := q.entry(q.path)
	r := entry
	if err == nil && entry.info.Mode&fs.ModeSymlink != 0 {
		if target, err := q.resolve(q.ctx, q.path); err == nil { // a broken link can still be removed
			r = target
		}
	}
	if err = q.found(&r, err); err == nil && r.isDir() {
		_, err = q.depth()
	}
	if err != nil {
		return err
	}
	if err := q.precondition(&r); err != nil {
		return err
	}
	if err := q.mayRemove(&entry); err != nil {
		return err
	}
	if err := q.remove(&entry); err != nil {
		return err
	}
	q.locks.drop(entry.real, true)
	q.w.WriteHeader(http.StatusNoContent)
	return nil
}

// entry describes a name itself, without following it.
func (q *request) entry(name string) (r resource, err error) {
	r = resource{path: name, real: q.ownPath(name)}
	r.info, err = q.client.Lstat(q.ctx, name)
	return r, err
}

// remove removes an entry with all below it, and their properties.
func (q *request) remove(entry *resource) error {
	err := q.client.Remove(q.ctx, entry.path, vfs.RemoveOptions{Recursive: true})
	if err == nil {
		q.props.drop(entry.real, entry.isDir())
	} else if entry.isDir() && entry.info.Content == vfs.ContentStored {
		q.props.sweep(q.ctx, entry.real) // a part of it may be gone
	}
	return err
}
