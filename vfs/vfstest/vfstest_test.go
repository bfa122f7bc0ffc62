package vfstest_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs/storage"
	"github.com/skills-fs/skills-fs/vfs/storage/memory"
	"github.com/skills-fs/skills-fs/vfs/vfstest"
)

func ExampleTestBackend() {
	fmt.Println(vfstest.TestBackend(context.Background(), memory.New(16<<20)))
	// Output: <nil>
}

func TestConformingBackendsPassAndAreLeftEmpty(t *testing.T) {
	type opening interface {
		storage.Backend
		storage.Opener
	}
	for name, backend := range map[string]storage.Backend{
		"minimal":        newMapBackend(),
		"only an opener": struct{ opening }{memory.New(16 << 20)},
	} {
		t.Run(name, func(t *testing.T) {
			require.NoError(t, vfstest.TestBackend(t.Context(), backend))
			for info := range backend.ReadDir(t.Context(), ".") {
				t.Errorf("%s is left", info.Name)
			}
		})
	}
}

// broken is a minimal backend with one fault.
type broken struct {
	*mapBackend
	fault string
}

func (b broken) Lstat(ctx context.Context, name string) (storage.Info, error) {
	info, err := b.mapBackend.Lstat(ctx, name)
	switch {
	case b.fault == "no sizes":
		info.Size = 0
	case b.fault == "untyped errors" && err != nil && path.Base(name) == "missing":
		err = fmt.Errorf("no row")
	}
	return info, err
}

func (b broken) ReadDir(ctx context.Context, name string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		n := 0
		for info, err := range b.mapBackend.ReadDir(ctx, name) {
			if n++; b.fault == "one page" && n > 100 || !yield(info, err) && b.fault != "never stops" {
				return
			}
		}
	}
}

func (b broken) ReadFile(ctx context.Context, name string) ([]byte, error) {
	data, err := b.mapBackend.ReadFile(ctx, name)
	switch b.fault {
	case "text only":
		data = bytes.ToValidUTF8(data, []byte("?"))
	case "shares its slice":
		b.mu.Lock()
		defer b.mu.Unlock()
		data = b.entries[name].data
	}
	return data, err
}

func (b broken) WriteFile(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	switch b.fault {
	case "not atomic":
		data, err := io.ReadAll(content)
		_ = b.mapBackend.WriteFile(ctx, name, bytes.NewReader(data), perm)
		return err
	case "umask":
		perm &^= 0o022
	}
	return b.mapBackend.WriteFile(ctx, name, content, perm)
}

func (b broken) Remove(ctx context.Context, name string) error {
	err := b.mapBackend.Remove(ctx, name)
	if b.fault == "quiet removal" {
		return nil
	}
	return err
}

func (b broken) Rename(ctx context.Context, from, to string) error {
	if _, err := b.Lstat(ctx, to); b.fault == "never replaces" && err == nil {
		return syscall.EEXIST
	}
	if b.fault == "moves by prefix" {
		_ = b.mapBackend.Rename(ctx, from+"2", to+"2")
	}
	return b.mapBackend.Rename(ctx, from, to)
}

func TestBrokenBackendsFail(t *testing.T) {
	for fault, want := range map[string]string{
		"no sizes": "stat: size of", "untyped errors": "stat: lstat of missing: want ENOENT",
		"one page": "list: entries below many", "never stops": "list: panic",
		"text only": "read: content of file", "shares its slice": "read: lines",
		"not atomic": "atomic: content of old", "umask": "write: mode of a new file",
		"quiet removal":  "remove: removal of a full folder: want ENOTEMPTY",
		"never replaces": "rename: rename of dir to dir2: want ENOTEMPTY", "moves by prefix": "rename: ",
	} {
		t.Run(fault, func(t *testing.T) {
			err := vfstest.TestBackend(t.Context(), broken{newMapBackend(), fault})
			require.ErrorContains(t, err, want)
		})
	}
}

func TestWhatIsStoredAlreadyIsLeftAlone(t *testing.T) {
	backend := newMapBackend()
	require.NoError(t, backend.WriteFile(t.Context(), "vfstest", strings.NewReader("mine"), 0o644))
	require.ErrorIs(t, vfstest.TestBackend(t.Context(), backend), fs.ErrExist)
	require.Equal(t, "mine", string(backend.entries["vfstest"].data))
	require.ErrorContains(t, vfstest.TestBackend(t.Context(), nil), "needs its Backend")
}
