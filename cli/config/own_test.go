package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/cli/config"
	"github.com/skills-fs/skills-fs/vfs"
)

func TestOwnMountsAreServedBesideAConfigurationOrNotAtAll(t *testing.T) {
	c, err := config.Parse([]byte(`{"mounts": [{"path": "/theirs", "kind": "blob", "data": ""}]}`), "fs.json", "", config.Options{})
	require.NoError(t, err)
	fsys, err := vfs.NewFileSystem(c.FS)
	require.NoError(t, err)
	defer fsys.Close()
	defer c.Close()
	require.NoError(t, c.Serve(t.Context(), fsys))
	require.NoError(t, c.SetOwn(config.Own{Mounts: []vfs.MountEntry{{Path: "/mine", Kind: vfs.KindBlob, BlobData: []byte("kept")}}}))

	clashing := c.Own()
	clashing.Mounts[0].Path = "/theirs"
	require.Error(t, c.SetOwn(clashing))
	assert.Equal(t, "/mine", c.Own().Mounts[0].Path)
	data, err := fsys.OpenRead("/mine")
	require.NoError(t, err)
	assert.Equal(t, "kept", string(data))
	assert.Len(t, c.Tree.Mounts, 1)
}
