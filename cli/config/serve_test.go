package config

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// described brings an action file for each of its names.
type described struct {
	vfs.Provider
	mu    sync.Mutex
	names []string
}

func (d *described) Mounts(id, at string) (mounts []vfs.MountEntry, skipped []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	mounts = []vfs.MountEntry{{Path: at, Kind: vfs.KindDir}}
	for _, name := range d.names {
		m := vfs.MountEntry{Path: path.Join(at, name), Kind: vfs.KindAPI, Provider: id, Write: name}
		switch name {
		case "unmappable":
			skipped = append(skipped, "one thing cannot be mapped")
			continue
		case "odd-schema":
			m.InputSchema = []byte(`{"type": 7}`)
		}
		mounts = append(mounts, m)
	}
	return mounts, skipped
}

type started struct {
	described
	starts  int
	changed func()
	tried   chan struct{}
}

func (s *started) Start(_ *slog.Logger, changed func()) <-chan struct{} {
	s.starts++
	s.changed = changed
	return s.tried
}

func (s *started) Health() error {
	select {
	case <-s.tried:
		return nil
	default:
		return errors.New("still starting")
	}
}

func (s *started) become(names ...string) {
	s.mu.Lock()
	s.names = names
	s.mu.Unlock()
	s.changed()
}

// withMounters adds a type of provider that has its "names" at once, or with
// none is a Starter.
func withMounters(t *testing.T) {
	known := providerTypes
	t.Cleanup(func() { providerTypes = known })
	providerTypes = append(slices.Clone(known), providerType[[]string]{
		bringsMounts: true,
		keys:         []key[[]string]{field("names", "Its files.", listOf(word), func(s *[]string) *[]string { return s })},
		build: func(names []string) (vfs.Provider, error) {
			if names == nil {
				return &started{tried: make(chan struct{})}, nil
			}
			return &described{names: names}, nil
		},
	})
}

func TestMountsBroughtAtLoadNeverFailIt(t *testing.T) {
	withMounters(t)
	c, err := parse(`{"providers": [{"id": "p", "names": ["a", "a", "unmappable", "odd-schema", "mine", "above", "{x"]}],
		"mounts": [{"path": "/p", "kind": "dir"}, {"path": "/p/mine", "kind": "blob", "data": ""}, {"path": "/p/above/x", "kind": "dir"}]}`)
	require.NoError(t, err)
	assert.Equal(t, []string{"/p", "/p/mine", "/p/above/x", "/p/a", "/p/odd-schema"}, pathsOf(c))
	assert.JSONEq(t, `{"type": 7}`, c.Tree.Mounts[4].Schema)
	assert.Empty(t, vfs.Check(c.Tree))
	require.Len(t, c.Warnings, 6)
	for i, want := range []string{"cannot be mapped", "/p/mine is skipped", "/p/above is skipped", "/p/a is skipped", "sent unchecked", "/p/{x is skipped"} {
		assert.Contains(t, c.Warnings[i].String(), want)
	}
}

func TestMountAtMustBeAFreeFolder(t *testing.T) {
	withMounters(t)
	for text, want := range map[string]string{
		inProvider(`"names": [], "mountAt": "app"`):                                                "cannot be mounted at",
		inProvider(`"names": [], "mountAt": "/a/:id"`):                                             "cannot be mounted at",
		inURL(`"mountAt": "/a"`):                                                                   "does not apply",
		`{"providers": [{"id": "sys", "names": []}]}`:                                              "cannot be mounted at",
		`{"providers": [{"id": "a", "names": []}, {"id": "b", "names": [], "mountAt": "/a/"}]}`:    "already mounted at",
		`{"providers": [{"id": "a", "names": []}], "mounts": [{"path": "/a/", "kind": "memory"}]}`: "taken by the memory mount",
	} {
		_, err := parse(text)
		requireProblems(t, err, want)
	}
}

func TestStarterIsFollowedAcrossReloads(t *testing.T) {
	withMounters(t)
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		fsys, err := vfs.NewFileSystem(vfs.Config{Logger: slog.New(slog.NewTextHandler(&log, nil))})
		require.NoError(t, err)
		defer fsys.Close()
		has := func(name string) bool {
			found, err := fsys.Exists(t.Context(), name)
			require.NoError(t, err)
			return found
		}

		first, err := parse(`{"providers": [{"id": "p", "names": []}], "mounts": [{"path": "/old", "kind": "dir"}]}`)
		require.NoError(t, err)
		p := first.Tree.Providers["p"].(*started)
		assert.Zero(t, p.starts, "loading starts nothing")
		require.NoError(t, first.Serve(t.Context(), fsys))
		assert.True(t, has("/old"), "a slow provider holds up nothing else")
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		assert.ErrorContains(t, first.Await(ended), `provider "p": still starting`)

		p.become("a", "unmappable")
		close(p.tried)
		assert.NoError(t, first.Await(t.Context()))
		assert.True(t, has("/p/a"))

		second, err := Parse([]byte(inProvider(`"names": [], "mountAt": "/"`)), "c.json", "", Options{Previous: first})
		require.NoError(t, err)
		require.NoError(t, second.Serve(t.Context(), fsys))
		require.NoError(t, first.CloseUnused(second))
		assert.True(t, has("/a"))
		p.become("b", "unmappable", "sys")
		assert.Equal(t, []bool{true, false, false, true}, []bool{has("/b"), has("/a"), has("/old"), has("/sys/status")})
		assert.Equal(t, 1, p.starts)
		assert.Equal(t, 1, strings.Count(log.String(), "cannot be mapped"))

		require.NoError(t, second.Close())
		p.become("c")
		assert.False(t, has("/c"))
	})
}
