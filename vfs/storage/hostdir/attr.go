package hostdir

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

const (
	setID    = fs.ModeSetuid | fs.ModeSetgid
	permBits = fs.ModePerm | fs.ModeSticky | setID
	fileBits = permBits &^ setID
)

// SetAttr changes an entry's mode, owner or times, as far as the host lets this
// process.
func (b *Backend) SetAttr(_ context.Context, name string, attr storage.Attr) error {
	return b.at(name, func(dir folder, base string) error {
		info, err := dir.lstat(base)
		if err != nil {
			return err
		}
		if attr.Mode != nil && info.Mode.Type() == fs.ModeSymlink {
			return syscall.ENOTSUP
		}
		return apply(attr, info.Mode.IsDir(),
			func(uid, gid int) error { return b.root.Lchown(name, uid, gid) },
			func(mode fs.FileMode) error { return b.root.Chmod(name, mode) },
			func() error { return dir.setTimes(base, attr.AccessTime, attr.ModTime) })
	})
}

func (f *file) SetAttr(attr storage.Attr) error {
	return bare(apply(attr, false, f.os.Chown, f.os.Chmod,
		func() error { return setFileTimes(f.os, attr.AccessTime, attr.ModTime) }))
}

// apply makes the calls that attr needs. The owner comes first, as it is the
// likeliest to be refused.
func apply(attr storage.Attr, isDir bool, chown func(uid, gid int) error, chmod func(fs.FileMode) error, setTimes func() error) error {
	if attr.UID != nil || attr.GID != nil {
		if err := chown(idOrSame(attr.UID), idOrSame(attr.GID)); err != nil {
			return err
		}
	}
	if attr.Mode != nil {
		allowed := fileBits
		if isDir {
			allowed = permBits
		}
		if err := chmod(*attr.Mode & allowed); err != nil {
			return err
		}
	}
	if attr.AccessTime.IsZero() && attr.ModTime.IsZero() {
		return nil
	}
	return setTimes()
}

func idOrSame(id *uint32) int {
	if id == nil {
		return -1
	}
	return int(*id)
}

// unlessModeless forgives the failure to set the mode of an entry that this
// process has just made: only a filesystem without modes, such as FAT, refuses.
func unlessModeless(err error) error {
	if errors.Is(err, syscall.EPERM) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
