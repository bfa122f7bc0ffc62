// Package vfstest checks an implementation of [storage.Backend], or with
// [TestStreams] and [TestLocks] one of [vfs.Cluster].
//
// [TestBackend] mounts the backend in a filesystem and uses it as callers
// would, so it checks what they will see: every operation, its typed errors, and
// that concurrent changes stay whole. An optional interface is checked if the
// backend has it, and must fail with ENOTSUP if not.
//
//	func TestConformance(t *testing.T) {
//		if err := vfstest.TestBackend(t.Context(), newBackend(t)); err != nil {
//			t.Fatal(err)
//		}
//	}
package vfstest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/vfs/storage"
)

var checks = []struct {
	name string
	run  func(*trial)
}{
	{"stat", checkStat}, {"read", checkRead}, {"write", checkWrite}, {"atomic", checkAtomic},
	{"open", checkOpen}, {"open-names", checkOpenNames}, {"attributes", checkAttributes},
	{"mkdir", checkMkdir}, {"list", checkList}, {"remove", checkRemove}, {"rename", checkRename},
	{"names", checkNames}, {"symlink", checkSymlink}, {"link", checkLink},
	{"space", checkSpace}, {"concurrent", checkConcurrent},
}

// TestBackend returns nil if backend conforms, and otherwise an error with a
// line for each check that failed. It works in a new folder named "vfstest",
// which it removes, and needs room for 4 MiB.
func TestBackend(ctx context.Context, backend storage.Backend) error {
	fsys, err := vfs.NewFileSystem(vfs.Config{NoSys: true})
	if err != nil {
		return err
	}
	defer fsys.Close()
	if err := fsys.Mount(vfs.MountEntry{Path: "/", Kind: vfs.KindBackend, Backend: backend}); err != nil {
		return err
	}
	const top = "/vfstest"
	if err := fsys.Mkdir(ctx, top, 0o755); err != nil {
		return err
	}
	var failures []error
	for _, check := range checks {
		t := &trial{Client: fsys.Client, ctx: ctx, backend: backend, dir: top + "/" + check.name}
		if err := t.run(check.run); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", check.name, err))
		}
	}
	return errors.Join(append(failures, fsys.Remove(ctx, top, vfs.RemoveOptions{Recursive: true}))...)
}

// trial is one check under way in a folder of its own. Its methods take names
// in that folder, and end the check at its first failure.
type trial struct {
	vfs.Client
	ctx     context.Context
	backend storage.Backend
	dir     string
	handles []*vfs.Handle
}

type failure struct{ error }

func (t *trial) run(check func(*trial)) error {
	return t.attempt(func() {
		t.ok(t.Mkdir(t.ctx, t.dir, 0o755))
		check(t)
	})
}

func (t *trial) attempt(check func()) (err error) {
	defer func() {
		for _, h := range t.handles {
			h.Abort()
		}
		switch fault := recover().(type) {
		case nil:
		case failure:
			err = fault.error
		default:
			err = fmt.Errorf("panic: %v", fault)
		}
	}()
	check()
	return nil
}

func (t *trial) path(name string) string { return t.dir + "/" + name }

// stored is the backend's own name for name.
func (t *trial) stored(name string) string { return t.path(name)[1:] }

func (*trial) ok(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func (t *trial) fails(what string, err error, code syscall.Errno) {
	if vfs.Code(err) != code {
		t.ok(fmt.Errorf("%s: want %s, got %v", what, vfs.CodeName(code), err)) //nolint:errorlint // it may be nil
	}
}

func (t *trial) equal(what string, got, want any) {
	if g, w := fmt.Sprint(got), fmt.Sprint(want); g != w {
		t.ok(fmt.Errorf("%s: want %.80q, got %.80q", what, w, g))
	}
}

func errorOf[T any](_ T, err error) error { return err }

func (t *trial) put(name, text string, opts vfs.WriteOptions) error {
	return errorOf(t.WriteFile(t.ctx, t.path(name), []byte(text), opts))
}

func (t *trial) write(name, text string) { t.ok(t.put(name, text, vfs.WriteOptions{})) }

func (t *trial) mkdir(name string) { t.ok(t.MkdirAll(t.ctx, t.path(name), 0o755)) }

func (t *trial) remove(name string, opts vfs.RemoveOptions) error {
	return t.Remove(t.ctx, t.path(name), opts)
}

func (t *trial) rename(from, to string) error {
	return t.Rename(t.ctx, t.path(from), t.path(to), vfs.RenameOptions{})
}

func (t *trial) lstat(name string) vfs.Info {
	info, err := t.Lstat(t.ctx, t.path(name))
	t.ok(err)
	return info
}

func (t *trial) open(name string, flag int) *vfs.Handle {
	h, err := t.Open(t.ctx, t.path(name), flag, 0o644)
	t.ok(err)
	t.handles = append(t.handles, h)
	return h
}

// holds checks a file's content and its size.
func (t *trial) holds(name, want string) {
	data, err := t.ReadFile(t.ctx, t.path(name))
	t.ok(err)
	t.equal("content of "+name, string(data), want)
	info, err := t.Stat(t.ctx, t.path(name))
	t.ok(err)
	t.equal("size of "+name, info.Size, len(want))
}

// lists checks everything that is below a folder.
func (t *trial) lists(name string, want ...string) {
	dir, err := t.RealPath(t.ctx, t.path(name))
	t.ok(err)
	var got []string
	for e, err := range t.Walk(t.ctx, dir) {
		t.ok(err)
		got = append(got, e.Path()[len(dir)+1:])
	}
	t.equal("entries below "+name, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func (t *trial) gone(name string) {
	t.fails("lstat of "+name, errorOf(t.Lstat(t.ctx, t.path(name))), syscall.ENOENT)
}
