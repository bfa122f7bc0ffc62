package cluster_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skills-fs/skills-fs/cluster"
	"github.com/skills-fs/skills-fs/cluster/clustertest"
	"github.com/skills-fs/skills-fs/vfs/vfstest"
)

func conform(t *testing.T, first, second *clustertest.Node) {
	hosts := vfstest.Hosts{
		A:      join(t, cluster.Options{URL: first.URL()}).connected().FileSystem,
		B:      join(t, cluster.Options{URL: second.URL()}).connected().FileSystem,
		Shared: true,
	}
	assert.NoError(t, vfstest.TestStreams(t.Context(), hosts))
	assert.NoError(t, vfstest.TestLocks(t.Context(), hosts))
}

func TestConformanceOnOneNode(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	conform(t, node, node)
}

func TestConformanceOnThreeNodes(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts three servers")
	}
	t.Parallel()
	nodes := clustertest.NewNodes(t, 3)
	conform(t, nodes[0], nodes[1])
	js, streams := nodes[2].JetStream(), 0
	for info := range js.ListStreams(t.Context()).Info() {
		streams++
		assert.Equal(t, 3, info.Config.Replicas, info.Config.Name)
	}
	assert.Greater(t, streams, 10)
}

// The example has no Output comment, since it needs a server.
func TestExample(t *testing.T) {
	t.Setenv("NATS_URL", clustertest.NewNode(t, "").URL())
	printed, stdout := must(os.Create(filepath.Join(t.TempDir(), "stdout"))), os.Stdout
	defer printed.Close()
	os.Stdout = printed
	Example()
	os.Stdout = stdout
	assert.Equal(t, "resize cat.png <nil>\n", string(must(os.ReadFile(printed.Name()))))
}
