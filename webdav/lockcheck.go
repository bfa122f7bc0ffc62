package webdav

import (
	"math"
	"net/http"
	"path"
	"slices"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// mayWrite checks the conditions and the locks of a request that writes or makes r.
func (q *request) mayWrite(r *resource) error {
	if err := q.precondition(r); err != nil {
		return err
	}
	return q.unlocked(r)
}

// unlocked checks that no lock keeps the request from writing or making r.
func (q *request) unlocked(r *resource) error {
	if !r.absent {
		return q.free(r.real, r.path)
	}
	// What a profile hides is absent, and a 423 would give it away. Writing it fails anyway.
	if q.client.Access(q.ctx, path.Dir(r.path), 0) != nil {
		return nil
	}
	if err := q.tokenGiven(path.Dir(r.real), r.path); err != nil {
		return err
	}
	if _, err := q.fs.Lstat(q.ctx, r.real); err == nil {
		return nil
	}
	return q.tokenGiven(r.real, r.path)
}

// mayRemove checks the locks of an entry, of its folder and of all below it.
func (q *request) mayRemove(entry *resource) error {
	if entry.info.Content != vfs.ContentStored {
		return nil // the filesystem will refuse, and say why
	}
	if err := q.tokenGiven(path.Dir(entry.real), entry.path); err != nil {
		return err
	}
	if !entry.isDir() && !entry.info.Mode.IsRegular() {
		return nil // the locks of a link are those of its target, which stays
	}
	if err := q.free(entry.real, entry.path); err != nil || !entry.isDir() {
		return err
	}
	for _, l := range q.locks.inside(entry.real) {
		if err := q.tokenGiven(l.root, entry.path); err != nil {
			return err
		}
	}
	members, err := q.below(entry, walk{limit: math.MaxInt})
	if err != nil && vfs.Code(err) != syscall.EACCES { // a folder that cannot be listed can still be moved
		return err
	}
	for _, m := range members {
		if holders, _ := q.foreignHolders(m.real); holders > 0 && !m.link {
			return errHeld
		}
	}
	return nil
}

var errHeld = vfs.Errorf(syscall.EAGAIN, "this is locked through another front end, such as the mount; try later")

func (q *request) free(real, name string) error {
	if err := q.tokenGiven(real, name); err != nil {
		return err
	}
	if holders, _ := q.foreignHolders(real); holders > 0 {
		return errHeld
	}
	return nil
}

// tokenGiven checks the WebDAV locks on a real path. A refusal names only name,
// which the caller has given, as its profile may hide the rest.
func (q *request) tokenGiven(real, name string) error {
	if locks := q.locks.covering(real); locks == nil || slices.ContainsFunc(locks, q.submits) {
		return nil
	}
	return refuse(http.StatusLocked, syscall.EAGAIN, "this is locked; if the lock is yours, send its token in an If header").
		naming("<D:lock-token-submitted><D:href>" + q.href(name, false) + "</D:href></D:lock-token-submitted>")
}

// foreignHolders counts the locks on a real path that were not taken through this handler.
func (q *request) foreignHolders(real string) (holders int, shared bool) {
	if holders, shared = q.client.Locked(q.ctx, real); holders > 0 {
		holders -= q.locks.ownHolders(real)
	}
	return holders, shared
}
