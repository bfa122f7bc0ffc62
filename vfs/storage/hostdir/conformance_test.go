package hostdir_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs/storage/hostdir"
	"github.com/skills-fs/skills-fs/vfs/vfstest"
)

func TestConformance(t *testing.T) {
	b, err := hostdir.Open(t.TempDir())
	require.NoError(t, err)
	defer b.Close()
	require.NoError(t, vfstest.TestBackend(t.Context(), b))
}
