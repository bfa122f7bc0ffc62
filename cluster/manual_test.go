package cluster_test

import (
	"fmt"
	"os"
	"regexp"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/cluster"
	"github.com/skills-fs/skills-fs/cluster/clustertest"
	"github.com/skills-fs/skills-fs/vfs"
)

func inManual(t *testing.T, pattern string) [][]string {
	page, err := os.ReadFile("../docs/cluster.md")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("the manual is not part of this module")
	}
	require.NoError(t, err)
	return regexp.MustCompile(pattern).FindAllStringSubmatch(string(page), -1)
}

const confBlock = "(?s)```conf\n(.*?)```"

func TestTheManualsOneNode(t *testing.T) {
	t.Parallel()
	address := clustertest.FreeAddresses(t, 1)[0]
	clustertest.NewConfigured(t, address, inManual(t, confBlock)[0][1], "LISTEN="+address, "NATS_PASSWORD=secret")
	h := join(t, cluster.Options{URL: "nats://fleet:secret@" + address}, jobs)
	h.write("/jobs", "x\n")
	assert.Equal(t, "x\n", h.read("/jobs"))
	assert.Contains(t, join(t, cluster.Options{URL: "nats://" + address}).becomes("down"), "Authorization")
}

func TestTheManualsPermissionsAreEnough(t *testing.T) {
	t.Parallel()
	var subjects string
	for _, match := range inManual(t, "`([^` ]+\\.>)`") {
		subjects += fmt.Sprintf("%q,", match[1])
	}
	node := clustertest.NewNode(t, fmt.Sprintf(`authorization { users: [{user: u, password: p, permissions: {publish: [%s], subscribe: [%[1]s]}}] }`, subjects))
	opts := cluster.Options{URL: "nats://u:p@" + node.Address, Name: "NAME"}
	h, next := join(t, opts, jobs), join(t, opts).connected().events("/")
	follower := h.open("/jobs.follow")
	h.write("/jobs", "x\n")
	h.takes(follower, "x\n")
	assert.Equal(t, vfs.EventWrite, next().Kind)
	assert.Equal(t, "x\n", h.read("/jobs"))
	assert.NoError(t, follower.Lock(h.ctx, noWait))
	assert.Empty(t, join(t, opts, jobs).read("/jobs.peek"))
}

func TestTheManualsThreeNodesLoseTheirQuorumAndRegainIt(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts three servers")
	}
	t.Parallel()
	addresses := clustertest.FreeAddresses(t, 6)
	env := []string{"NATS_PASSWORD=secret", "ROUTE_PASSWORD=other"}
	for i, address := range addresses[3:] {
		env = append(env, fmt.Sprintf("ROUTE%d=nats://route:other@%s", i+1, address))
	}
	var nodes []*clustertest.Node
	for i, address := range addresses[:3] {
		own := []string{fmt.Sprint("NAME=n", i), "LISTEN=" + address, "ROUTE_LISTEN=" + addresses[3+i]}
		nodes = append(nodes, clustertest.NewConfigured(t, address, inManual(t, confBlock)[1][1], append(own, env...)...))
	}
	h := join(t, cluster.Options{URL: "nats://fleet:secret@" + addresses[0]}, jobs).connected()
	h.write("/jobs", "kept\n")
	nodes[1].Kill()
	nodes[2].Kill()
	assert.Contains(t, h.becomes("down"), "most of its nodes")
	requireCode(t, syscall.EHOSTDOWN, h.put("/jobs", "refused\n"))
	nodes[1].Start()
	h.becomes("ok")
	assert.Equal(t, "kept\n", h.read("/jobs"))
}
