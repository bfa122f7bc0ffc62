package vfs_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func (r rig) load(path string) vfs.Loaded {
	r.t.Helper()
	loaded, err := r.Load(bg, path)
	require.NoError(r.t, err)
	return loaded
}

func TestLoadOnlyDescribesWhatHasToBeOpened(t *testing.T) {
	r := newRig(t,
		vfs.MountEntry{Path: "/q", Kind: vfs.KindStream},
		vfs.MountEntry{Path: "/mem", Kind: vfs.KindMemory},
		vfs.MountEntry{Path: "/list", Kind: vfs.KindDynamicDir, Provider: "p", Read: "list"})
	r.write("/q", "kept\n")
	r.write("/mem/f", "stored")
	for _, path := range []string{"/", "/q", "/q.wait", "/q.follow", "/mem", "/mem/f", "/list"} {
		info, err := r.Stat(bg, path)
		require.NoError(t, err)
		require.Equal(t, vfs.Loaded{Info: info}, r.load(path), path)
	}
	r.called()
	require.Equal(t, "kept\n", string(r.load("/q.peek").Data))
}

func TestLoadDigestsTheContentHoweverItCameAbout(t *testing.T) {
	r := newRig(t,
		vfs.MountEntry{Path: "/live", Kind: vfs.KindAPI, Provider: "p", Read: "get"},
		vfs.MountEntry{Path: "/cached", Kind: vfs.KindAPI, Provider: "p", Read: "get", CacheTTL: time.Hour},
		vfs.MountEntry{Path: "/send", Kind: vfs.KindAPI, Provider: "p", Write: "send"},
		vfs.MountEntry{Path: "/closed", Kind: vfs.KindAPI, Provider: "p", Read: "get", Write: "set", Mode: 0o200})
	digests := map[string]uint64{}
	for _, text := range []string{"one", "three", ""} {
		r.says(text)
		r.write("/send", "{}")
		for _, path := range []string{"/live", "/cached", "/cached", "/send"} {
			loaded := r.load(path)
			require.True(t, loaded.Whole)
			require.Equal(t, text, string(loaded.Data))
			require.EqualValues(t, len(text), loaded.Size)
			if path == "/live" {
				digests[text] = loaded.Digest
			}
			require.Equal(t, digests[text], loaded.Digest, path)
		}
	}
	require.NotEqual(t, digests["one"], digests["three"])
	r.fails(syscall.EACCES, storedErr(r.Load(bg, "/closed")))
	r.fails(syscall.ENOENT, storedErr(r.Load(bg, "/none")))
}
