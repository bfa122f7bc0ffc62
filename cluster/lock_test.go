package cluster_test

import (
	"context"
	"os"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/cluster"
	"github.com/skills-fs/skills-fs/cluster/clustertest"
	"github.com/skills-fs/skills-fs/vfs"
)

func inSessions(h *host, sessions ...uint64) vfs.Client {
	caller := h.Owner()
	caller.Sessions = func() []uint64 { return sessions }
	return h.As(caller)
}

func TestAHolderThatIsCutOffStopsBeforeAnotherTakesItsLock(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	wire := newCable(t, node.Address)
	h := join(t, cluster.Options{URL: wire.url(), Lease: shortLease}, lockFile, scratch, vfs.MountEntry{Path: "/local", Kind: vfs.KindStream})
	other, ctx := join(t, cluster.Options{URL: node.URL()}, lockFile), h.ctx
	calls := make(chan context.Context, 10)
	h.provide(vfs.MountEntry{Path: "/act", Write: "act", Timeout: time.Hour}, func(ctx context.Context, _ vfs.Request) ([]byte, error) {
		calls <- ctx
		<-ctx.Done()
		return nil, ctx.Err()
	})
	write := func(c vfs.Client, path string) error {
		return errorOf(c.WriteFile(ctx, path, []byte("{}"), vfs.WriteOptions{}))
	}
	holder, child, stranger := inSessions(h, 2, 1), inSessions(h, 3, 2, 1), inSessions(h, 4, 1)
	locker := holder.NewLocker()
	require.NoError(t, locker.Lock(ctx, "/lock", noWait))
	file, err := holder.Open(ctx, "/tmp/open", os.O_WRONLY|os.O_CREATE, 0o644)
	require.NoError(t, err)
	defer file.Abort()
	action := later(func() error { return write(child, "/act") })
	running := <-calls

	wire.cut()
	taker := other.open("/lock")
	require.NoError(t, taker.Lock(ctx, vfs.LockOptions{}))
	assert.Error(t, running.Err(), "the action under way has been stopped")
	assert.ErrorContains(t, <-action, "may or may not have happened")
	for _, c := range []vfs.Client{holder, child} {
		requireCode(t, syscall.EHOSTDOWN, write(c, "/act"))
		requireCode(t, syscall.EHOSTDOWN, write(c, "/tmp/new"))
		requireCode(t, syscall.EHOSTDOWN, c.Remove(ctx, "/tmp/open", vfs.RemoveOptions{}))
		requireCode(t, syscall.EHOSTDOWN, errorOf(c.ReadFile(ctx, "/local")))
		assert.NoError(t, errorOf(c.ReadFile(ctx, "/sys/error")))
	}
	requireCode(t, syscall.EHOSTDOWN, errorOf(file.WriteAt(ctx, []byte("x"), 0)))
	assert.Empty(t, calls)
	assert.NoError(t, write(stranger, "/tmp/new"))

	// The lock does not come back with the network, even if it is free.
	wire.mend()
	taker.Unlock()
	h.connected()
	assert.ErrorContains(t, locker.Lock(ctx, "/lock", noWait), "was cut off")
	requireCode(t, syscall.EHOSTDOWN, write(holder, "/tmp/new"))
	assert.False(t, locker.Unlock(ctx, "/lock"))
	assert.NoError(t, write(holder, "/tmp/new"))
	assert.NoError(t, locker.Lock(ctx, "/lock", vfs.LockOptions{}))
}

func TestAHolderWithNoSessionIsStoppedAtThePathsItLocked(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	h := join(t, cluster.Options{URL: node.URL(), Lease: shortLease}, scratch)
	h.write("/tmp/doc", "old")
	request := func(origin, path string) error {
		caller := h.Owner()
		caller.Origin = origin
		return errorOf(h.As(caller).WriteFile(h.ctx, path, []byte("new"), vfs.WriteOptions{}))
	}
	require.NoError(t, h.NewLocker().Lock(h.ctx, "/tmp/doc", noWait))
	node.Kill()
	until(t, "the lock is lost", func() bool { return h.put("/tmp/any", "") != nil })
	requireCode(t, syscall.EHOSTDOWN, request("", "/tmp/doc"))
	assert.NoError(t, request("", "/tmp/other"))
	assert.NoError(t, request("elsewhere", "/tmp/doc"))
}

