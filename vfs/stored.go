package vfs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs/storage"
	"github.com/skills-fs/skills-fs/vfs/storage/hostdir"
	"github.com/skills-fs/skills-fs/vfs/storage/memory"
)

var memoryKind = kind{
	mode: fs.ModeDir | 0o755, content: ContentStored,
	check: (*entryCheck).needFixedPath,
	build: func(_ builder, m *mount, previous node) (node, error) {
		if old, ok := previous.(*stored); ok && old.entry.Kind == KindMemory {
			return newStored(m, old.backend), nil
		}
		return newStored(m, memory.New(memoryCapacity(m.entry))), nil
	},
}

func memoryCapacity(entry *MountEntry) int64 { return cmp.Or(entry.Capacity, 256<<20) }

var hostDirKind = kind{
	mode: fs.ModeDir | 0o755, content: ContentStored,
	check: func(c *entryCheck) {
		if c.needFixedPath(); c.Root == "" {
			c.fail("root", "a hostdir needs its folder on the host; set root")
		}
	},
	build: func(_ builder, m *mount, previous node) (node, error) {
		if old, ok := previous.(*stored); ok && old.entry.Kind == KindHostDir && old.entry.Root == m.entry.Root && !outdated(old) {
			return newStored(m, old.backend), nil
		}
		backend, err := hostdir.Open(m.entry.Root)
		if err != nil {
			return nil, err
		}
		return newStored(m, backend), nil
	},
}

var backendKind = kind{
	mode: fs.ModeDir | 0o755, content: ContentStored,
	check: func(c *entryCheck) {
		if c.needFixedPath(); c.Backend == nil {
			c.fail("kind", "a backend mount needs its Backend")
		}
	},
	build: func(b builder, m *mount, previous node) (node, error) {
		if old, ok := previous.(*stored); ok && identical(old.entry.Backend, m.entry.Backend) {
			return newStored(m, old.backend), nil // with its open files
		}
		return newStored(m, completeBackend(m.entry.Backend, &b.fs.config)), nil
	},
}

// stored is a tree that a backend keeps.
type stored struct {
	entry   *MountEntry
	owner   perms
	backend fullBackend
}

func newStored(m *mount, backend fullBackend) *stored {
	return &stored{entry: m.entry, owner: m.perms, backend: backend}
}

func (s *stored) sharesBackend(other node) bool {
	o, ok := other.(*stored)
	return ok && o.backend == s.backend
}

// outdated reports whether a node must be made anew although its entry is the same.
func outdated(n node) bool {
	s, ok := n.(*stored)
	return ok && s.entry.Kind == KindHostDir && s.backend.(*hostdir.Backend).Replaced()
}

func (s *stored) start() {
	if s.entry.Kind == KindMemory {
		s.backend.(*memory.Backend).SetCapacity(memoryCapacity(s.entry))
	}
}

func (s *stored) stop(successor node) {
	if s.entry.Kind == KindHostDir && !s.sharesBackend(successor) {
		_ = s.backend.(*hostdir.Backend).Close() // a folder has nothing to flush
	}
}

// storedEntry is a place in a backend.
type storedEntry struct {
	storage.Info
	name    string // as the backend knows it
	perms   perms
	parent  perms
	absent  bool // it is yet to be made, so only name and parent are set
	wantDir bool // its path was spelled as a folder's
	leapt   bool // parent is not set
}

func (e *storedEntry) complete(info *Info) {
	if !e.AccessTime.IsZero() {
		info.AccessTime = e.AccessTime
	}
	if !e.ChangeTime.IsZero() {
		info.ChangeTime = e.ChangeTime
	}
	if info.ID = e.ID; e.ID != 0 {
		info.Links = e.Links
	}
}

func (s *stored) nameOf(path string) string {
	return cmp.Or(strings.TrimPrefix(path[len(s.entry.Path):], "/"), ".")
}

var processUID, processGID = uint32(os.Getuid()), uint32(os.Getgid())

const permBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

func (s *stored) permsOf(name string, info *storage.Info) perms {
	p := perms{info.Mode, s.owner.uid, s.owner.gid}
	// What this process owns on the host, the tree's owner owns here.
	onHost := s.entry.Kind == KindHostDir
	if info.HasOwner && (!onHost || info.UID != processUID) {
		p.uid = info.UID
	}
	if info.HasOwner && (!onHost || info.GID != processGID) {
		p.gid = info.GID
	}
	if s.configures(name) {
		p.mode = s.owner.mode
	}
	return p
}

