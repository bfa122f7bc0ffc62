package vfs_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestPermissionBits(t *testing.T) {
	r := newRig(t, moded(with(queryAt("/f"), func(e *mountEntry) { e.Write = "do" }), 0o640),
		moded(dirAt("/private"), 0o700), blobAt("/private/x", ""), moded(dirAt("/blind"), 0o711), blobAt("/blind/x", ""))
	for name, c := range map[string]struct {
		caller      vfs.Caller
		read, write bool
	}{
		"owner":         {r.fs.Owner(), true, true},
		"root":          {vfs.Caller{}, true, true},
		"group":         {vfs.Caller{UID: 7, GID: 1000}, true, false},
		"supplementary": {vfs.Caller{UID: 7, GID: 7, Groups: func() []uint32 { return []uint32{1000} }}, true, false},
		"other":         {vfs.Caller{UID: 7, GID: 7}, false, false},
	} {
		who := r.by(c.caller)
		assert.Equal(t, c.read, who.readErr("/f") == nil, name)
		assert.Equal(t, c.read, who.Access(bg, "/f", vfs.AccessRead) == nil, name)
		assert.Equal(t, c.write, who.put("/f", "{}") == nil, name)
		assert.Equal(t, c.write, who.Access(bg, "/f", vfs.AccessWrite) == nil, name)
		r.fails(syscall.EACCES, who.Access(bg, "/f", vfs.AccessExecute))
	}
	other := r.by(vfs.Caller{UID: 7, GID: 7})
	for _, path := range []string{"/private/x", "/private/none", "/private/../blind"} {
		r.fails(syscall.EACCES, other.statErr(path))
	}
	require.NoError(t, other.statErr("/blind/x"))
	r.fails(syscall.EACCES, storedErr(other.ReadDir(bg, "/blind")))
}

func TestAModeSwitchesAnActionOffEvenForRoot(t *testing.T) {
	r := newRig(t, moded(actionAt("/off"), 0o444))
	r.fails(syscall.EACCES, r.by(vfs.Caller{}).put("/off", "{}"))
	r.called()
}

func TestTheFixedTreeCannotBeChanged(t *testing.T) {
	r := newRig(t, moded(blobAt("/d/blob", ""), 0o666), moded(queryAt("/d/get"), 0o666), actionAt("/d/send"))
	r.fails(syscall.EACCES, r.put("/d/blob", "x"))
	r.fails(syscall.EACCES, r.put("/d/get", "{}"), "no write action")
	r.fails(syscall.ENOENT, r.put("/d/sned", "{}"), "spelling")
	r.fails(syscall.EISDIR, r.put("/d", "{}"))
	r.fails(syscall.EISDIR, r.readErr("/d"))
	r.fails(syscall.EEXIST, storedErr(r.WriteFile(bg, "/d/send", []byte("{}"), vfs.WriteOptions{Exclusive: true})))
	require.Error(t, r.rm("/d/send"))
	require.Error(t, r.mv("/d/send", "/d/x"))
	r.called()
}

func TestAReadOnlyTreeNeitherActsNorTakes(t *testing.T) {
	r := rigWith(t, vfs.Config{ReadOnly: true}, actionAt("/send"), streamAt("/q"), queryAt("/get"))
	for _, err := range []error{r.put("/send", "{}"), r.put("/q", "x"), r.readErr("/q"), r.readErr("/q.wait")} {
		r.fails(syscall.EROFS, err)
	}
	r.reads("/q.peek", "")
	r.reads("/get", "{}")
	r.called("get {}")
}
