package vfstest_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/vfs/vfstest"
)

func newHost(t *testing.T) *vfs.FileSystem {
	fsys, err := vfs.NewFileSystem(vfs.Config{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, fsys.Close()) })
	return fsys
}

func TestLocalStreamsAndLocksConform(t *testing.T) {
	fsys := newHost(t)
	assert.NoError(t, vfstest.TestStreams(t.Context(), vfstest.Hosts{A: fsys, B: fsys}))
	assert.NoError(t, vfstest.TestLocks(t.Context(), vfstest.Hosts{A: fsys, B: fsys}))
}

func TestHostsThatShareNothingDoNotConform(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hosts := vfstest.Hosts{A: newHost(t), B: newHost(t)}
		assert.ErrorContains(t, vfstest.TestStreams(t.Context(), hosts), "take: reading q.peek")
		err := vfstest.TestLocks(t.Context(), hosts)
		assert.ErrorContains(t, err, "modes: holders")
		assert.ErrorContains(t, err, "exclusion: two were inside at once")
	})
}