// configures reports whether the mode of name is the mount's, not the backend's.
func (s *stored) configures(name string) bool { return name == "." && s.entry.Mode != 0 }

func (s *stored) fill(e *storedEntry, name string, info *storage.Info, parent perms) {
	e.Info, e.name, e.parent, e.perms = *info, name, parent, s.permsOf(name, info)
}

func (s *stored) entryOf(path string, info storage.Info, parent perms) *storedEntry {
	e := new(storedEntry)
	s.fill(e, s.nameOf(path), &info, parent)
	return e
}

func (s *stored) root(ctx context.Context, at place) (place, error) {
	if s.entry.Kind != KindMemory {
		if err := mayWait(ctx); err != nil {
			return place{}, err
		}
	}
	info, err := s.backend.Lstat(ctx, ".")
	if err != nil {
		return place{}, err
	}
	at.stored = s.entryOf(at.path, info, perms{})
	return at, nil
}

// child uses up dir, so that a walk of any depth allocates one entry.
func (s *stored) child(ctx context.Context, dir place, path string) (place, error) {
	at, name, parent := dir, s.nameOf(path), dir.stored.perms
	at.path = path
	info, err := s.backend.Lstat(ctx, name)
	switch {
	case err == nil:
		s.fill(at.stored, name, &info, parent)
		return at, nil
	case Code(err) == syscall.ENOENT:
		*at.stored = storedEntry{name: name, parent: parent, absent: true}
		return at, errAbsent
	}
	return place{}, err
}

func (s *stored) describe(at place) (int64, time.Time) {
	if at.stored == nil {
		return NominalSize, time.Time{}
	}
	return at.stored.Size, at.stored.ModTime
}

func (s *stored) list(ctx context.Context, _ Client, at place, add func(listed)) error {
	for info, err := range s.backend.ReadDir(ctx, at.stored.name) {
		if err != nil {
			return err
		}
		add(listed{name: info.Name, stored: &info})
	}
	return nil
}

func (s *stored) view(ctx context.Context, _ Client, at place) ([]byte, error) {
	return s.backend.ReadFile(ctx, at.stored.name)
}

func (s *stored) target(ctx context.Context, at place) (string, error) {
	target, err := s.backend.Readlink(ctx, at.stored.name)
	if err == nil {
		err = s.confine(ctx, at.stored.name, target)
	}
	if err != nil {
		return "", err
	}
	return target, nil
}

// ErrLinkEscapes is the cause of the EACCES for a link that could leave a host folder.
var ErrLinkEscapes = errors.New("the link leads out of its folder on the host")

var errEscapes = Errorf(syscall.EACCES, "%w, which is not allowed; use a relative target inside it", ErrLinkEscapes)

// confine refuses a link at name that could leave a confined backend. The
// kernel follows links itself, so the text alone must be safe: ".." may only
// undo a step into a real folder.
func (s *stored) confine(ctx context.Context, name, target string) error {
	if !s.backend.Confined() {
		return nil
	}
	if strings.HasPrefix(target, "/") {
		return errEscapes
	}
	reached := strings.Split(name, "/")
	reached = reached[:len(reached)-1]
	known := len(reached) // this many are real folders
	for segment := range strings.SplitSeq(target, "/") {
		switch {
		case segment == "" || segment == ".":
		case segment != "..":
			reached = append(reached, segment)
		case len(reached) == 0:
			return errEscapes
		default:
			for ; known < len(reached); known++ {
				if info, err := s.backend.Lstat(ctx, strings.Join(reached[:known+1], "/")); err != nil || !info.Mode.IsDir() {
					return errEscapes
				}
			}
			reached, known = reached[:known-1], known-1
		}
	}
	return nil
}

// adopt gives a new entry to the caller that made it, where the backend can.
func (s *stored) adopt(ctx context.Context, c Client, at place) {
	uid, gid := c.who.UID, c.who.GID
	if parent := at.stored.parent; parent.mode&fs.ModeSetgid != 0 {
		gid = parent.gid
	}
	if uid != s.owner.uid || gid != s.owner.gid {
		// The entry exists, so an interruption must not leave it to another owner.
		_ = s.backend.SetAttr(context.WithoutCancel(ctx), at.stored.name, storage.Attr{UID: new(uid), GID: new(gid)}) // only root may, on the host
	}
}
