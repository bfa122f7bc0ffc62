package assemble_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/cli/assemble"
	"github.com/skills-fs/skills-fs/cli/config"
	"github.com/skills-fs/skills-fs/vfs"
)

func ownBlob(path, data string) config.Own {
	return config.Own{Mounts: []vfs.MountEntry{{Path: path, Kind: vfs.KindBlob, BlobData: []byte(data)}}}
}

func readOrCode(in *assemble.Instance, path string) string {
	data, err := in.FS.OpenRead(path)
	if err != nil {
		return vfs.CodeName(vfs.Code(err))
	}
	return string(data)
}

func TestOwnMountsOutlastAReloadUntilUnmounted(t *testing.T) {
	in := open(t, withAction(""), assemble.Options{})
	mine := config.Own{Providers: map[string]vfs.Provider{"mine": echo["echo"]}}
	require.NoError(t, in.Mount(mine, []byte(`[{"path": "/a/:id", "kind": "api", "provider": "mine", "read": "r"}]`)))
	require.NoError(t, in.Mount(ownBlob("/b", "first"), nil))
	require.NoError(t, in.Mount(ownBlob("/b", "second"), nil))
	_, err := reload(t, in, `{"mounts": [{"path": "/c", "kind": "api", "provider": "mine", "read": "r"}]}`)
	require.NoError(t, err)
	assert.Equal(t, `{"id":"1"}`, readOrCode(in, "/a/1"))
	assert.Equal(t, "second", readOrCode(in, "/b"))
	assert.Equal(t, "{}", readOrCode(in, "/c"))

	require.NoError(t, in.Unmount("/b"))
	assert.Equal(t, "ENOENT", readOrCode(in, "/b"))
	assert.ErrorIs(t, in.Unmount("/c"), syscall.ENOENT)
}

func TestAnOwnMountThatFailsChangesNothing(t *testing.T) {
	in := open(t, withAction(`"providers": [{"id": "theirs", "command": ["true"]}],`), assemble.Options{})
	assert.Error(t, in.Mount(ownBlob("/new", "x"), []byte(`[{"path": "/act", "kind": "blob", "data": ""}]`)))
	assert.ErrorContains(t, in.Mount(ownBlob("/new", "x"), []byte(`[{"path": "/b", "kind": "blub"}]`)), "blub")
	assert.ErrorIs(t, in.Mount(config.Own{Providers: map[string]vfs.Provider{"theirs": echo["echo"]}}, nil), syscall.EEXIST)
	_, err := in.Reload(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "ENOENT", readOrCode(in, "/new"))

	require.NoError(t, in.Shutdown(t.Context()))
	for _, err := range []error{in.Mount(ownBlob("/new", "x"), nil), in.Unmount("/new"), in.SetMountPoint("")} {
		assert.ErrorContains(t, err, "shut down")
	}
}

func TestATreeNeverComesToDependOnItsMountPoint(t *testing.T) {
	in := open(t, "{}", assemble.Options{})
	require.NoError(t, os.MkdirAll("mnt/inside", 0o755))
	inside := []byte(`[{"path": "/h", "kind": "hostdir", "root": "mnt/inside"}]`)
	require.NoError(t, in.Mount(config.Own{}, inside))
	assert.ErrorContains(t, in.SetMountPoint("mnt"), "mount somewhere else")

	require.NoError(t, in.Unmount("/h"))
	require.NoError(t, in.SetMountPoint("mnt"))
	assert.Error(t, in.Mount(config.Own{}, inside))
	_, err := reload(t, in, `{"mounts": `+string(inside)+`}`)
	assert.Error(t, err)

	require.NoError(t, in.SetMountPoint(""))
	assert.NoError(t, in.Mount(config.Own{}, inside))
}

func TestWrittenSkillsTellOfOwnMounts(t *testing.T) {
	in := open(t, `{"skillsRoot": "skills", "skills": [{"name": "all", "description": "Everything."}]}`, assemble.Options{})
	require.NoError(t, in.WriteSkills(t.Context()))
	require.NoError(t, in.Mount(config.Own{}, []byte(`[{"path": "/latecomer", "kind": "api", "provider": "echo", "write": "w"}]`)))
	assert.Contains(t, contentOf("skills/all/SKILL.md"), "latecomer")
	require.NoError(t, in.Unmount("/latecomer"))
	assert.NotContains(t, contentOf("skills/all/SKILL.md"), "latecomer")
}
