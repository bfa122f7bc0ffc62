package vfs

import (
	"cmp"
	"context"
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
		if old, ok := previous.(*stored); ok && old.entry.Kind == KindHostDir && old.entry.Root == m.entry.Root {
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
	build: func(_ builder, m *mount, _ node) (node, error) { return newStored(m, m.entry.Backend), nil },
}

// stored is a tree that a backend keeps.
type stored struct {
	entry   *MountEntry
	owner   perms
	backend storage.Backend
}

func newStored(m *mount, backend storage.Backend) *stored {
	return &stored{entry: m.entry, owner: m.perms, backend: backend}
}

func (s *stored) sharesBackend(other node) bool {
	o, ok := other.(*stored)
	return ok && identical(o.backend, s.backend)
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

func (s *stored) entryOf(path string, info storage.Info, parent perms) *storedEntry {
	e := &storedEntry{Info: info, name: s.nameOf(path), parent: parent, perms: perms{info.Mode, s.owner.uid, s.owner.gid}}
	// What this process owns on the host, the tree's owner owns here.
	onHost := s.entry.Kind == KindHostDir
	if info.HasOwner && (!onHost || info.UID != processUID) {
		e.perms.uid = info.UID
	}
	if info.HasOwner && (!onHost || info.GID != processGID) {
		e.perms.gid = info.GID
	}
	if e.name == "." && s.entry.Mode != 0 {
		e.perms.mode = s.owner.mode
	}
	return e
}

func (s *stored) root(ctx context.Context, at place) (place, error) {
	info, err := s.backend.Lstat(ctx, ".")
	if err != nil {
		return place{}, err
	}
	at.stored = s.entryOf(at.path, info, perms{})
	return at, nil
}

func (s *stored) child(ctx context.Context, dir place, path string) (place, error) {
	at := place{path: path, mount: dir.mount, table: dir.table}
	info, err := s.backend.Lstat(ctx, s.nameOf(path))
	switch {
	case Code(err) == syscall.ENOENT:
		at.stored = &storedEntry{name: s.nameOf(path), parent: dir.perms(), absent: true}
		return at, errAbsent
	case err != nil:
		return place{}, err
	}
	at.stored = s.entryOf(path, info, dir.perms())
	return at, nil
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
	links, ok := s.backend.(storage.Symlinker)
	if !ok {
		return "", errUnsupported("symbolic links")
	}
	target, err := links.Readlink(ctx, at.stored.name)
	if err == nil {
		err = s.confine(ctx, at.stored.name, target)
	}
	if err != nil {
		return "", err
	}
	return target, nil
}

func errUnsupported(what string) error {
	return Errorf(syscall.ENOTSUP, "the storage behind this folder has no %s", what)
}

var errEscapes = Errorf(syscall.EACCES, "the link leads out of its folder on the host, which is not allowed; use a relative target inside it")

// confine refuses a link at name that could leave a confined backend. The
// kernel follows links itself, so the text alone must be safe: ".." may only
// undo a step into a real folder.
func (s *stored) confine(ctx context.Context, name, target string) error {
	if c, ok := s.backend.(storage.Confiner); !ok || !c.Confined() {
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
	if attrs, ok := s.backend.(storage.AttrSetter); ok && c.who.UID != s.owner.uid {
		_ = attrs.SetAttr(ctx, at.stored.name, storage.Attr{UID: &c.who.UID, GID: &c.who.GID}) // only root may, on the host
	}
}