func TestALivingHolderKeepsItsLockAndADeadOnesExpiresUnwatched(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	wire := newCable(t, node.Address)
	holder := join(t, cluster.Options{URL: wire.url(), Lease: shortLease}, lockFile)
	other := joinWith(t, vfs.Config{LockTimeout: shortLease * 3 / 2}, cluster.Options{URL: node.URL(), Lease: shortLease}, lockFile)
	require.NoError(t, holder.open("/lock").Lock(holder.ctx, noWait))
	err := other.open("/lock").Lock(other.ctx, vfs.LockOptions{})
	requireCode(t, syscall.ETIMEDOUT, err)
	assert.ErrorContains(t, err, "raise lockTimeout")

	wire.cut()
	bucket, err := node.JetStream().KeyValue(t.Context(), "skillsfs_default")
	require.NoError(t, err)
	until(t, "only the lock and one lease are left", func() bool {
		keys, _ := bucket.Keys(t.Context())
		return len(keys) == 2
	})
	newcomer := join(t, cluster.Options{URL: node.URL()}, lockFile)
	assert.NoError(t, newcomer.open("/lock").Lock(newcomer.ctx, noWait))
}

func TestAnUnlockThatIsLostIsSentAgain(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	wire := newCable(t, node.Address)
	holder, other := join(t, cluster.Options{URL: wire.url(), Lease: time.Hour}, lockFile), join(t, cluster.Options{URL: node.URL()}, lockFile)
	held := holder.open("/lock")
	require.NoError(t, held.Lock(holder.ctx, noWait))
	wire.cut()
	held.Unlock()
	requireCode(t, syscall.EAGAIN, other.open("/lock").Lock(other.ctx, noWait))
	wire.mend()
	assert.NoError(t, other.open("/lock").Lock(other.ctx, vfs.LockOptions{}))
}

func TestAnOwnerNeverWaitsBehindItself(t *testing.T) {
	t.Parallel()
	h := join(t, cluster.Options{URL: clustertest.NewNode(t, "").URL()}, lockFile)
	held, waiter := h.open("/lock"), h.open("/lock")
	require.NoError(t, held.Lock(h.ctx, noWait))
	lock := func() error { return waiter.Lock(h.ctx, vfs.LockOptions{}) }
	first, second := later(lock), later(lock)
	for range 20 {
		requireCode(t, syscall.EAGAIN, waiter.Lock(h.ctx, noWait))
	}
	held.Unlock()
	assert.NoError(t, <-first)
	assert.NoError(t, <-second)
	waiter.Unlock()
	assert.NoError(t, held.Lock(h.ctx, noWait))
}

func TestASerialCallIsStoppedBeforeAnotherHostGetsItsTurn(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	wire := newCable(t, node.Address)
	entry := vfs.MountEntry{Path: "/act", Write: "act", Serial: true, Timeout: time.Hour}
	first, second := join(t, cluster.Options{URL: wire.url(), Lease: shortLease}), join(t, cluster.Options{URL: node.URL()})
	calls := make(chan context.Context, 1)
	first.provide(entry, func(ctx context.Context, _ vfs.Request) ([]byte, error) {
		calls <- ctx
		<-ctx.Done()
		return nil, ctx.Err()
	})
	action := later(func() error { return first.put("/act", "{}") })
	running := <-calls
	second.provide(entry, func(context.Context, vfs.Request) ([]byte, error) {
		assert.Error(t, running.Err())
		return nil, nil
	})
	wire.cut()
	second.write("/act", "{}")
	requireCode(t, syscall.EHOSTDOWN, <-action)
}

func TestSerialQueueCountsTheCallsOfAllHosts(t *testing.T) {
	t.Parallel()
	url, release := clustertest.NewNode(t, "").URL(), make(chan struct{})
	var inFlight atomic.Int32
	var hosts []*host
	for range 3 {
		h := joinWith(t, vfs.Config{SerialQueue: 2}, cluster.Options{URL: url})
		h.provide(vfs.MountEntry{Path: "/act", Write: "act", Serial: true}, func(context.Context, vfs.Request) ([]byte, error) {
			inFlight.Add(1)
			<-release
			return nil, nil
		})
		hosts = append(hosts, h.connected())
	}
	first, second := later(func() error { return hosts[0].put("/act", "{}") }), later(func() error { return hosts[1].put("/act", "{}") })
	until(t, "two are in flight", func() bool { return inFlight.Load() == 2 })
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	assert.Error(t, errorOf(hosts[2].WriteFile(ctx, "/act", []byte("{}"), vfs.WriteOptions{})))
	assert.EqualValues(t, 2, inFlight.Load())
	close(release)
	assert.NoError(t, <-first)
	assert.NoError(t, <-second)
	hosts[2].write("/act", "{}")
}
