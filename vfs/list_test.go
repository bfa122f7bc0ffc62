package vfs_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestADynamicListing(t *testing.T) {
	var log bytes.Buffer
	r := rigWith(t, vfs.Config{Logger: slog.New(slog.NewTextHandler(&log, nil)), Limits: vfs.Limits{Listing: 12}}, listAt("/d"), blobAt("/d/m", "mine"))
	longest := strings.Repeat("z", 255)
	for answer, want := range map[string][]string{
		`[]`:                {"m"},
		`{"entries": null}`: {"m"},
		"\ufeff [\"z\", \"a\", \"m\", \"a\", 12]\r\n":                                          {"12", "a", "m", "z"},
		`{"x": [1], "entries": [{"name": "\u540d,]"}, {"kind": "dir"}, "b"]}`:                  {"b", "m", "名,]"},
		`["", ".", "..", "a/b", "\u0000", null, ["x"], "z` + longest + `", "` + longest + `"]`: {"m", longest},
	} {
		r.says(answer)
		assert.Equal(t, want, r.names("/d"), answer)
	}
	assert.Len(t, r.seen(), 5)
	assert.Contains(t, log.String(), "skipped=8")
	for _, answer := range []string{``, `<html>`, `null`, `{}`, `{"entries": 1}`, `["a"`, `"a"`} {
		r.says(answer)
		r.fails(syscall.EIO, storedErr(r.ReadDir(bg, "/d")), "listing cannot be read")
	}
	r.says(`[1,2,3,4,5,6,7,8,9,10,11,12,13]`)
	r.fails(syscall.EFBIG, storedErr(r.ReadDir(bg, "/d")))
	r.fails(syscall.ENOTDIR, storedErr(r.ReadDir(bg, "/d/m")))
}

func TestListedEntriesAgreeWithLstat(t *testing.T) {
	bubble(t, "at one call a folder", func(t *testing.T) {
		r := newRig(t, listAt("/bare"), listAt("/files"), queryAt("/files/:id"), listAt("/dirs"), blobAt("/dirs/:id/x", ""))
		r.says(`[{"name": ".d", "kind": "dir"}, {"name": "f", "kind": "api"}, {"name": ".d"}]`)
		for dir, want := range map[string][]bool{"/bare": {true, false}, "/files": {false, false}, "/dirs": {true, true}} {
			entries, err := r.ReadDir(bg, dir)
			require.NoError(t, err)
			require.Len(t, entries, 2)
			for i, e := range entries {
				assert.Equal(t, want[i], e.IsDir(), e.Path())
				assert.Equal(t, r.info(e.Path()), e.Info())
			}
		}
		r.fails(syscall.ENOENT, r.statErr("/bare/other"))
		assert.Len(t, r.seen(), 3)
		time.Sleep(2 * time.Second)
		r.failsWith(errors.New("down"))
		r.fails(syscall.EIO, r.statErr("/bare/f"))
	})
}

func TestWalkGoesOnPastAFailure(t *testing.T) {
	r := newRig(t, listAt("/t/a"), blobAt("/t/b/f", ""), linkAt("/t/c", "b"))
	r.failsWith(errors.New("down"))
	walk := func(ctx context.Context) (steps []string) {
		for entry, err := range r.Walk(ctx, "/t") {
			if err != nil {
				steps = append(steps, vfs.CodeName(vfs.Code(err)))
			} else {
				steps = append(steps, entry.Path())
			}
		}
		return steps
	}
	assert.Equal(t, []string{"/t/a", "EIO", "/t/b", "/t/b/f", "/t/c"}, walk(bg))
	ended, cancel := context.WithCancel(bg)
	cancel()
	assert.Equal(t, []string{"EINTR"}, walk(ended))
}
