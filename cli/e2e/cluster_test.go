//go:build linux

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/cluster/clustertest"
)

func TestTwoMountsShareStreamsAndLocksAndOutliveNATS(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts several servers")
	}
	t.Parallel()
	needTools(t, "flock", "jq")
	node := clustertest.NewNode(t, "")
	a, b := newSite(t), newSite(t)
	for _, s := range []*site{a, b} {
		s.env = append(s.env, "A="+a.path("mnt"), "B="+b.path("mnt"))
		s.mount(fmt.Sprintf(`{"cluster": {"url": %q, "lease": "4s"}, "mounts": [
			{"path": "/jobs", "kind": "stream", "shared": true},
			{"path": "/deploy.lock", "kind": "blob", "data": ""},
			{"path": "/tmp", "kind": "memory"},
		]}`, node.URL()))
	}
	assert.Equal(t, "1\n1\n2\n3\n", a.run(`
		seq 3 > $A/jobs
		grep -r 1 $B/ --include='*jobs*' -h
		cat $B/jobs
		cat $A/jobs`))
	assert.Equal(t, "first\nsecond\n", a.run(`
		{ read -r job < $B/jobs.wait; echo $job; } & printf 'first\nsecond\n' > $A/jobs; wait $!
		cat $A/jobs`))
	assert.Equal(t, "busy\nfree\n", a.run(`
		flock $A/deploy.lock flock -n $B/deploy.lock echo stolen || echo busy
		flock $B/deploy.lock echo free`))

	// What flock runs is stopped from acting once the lock is lost.
	holder := a.start(`flock $A/deploy.lock bash -c 'touch locked; while echo x > $A/tmp/guarded; do sleep 0.05; done'`)
	a.until("the lock is held", func() bool { _, status := a.try("test -e locked"); return status == 0 })
	node.Kill()
	output, _ := a.wait(holder)
	assert.Contains(t, output, "Host is down")
	a.refuses("echo lost > $A/jobs", "Host is down")
	assert.Equal(t, "down\nlocal\n", a.run(`jq -r .cluster.status $A/sys/status; echo local > $A/tmp/f; cat $A/tmp/f`))

	node.Start()
	require.Equal(t, "again\n", a.run(`
		for m in $A $B; do until jq -e '.cluster.status == "ok"' $m/sys/status > /dev/null; do sleep 0.05; done; done
		echo again > $A/jobs
		flock $B/deploy.lock cat $B/jobs`))
	assert.NotContains(t, a.reload(), "restart")
}
