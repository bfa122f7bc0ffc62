package webdav

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// maxCopyEntries bounds the plan of a copy, which links can multiply.
const maxCopyEntries = 250_000

// transfer is one COPY or MOVE.
type transfer struct {
	*request
	moves, deep, overwrite bool
	// from is the source: for a move the entry itself, for a copy what it leads to.
	from resource
	// to is the destination's own entry.
	to resource
}

func (q *request) transfer() error {
	t := &transfer{request: q, moves: q.r.Method == "MOVE"}
	if err := t.readHeaders(); err != nil {
		return err
	}
	turn, err := q.takeTurn(q.ownPath(t.to.path))
	if err != nil {
		return err
	}
	defer turn.Close()
	if err := t.admit(); err != nil {
		return err
	}
	var failed []*member
	if t.moves {
		failed, err = t.move()
	} else {
		failed, err = t.copy()
	}
	switch {
	case err != nil && t.to.absent:
		return q.creating(t.to.path, err)
	case err != nil:
		return err
	}
	q.locks.extend(q.ctx, t.to.real)
	switch {
	case failed != nil:
		q.w.Header().Set("X-Errno", vfs.CodeName(vfs.Code(failed[0].err)))
		reply := q.multistatus()
		for _, m := range failed {
			reply.failure(&m.resource, m.err)
		}
		reply.end()
	case t.to.absent:
		q.w.WriteHeader(http.StatusCreated)
	default:
		q.w.WriteHeader(http.StatusNoContent)
	}
	return nil
}

func (t *transfer) readHeaders() error {
	overwrite := strings.ToUpper(t.header("Overwrite"))
	if overwrite != "" && overwrite != "T" && overwrite != "F" {
		return invalid("Overwrite must be T or F")
	}
	if t.header("Destination") == "" {
		return invalid("%s needs a Destination header", t.r.Method)
	}
	depth, err := t.depth("0")
	if err != nil {
		return err
	}
	t.overwrite, t.deep = overwrite != "F", depth == infinity
	t.to.path, err = t.referenced(t.header("Destination"))
	return err
}

func (t *transfer) admit() (err error) {
	if t.from, err = t.target(); err != nil {
		return err
	}
	if err := t.precondition(&t.from); err != nil {
		return err
	}
	content := t.from.real
	if t.moves {
		if !t.deep && t.from.isDir() {
			return invalid("a folder moves with all in it; leave out the Depth header")
		}
		if t.from, err = t.entry(t.path); err == nil {
			err = t.mayRemove(&t.from)
		}
		if err != nil {
			return err
		}
	}
	t.to, err = t.entry(t.to.path)
	switch t.to.absent = isMissing(err); {
	case err != nil && !t.to.absent:
		return err
	case within(t.to.real, t.from.real) && (t.deep || t.to.real == t.from.real), within(t.from.real, t.to.real), within(content, t.to.real), within(t.path, t.to.path):
		return refuse(http.StatusForbidden, syscall.EINVAL, "the source and the destination are the same, or one is inside the other")
	case t.to.absent:
		return t.unlocked(&t.to)
	case !t.overwrite:
		return errExists
	case t.moves || t.from.isDir() || t.to.isDir():
		return t.mayRemove(&t.to)
	}
	// A file is copied by writing, which follows a link.
	written, err := t.locate(t.to.path)
	if err != nil {
		return err
	}
	if t.to = written; written.isDir() {
		return vfs.Errorf(syscall.EISDIR, "the destination is a link to a folder; delete it first")
	}
	return t.unlocked(&written)
}

// move tries the rename first, so that the filesystem has allowed it before
// anything that is in the way is removed.
func (t *transfer) move() (failed []*member, err error) {
	rename := func() error {
		return t.client.Rename(t.ctx, t.from.path, t.to.path, vfs.RenameOptions{NoReplace: !t.overwrite})
	}
	err = rename()
	switch code := vfs.Code(err); {
	case code == syscall.EEXIST && !t.overwrite:
		return nil, errExists
	case code == syscall.EXDEV:
		if failed, err = t.copy(); failed != nil || err != nil {
			return failed, err // and the source stays whole
		}
		// The copy is whole, so it gets the properties even if a part of the source stays.
		t.props.move(t.ctx, t.from.real, t.to.real, t.from.isDir() || t.to.isDir())
		if err = t.remove(&t.from); err == nil {
			t.locks.drop(t.from.real, true)
		}
		return nil, err
	case !t.to.absent && (code == syscall.ENOTEMPTY || code == syscall.EEXIST || code == syscall.EISDIR || code == syscall.ENOTDIR):
		if err = t.remove(&t.to); err == nil {
			err = rename()
		}
	}
	if err == nil {
		t.props.move(t.ctx, t.from.real, t.to.real, t.from.isDir() || t.to.isDir())
		t.locks.drop(t.from.real, true)
		t.locks.drop(t.to.real, false) // an editor saves by moving over the file that it has locked
	}
	return nil, err
}

