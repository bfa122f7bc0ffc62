package bridge

import (
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"iter"
	"path"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/vfs/storage"
)

type backendArgs struct {
	Host               uint64
	Readonly, Symlinks bool
}

func (l line) mountOf(at string, args backendArgs) (vfs.MountEntry, error) {
	b := &backend{hosted{l, args.Host}, time.Now()}
	entry := vfs.MountEntry{Path: at, Kind: vfs.KindBackend, ReadOnly: args.Readonly, Backend: b}
	if args.Symlinks {
		entry.Backend = linkingBackend{b}
	}
	return entry, l.check()
}

// backend is storage that the host keeps.
type backend struct {
	hosted
	mounted time.Time // the time of a file that has none
}

func rooted(name string) text { return text(path.Join("/", name)) }

func (b *backend) ask(ctx context.Context, method, name string, more map[string]any, data []byte) ([]byte, error) {
	if more == nil {
		more = map[string]any{}
	}
	more["method"], more["path"] = method, rooted(name)
	return b.line.ask(ctx, b.host, more, data)
}

func (b *backend) tell(ctx context.Context, method, name string, more map[string]any, data []byte) error {
	_, err := b.ask(ctx, method, name, more, data)
	return err
}

func (b *backend) decode(ctx context.Context, method, name string, into any) error {
	data, err := b.ask(ctx, method, name, nil, nil)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return vfs.Errorf(syscall.EIO, "the backend's answer to %s cannot be used: %v", method, err)
	}
	return nil
}

type storedInfo struct {
	Name        text
	Type        string
	Size        int64
	Mode, Mtime *int64
}

var usualModes = map[string]fs.FileMode{"file": 0o644, "dir": fs.ModeDir | 0o755, "link": fs.ModeSymlink | 0o777}

func (b *backend) info(s storedInfo) (storage.Info, error) {
	mode, known := usualModes[s.Type]
	if !known || s.Size < 0 {
		return storage.Info{}, vfs.Errorf(syscall.EIO,
			`the backend gave the type %q and the size %d; the types are "file", "dir" and "link"`, s.Type, s.Size)
	}
	info := storage.Info{Name: string(s.Name), Mode: mode, Size: s.Size, ModTime: b.mounted}
	if s.Mode != nil {
		info.Mode = mode.Type() | fs.FileMode(*s.Mode).Perm()
	}
	if s.Mtime != nil {
		info.ModTime = time.UnixMicro(*s.Mtime)
	}
	return info, nil
}

func (b *backend) Lstat(ctx context.Context, name string) (storage.Info, error) {
	var s storedInfo
	if err := b.decode(ctx, "lstat", name, &s); err != nil {
		return storage.Info{}, err
	}
	s.Name = text(path.Base(name))
	return b.info(s)
}

func (b *backend) ReadDir(ctx context.Context, name string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		var entries []storedInfo
		if err := b.decode(ctx, "list", name, &entries); err != nil {
			yield(storage.Info{}, err)
			return
		}
		for _, entry := range entries {
			if info, err := b.info(entry); !yield(info, err) || err != nil {
				return
			}
		}
	}
}

func (b *backend) ReadFile(ctx context.Context, name string) ([]byte, error) {
	return b.ask(ctx, "read", name, nil, nil)
}

func (b *backend) WriteFile(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return b.tell(ctx, "write", name, map[string]any{"mode": perm.Perm()}, data)
}

func (b *backend) Mkdir(ctx context.Context, name string, perm fs.FileMode) error {
	return b.tell(ctx, "mkdir", name, map[string]any{"mode": perm.Perm()}, nil)
}

func (b *backend) Remove(ctx context.Context, name string) error {
	return b.tell(ctx, "remove", name, nil, nil)
}

func (b *backend) Rename(ctx context.Context, oldName, newName string) error {
	return b.tell(ctx, "rename", oldName, map[string]any{"to": rooted(newName)}, nil)
}

type linkingBackend struct{ *backend }

func (b linkingBackend) Symlink(ctx context.Context, target, name string) error {
	return b.tell(ctx, "symlink", name, map[string]any{"target": text(target)}, nil)
}

func (b linkingBackend) Readlink(ctx context.Context, name string) (string, error) {
	target, err := b.ask(ctx, "readlink", name, nil, nil)
	return string(target), err
}
