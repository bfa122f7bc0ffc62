// Package hostdir is a storage backend for a folder of the host that no path or
// symbolic link escapes. An attempt fails with EACCES.
//
// The folder is held open, and only [Backend.Replaced] uses its path again, so the backend
// keeps working when the folder is moved or a mount covers it. Errors are bare
// codes that never show that path.
//
// Modes are exact whatever the umask, except that a file is never made setuid
// or setgid, and loses those bits when it is written. FIFOs, sockets and
// devices are listed, but opening one fails with EACCES.
package hostdir

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

// Backend is a folder of the host. Make one with [Open].
type Backend struct {
	root    *os.Root
	escapes error // what root says of a name that leaves it; package os does not export it
	host    host
	// path is where it was opened, and real is that with its links resolved.
	path, real string
}

var _ interface {
	storage.Backend
	storage.Opener
	storage.Symlinker
	storage.HardLinker
	storage.AttrSetter
	storage.Sizer
	storage.Confiner
} = (*Backend)(nil)

// Open opens the folder root, which must exist. Its error is the only one of
// this package that names root.
func Open(root string) (*Backend, error) {
	if root == "" {
		return nil, &fs.PathError{Op: "open", Path: root, Err: syscall.ENOENT}
	}
	// With the dot, a FIFO is refused and not waited for.
	r, err := os.OpenRoot(root + "/.")
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: root, Err: bare(err)}
	}
	_, escapes := r.Lstat("..")
	b := &Backend{root: r, escapes: bare(escapes)}
	if b.path, err = filepath.Abs(root); err == nil {
		b.real, _ = filepath.EvalSymlinks(b.path) // only a hint, for Replaced
		err = b.host.init(r)
	}
	if err != nil {
		return nil, errors.Join(&fs.PathError{Op: "open", Path: root, Err: bare(err)}, r.Close())
	}
	return b, nil
}

// Close releases the folder. Files that are open stay usable.
func (b *Backend) Close() error {
	return errors.Join(bare(b.host.close()), bare(b.root.Close()))
}

// Confined is true: links must stay inside the folder.
func (*Backend) Confined() bool { return true }

// Replaced reports whether the path that was opened now leads to another folder.
// A filesystem that has been mounted over the path does not count: it may be
// the very one that serves this folder.
func (b *Backend) Replaced() bool {
	now, err := os.Stat(b.path)
	if err != nil {
		return false
	}
	held, err := b.root.Stat(".")
	if err != nil || sameDevice(now, held) {
		return err != nil || !os.SameFile(now, held)
	}
	resolved, err := filepath.EvalSymlinks(b.path)
	return err == nil && resolved != b.real
}

// FollowsNoLinks reports whether a name that has a link on its way is always
// refused, as it is on Linux. Elsewhere a link that stays inside is followed.
func (b *Backend) FollowsNoLinks() bool { return b.host.followsNoLinks() }

// Space gives the size of the host's filesystem and the room left on it.
func (b *Backend) Space(context.Context) (total, free int64, err error) {
	total, free, err = b.host.space()
	return total, free, bare(err)
}

// bare strips the paths from an error of package os.
func bare(err error) error {
	switch e := err.(type) { //nolint:errorlint // what others have wrapped is theirs
	case *fs.PathError:
		return bare(e.Err)
	case *os.LinkError:
		return bare(e.Err)
	}
	return posix(err)
}

// refusal is bare for an error that may come from b.root.
func (b *Backend) refusal(err error) error {
	if err = bare(err); errors.Is(err, b.escapes) {
		return syscall.EACCES
	}
	return err
}

// split parts a name into its folder and its last segment.
func split(name string) (dir, base string, err error) {
	dir, base = ".", name
	if i := strings.LastIndexByte(name, '/'); i >= 0 {
		dir, base = name[:i], name[i+1:]
	}
	switch {
	case dir == "" || base == ".." || isDraft(base):
		err = syscall.EACCES
	case base == "":
		err = syscall.EINVAL
	}
	return dir, base, err
}