// copy lists everything before it writes, or a link to the destination would feed it for ever.
func (t *transfer) copy() (failed []*member, err error) {
	var plan []*member
	if t.from.isDir() && t.deep {
		plan, err = t.below(&t.from, walk{limit: maxCopyEntries, follow: !t.moves, providers: true})
		if errors.Is(err, errTooMany) {
			err = vfs.Errorf(syscall.EFBIG, "the folder has more than %d entries below it; copy it in parts", maxCopyEntries)
		}
		if err != nil {
			return nil, err
		}
	}
	// A file replaces a file in one step. Anything else must be removed first.
	inTheWay := !t.to.absent && (t.from.info.Mode|t.to.info.Mode)&(fs.ModeDir|fs.ModeSymlink) != 0
	for _, m := range plan {
		if inTheWay && within(m.real, t.to.real) {
			return nil, refuse(http.StatusForbidden, syscall.EINVAL, "%s is a link into the destination, which would be deleted first", m.path)
		}
	}
	if err := t.copyOne(&t.from, t.to.path, t.to.real, inTheWay); err != nil {
		return nil, err
	}
	if inTheWay {
		t.locks.drop(t.to.real, false)
	}
	return t.copyAll(plan)
}

// copyAll returns the members that failed, without those inside a folder that did.
func (t *transfer) copyAll(plan []*member) (failed []*member, err error) {
	lost := map[string]bool{}
	for _, m := range plan {
		if t.ctx.Err() != nil {
			return nil, t.ctx.Err()
		}
		if lost[path.Dir(m.path)] {
			lost[m.path] = true
			continue
		}
		rest := strings.TrimPrefix(m.path, strings.TrimSuffix(t.from.path, "/"))
		if m.err == nil {
			m.err = t.copyOne(&m.resource, t.to.path+rest, t.to.real+rest, false)
		}
		if m.err != nil {
			failed, lost[m.path] = append(failed, m), true
		}
	}
	return failed, nil
}

// copyOne copies a file, a link, or a folder without its content.
func (t *transfer) copyOne(from *resource, to, real string, inTheWay bool) (err error) {
	// What is in the way goes only once the source has proved readable.
	var write func() error
	switch mode := from.info.Mode; {
	case from.isDir():
		write = func() error { return t.client.Mkdir(t.ctx, to, copiedMode(from)|0o700) }
	case mode&fs.ModeSymlink != 0 && t.moves:
		var target string
		target, err = t.client.Readlink(t.ctx, from.path)
		write = func() error { return t.client.Symlink(t.ctx, target, to) }
	default:
		var file *vfs.Handle
		if file, err = t.client.Open(t.ctx, from.path, os.O_RDONLY, 0); err != nil {
			return err
		}
		defer file.Abort()
		if info, err := file.Stat(); err != nil {
			return err
		} else if info.Content == vfs.ContentFlow {
			return vfs.Errorf(syscall.EPERM, "copying a stream would take from it; copy its .peek view")
		}
		write = func() error {
			_, err := t.client.WriteFrom(t.ctx, to, file.IO(t.ctx), vfs.WriteOptions{Mode: copiedMode(from)})
			return err
		}
	}
	if err == nil && inTheWay {
		err = t.remove(&t.to)
	}
	if err == nil {
		err = write()
	}
	if err != nil {
		return err
	}
	if t.moves {
		_ = t.client.SetAttr(t.ctx, to, vfs.Attr{ModTime: from.info.ModTime}) // not all storage can
		return nil
	}
	return t.props.copy(t.ctx, t.who, from.real, real)
}

// copiedMode keeps a private file private. The copy of a mount is an ordinary file.
func copiedMode(from *resource) fs.FileMode {
	if from.info.Content == vfs.ContentStored {
		return from.info.Mode.Perm()
	}
	return from.info.Mode.Perm() | 0o600
}
