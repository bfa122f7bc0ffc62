package bridge

import (
	"io/fs"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

type at struct{ Path text }

func (a at) path() string { return string(a.Path) }

// mode is permission bits as POSIX numbers them.
type mode uint32

var specialBits = map[mode]fs.FileMode{0o4000: fs.ModeSetuid, 0o2000: fs.ModeSetgid, 0o1000: fs.ModeSticky}

func (m *mode) or(usual fs.FileMode) fs.FileMode {
	if m == nil {
		return usual
	}
	out := fs.FileMode(*m).Perm()
	for bit, flag := range specialBits {
		if *m&bit != 0 {
			out |= flag
		}
	}
	return out
}

func modeOf(m fs.FileMode) mode {
	out := mode(m.Perm())
	for bit, flag := range specialBits {
		if m&flag != 0 {
			out |= bit
		}
	}
	return out
}

type info struct {
	Name   text     `json:"name"`
	Type   string   `json:"type"`
	Mode   mode     `json:"mode"`
	Size   int64    `json:"size"`
	Mtime  int64    `json:"mtime"`
	Atime  int64    `json:"atime"`
	Ctime  int64    `json:"ctime"`
	UID    uint32   `json:"uid"`
	GID    uint32   `json:"gid"`
	Links  uint32   `json:"links"`
	Kind   vfs.Kind `json:"kind"`
	Action bool     `json:"action"`
}

func infoOf(i vfs.Info) info {
	kind := "file"
	if i.IsDir() {
		kind = "dir"
	} else if i.Mode&fs.ModeSymlink != 0 {
		kind = "link"
	}
	return info{text(i.Name), kind, modeOf(i.Mode), i.Size, i.ModTime.UnixMicro(), i.AccessTime.UnixMicro(),
		i.ChangeTime.UnixMicro(), i.UID, i.GID, i.Links, i.Kind, i.Action}
}

func described(i vfs.Info, err error) (any, error) { return infoOf(i), err }
func named(path string, err error) (any, error)    { return text(path), err }

func timeOf(micros *int64) time.Time {
	if micros == nil {
		return time.Time{}
	}
	return time.UnixMicro(*micros)
}

func (f *filesystem) read(c *call, a at) (any, error) {
	loan, err := f.tree.Borrow(c, a.path())
	c.undo = func() { loan.Settle(false) }
	c.keep = func() {
		if !loan.Shared() {
			loan.Settle(true)
			return
		}
		f.settling.RLock()
		go func() {
			defer f.settling.RUnlock()
			loan.Settle(true)
		}()
	}
	return loan.Data, err
}

var treeMethods = methods[*filesystem]{
	"read":     typed((*filesystem).read),
	"stat":     typed(func(f *filesystem, c *call, a at) (any, error) { return described(f.tree.Stat(c, a.path())) }),
	"lstat":    typed(func(f *filesystem, c *call, a at) (any, error) { return described(f.tree.Lstat(c, a.path())) }),
	"exists":   typed(func(f *filesystem, c *call, a at) (any, error) { return f.tree.Exists(c, a.path()) }),
	"readlink": typed(func(f *filesystem, c *call, a at) (any, error) { return named(f.tree.Readlink(c, a.path())) }),
	"realpath": typed(func(f *filesystem, c *call, a at) (any, error) { return named(f.tree.RealPath(c, a.path())) }),
	"list": typed(func(f *filesystem, c *call, a at) (any, error) {
		entries, err := f.tree.ReadDir(c, a.path())
		infos := make([]info, len(entries))
		for i, entry := range entries {
			infos[i] = infoOf(entry.Info())
		}
		return infos, err
	}),
	"walk": typed(func(f *filesystem, c *call, a at) (any, error) {
		infos := []info{}
		for entry, err := range f.tree.Walk(c, a.path()) {
			if err != nil {
				return nil, err
			}
			if len(infos) == f.tree.Config().Limits.Listing {
				return nil, &vfs.Error{Code: syscall.EFBIG, Path: a.path(), Reason: "there is more below it than one listing may hold"}
			}
			found := infoOf(entry.Info())
			found.Name = text(entry.Path())
			infos = append(infos, found)
		}
		return infos, nil
	}),
	"access": typed(func(f *filesystem, c *call, a struct {
		at
		Mode vfs.Access
	}) (any, error) {
		return nil, f.tree.Access(c, a.path(), a.Mode)
	}),
	"space": typed(func(f *filesystem, c *call, a at) (any, error) {
		total, free, err := f.tree.Space(c, a.path())
		return []int64{total, free}, err
	}),
	"write": typed(func(f *filesystem, c *call, a struct {
		at
		Append, Exclusive bool
		Mode              *mode
	}) (any, error) {
		return f.tree.WriteFile(c, a.path(), c.data, vfs.WriteOptions{Append: a.Append, Exclusive: a.Exclusive, Mode: a.Mode.or(0)})
	}),
	"mkdir": typed(func(f *filesystem, c *call, a struct {
		at
		Mode    *mode
		Parents bool
	}) (any, error) {
		if a.Parents {
			return nil, f.tree.MkdirAll(c, a.path(), a.Mode.or(0o755))
		}
		return nil, f.tree.Mkdir(c, a.path(), a.Mode.or(0o755))
	}),
	"remove": typed(func(f *filesystem, c *call, a struct {
		at
		vfs.RemoveOptions
	}) (any, error) {
		return nil, f.tree.Remove(c, a.path(), a.RemoveOptions)
	}),
	"rename": typed(func(f *filesystem, c *call, a struct {
		at
		To text
		vfs.RenameOptions
	}) (any, error) {
		return nil, f.tree.Rename(c, a.path(), string(a.To), a.RenameOptions)
	}),
	"link": typed(func(f *filesystem, c *call, a struct{ Path, To text }) (any, error) {
		return nil, f.tree.Link(c, string(a.Path), string(a.To))
	}),
	"symlink": typed(func(f *filesystem, c *call, a struct{ Path, Target text }) (any, error) {
		return nil, f.tree.Symlink(c, string(a.Target), string(a.Path))
	}),
	"truncate": typed(func(f *filesystem, c *call, a struct {
		at
		Size int64
	}) (any, error) {
		return nil, f.tree.Truncate(c, a.path(), a.Size)
	}),
	"setattr": typed(func(f *filesystem, c *call, a struct {
		at
		Mode         *mode
		UID, GID     *uint32
		Atime, Mtime *int64
	}) (any, error) {
		attr := vfs.Attr{UID: a.UID, GID: a.GID, AccessTime: timeOf(a.Atime), ModTime: timeOf(a.Mtime)}
		if a.Mode != nil {
			attr.Mode = new(a.Mode.or(0))
		}
		return nil, f.tree.SetAttr(c, a.path(), attr)
	}),
	"open":      typed((*filesystem).open),
	"lock":      typed((*filesystem).lock),
	"subscribe": typed((*filesystem).subscribe),
	"shell":     typed((*filesystem).shell),
	"toolkit":   typed((*filesystem).toolkit),
}