// at calls do with the folder that holds name, and name's last segment.
func (b *Backend) at(name string, do func(dir folder, base string) error) error {
	dir, base, err := split(name)
	if err != nil {
		return err
	}
	return b.refusal(b.host.in(dir, func(f folder) error { return do(f, base) }))
}

// Lstat describes one entry.
func (b *Backend) Lstat(_ context.Context, name string) (info storage.Info, err error) {
	err = b.at(name, func(dir folder, base string) error {
		info, err = dir.lstat(base)
		return err
	})
	return info, err
}

// ReadDir yields the entries of a folder as it reads them.
func (b *Backend) ReadDir(ctx context.Context, name string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		err := b.host.in(name, func(dir folder) error {
			for base, err := range names(dir) {
				if err != nil {
					return err
				}
				if err := ctx.Err(); err != nil {
					return err
				}
				if isDraft(base) {
					continue
				}
				info, err := dir.lstat(base)
				if errors.Is(err, fs.ErrNotExist) {
					continue // removed since it was listed
				}
				if err != nil || !yield(info, nil) {
					return err
				}
			}
			return nil
		})
		if err != nil {
			yield(storage.Info{}, b.refusal(err))
		}
	}
}

// names yields every name in dir, drafts too.
func names(dir folder) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		f, err := dir.open(".", os.O_RDONLY, 0)
		if err != nil {
			yield("", err)
			return
		}
		defer f.Close()
		for err == nil {
			var batch []string
			batch, err = f.Readdirnames(256)
			for _, base := range batch {
				if !yield(base, nil) {
					return
				}
			}
		}
		if !errors.Is(err, io.EOF) {
			yield("", err)
		}
	}
}

// Mkdir makes one folder.
func (b *Backend) Mkdir(_ context.Context, name string, perm fs.FileMode) error {
	return b.at(name, func(dir folder, base string) error {
		if err := b.root.Mkdir(name, perm.Perm()); err != nil {
			return err
		}
		info, err := dir.lstat(base)
		if err != nil {
			return err
		}
		// A folder inherits setgid from its parent.
		if want := perm&permBits | info.Mode&fs.ModeSetgid; info.Mode&permBits != want {
			return unlessModeless(b.root.Chmod(name, want))
		}
		return nil
	})
}

// Remove removes anything but a folder that has entries.
func (b *Backend) Remove(_ context.Context, name string) error {
	return b.at(name, func(dir folder, base string) error {
		return b.despiteDrafts(name, func() error { return dir.remove(base) })
	})
}

// Rename moves an entry as rename(2) does.
func (b *Backend) Rename(_ context.Context, oldName, newName string) error {
	return b.at(oldName, func(from folder, oldBase string) error {
		return b.at(newName, func(to folder, newBase string) error {
			return b.despiteDrafts(newName, func() error { return from.rename(oldBase, to, newBase) })
		})
	})
}

// Symlink stores target under a new name. The backend follows no link out of
// the folder, wherever it points.
func (b *Backend) Symlink(_ context.Context, target, name string) error {
	return b.at(name, func(folder, string) error { return b.root.Symlink(target, name) })
}

// Readlink gives the target of a symbolic link.
func (b *Backend) Readlink(_ context.Context, name string) (target string, err error) {
	err = b.at(name, func(folder, string) error {
		target, err = b.root.Readlink(name)
		return err
	})
	return target, err
}

// Link gives a file another name.
func (b *Backend) Link(_ context.Context, oldName, newName string) error {
	return b.at(oldName, func(folder, string) error {
		return b.at(newName, func(folder, string) error { return b.root.Link(oldName, newName) })
	})
}

// despiteDrafts runs do, which removes or replaces name. A folder that holds
// only drafts, as after a crash, looks empty, so it must act so too.
func (b *Backend) despiteDrafts(name string, do func() error) error {
	err := bare(do())
	if !errors.Is(err, syscall.ENOTEMPTY) || b.host.in(name, removeDrafts) != nil {
		return err
	}
	return do()
}
