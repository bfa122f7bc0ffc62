package cluster_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/cluster"
	"github.com/skills-fs/skills-fs/cluster/clustertest"
	"github.com/skills-fs/skills-fs/vfs"
)

// backing finds the JetStream stream of /jobs.
func backing(t testing.TB, js jetstream.JetStream) (found *jetstream.StreamInfo) {
	until(t, "the stream exists", func() bool {
		for info := range js.ListStreams(t.Context()).Info() {
			if strings.HasSuffix(info.Config.Description, " /jobs") {
				found = info
			}
		}
		return found != nil && found.State.Consumers > 0
	})
	return found
}

func TestARecordIsAcknowledgedOnlyAfterItsReaderHasIt(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	h, js := join(t, cluster.Options{URL: node.URL()}, jobs), node.JetStream()
	stored := func(want uint64) {
		until(t, fmt.Sprint(want, " are stored"), func() bool { return backing(t, js).State.Msgs == want })
	}
	h.write("/jobs", "a\nb\nc\n")
	assert.EqualValues(t, 3, backing(t, js).State.Msgs, "a write returns once it is stored")
	reader := h.open("/jobs.wait")
	h.takes(reader, "a\n")
	assert.Equal(t, "a\nb\nc\n", join(t, cluster.Options{URL: node.URL()}, jobs).read("/jobs.peek"))
	h.takes(reader, "b\n")
	stored(2)
	reader.Abort()
	stored(1)
}

func TestASlowReaderKeepsItsRecordUntilItsHostIsLost(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	wire := newCable(t, node.Address)
	slow := join(t, cluster.Options{URL: wire.url(), Lease: shortLease}, jobs)
	slow.write("/jobs", "job\n")
	slow.takes(slow.open("/jobs.wait"), "job\n")

	other := join(t, cluster.Options{URL: node.URL()}, jobs)
	ctx, cancel := context.WithTimeout(t.Context(), shortLease*3/2)
	defer cancel()
	requireCode(t, syscall.ETIMEDOUT, errorOf(other.ReadFile(ctx, "/jobs.wait")))
	wire.cut()
	assert.Equal(t, "job\n", other.read("/jobs.wait"))
}

func TestAHostThatStopsGivesBackItsRecordsAndLocks(t *testing.T) {
	t.Parallel()
	opts := cluster.Options{URL: clustertest.NewNode(t, "").URL(), Lease: time.Hour}
	leaving, staying := join(t, opts, jobs, lockFile), join(t, opts, jobs, lockFile)
	leaving.write("/jobs", "job\n")
	leaving.takes(leaving.open("/jobs"), "job\n")
	require.NoError(t, leaving.open("/lock").Lock(leaving.ctx, noWait))
	wait := later(func() error { return leaving.NewLocker().Lock(leaving.ctx, "/lock", vfs.LockOptions{}) })

	require.NoError(t, leaving.Close())
	requireCode(t, syscall.EBADF, <-wait)
	assert.Equal(t, "job\n", staying.read("/jobs.wait"))
	assert.NoError(t, staying.open("/lock").Lock(staying.ctx, noWait))
}

func TestAWriteWhoseAnswerIsLostIsStoredOnce(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	wire, js := newCable(t, node.Address), node.JetStream()
	h := join(t, cluster.Options{URL: wire.url()}, jobs)
	h.write("/jobs", "first\n")
	wire.deafen()
	written := later(func() error { return h.put("/jobs", "second\n") })
	until(t, "it is stored", func() bool { return backing(t, js).State.Msgs == 2 })
	wire.mend()
	require.NoError(t, <-written)
	assert.Equal(t, "first\nsecond\n", h.read("/jobs"))

	wire.deafen()
	err := h.put("/jobs", "third\n")
	requireCode(t, syscall.EHOSTDOWN, err)
	assert.ErrorContains(t, err, "may or may not have been stored")
}

func TestARecordThatComesLateDoesNotPassForAnEmptyStream(t *testing.T) {
	t.Parallel()
	wire := newCable(t, clustertest.NewNode(t, "").Address)
	h := join(t, cluster.Options{URL: wire.url()}, jobs)
	h.write("/jobs", "a slow job\n")
	wire.delay("a slow job")
	assert.Equal(t, "a slow job\n", h.read("/jobs"))
}

func TestAnAcknowledgementThatIsLostIsSentAgain(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	wire, js := newCable(t, node.Address), node.JetStream()
	h := join(t, cluster.Options{URL: wire.url(), Lease: time.Hour}, jobs)
	h.write("/jobs", "job\n")
	reader := h.open("/jobs")
	h.takes(reader, "job\n")
	wire.cut()
	reader.Abort()
	wire.mend()
	until(t, "it is removed", func() bool { return backing(t, js).State.Msgs == 0 })
}

func TestAFollowerIsToldWhatItMissed(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	wire := newCable(t, node.Address)
	writer, h := join(t, cluster.Options{URL: node.URL()}, jobs), join(t, cluster.Options{URL: wire.url()}, jobs)
	early, late := h.open("/jobs.follow"), h.open("/jobs.follow")
	wire.cut()
	writer.write("/jobs", "a\nb\n")
	h.becomes("down")
	requireCode(t, syscall.EHOSTDOWN, errorOf(h.next(late)))
	wire.mend()
	h.connected()

	assert.ErrorContains(t, errorOf(h.next(early)), "missed 2 records", "with no later record to show it")
	writer.write("/jobs", "c\n")
	assert.ErrorContains(t, errorOf(h.next(late)), "missed 2 records")
	h.takes(early, "c\n")
	h.takes(late, "c\n")
}

func TestManyRecordsComeWholeAndInOrder(t *testing.T) {
	t.Parallel()
	h := join(t, cluster.Options{URL: clustertest.NewNode(t, "").URL()},
		vfs.MountEntry{Path: "/jobs", Kind: vfs.KindStream, Shared: true, Capacity: 32 << 20})
	var records strings.Builder
	for i := range 1200 {
		fmt.Fprintln(&records, i)
		if i < 14 {
			fmt.Fprintln(&records, strings.Repeat("x", 900_000))
		}
	}
	h.write("/jobs", records.String())
	assert.True(t, records.String() == h.read("/jobs.peek"))
	assert.True(t, records.String() == h.read("/jobs"))
	assert.Empty(t, h.read("/jobs"))

	err := h.put("/jobs", strings.Repeat("x", 2<<20))
	requireCode(t, syscall.EFBIG, err)
	assert.ErrorContains(t, err, "max_payload")
}

func TestAReloadChangesTheLimitsAndDiscardsNothing(t *testing.T) {
	t.Parallel()
	h := join(t, cluster.Options{URL: clustertest.NewNode(t, "").URL()}, jobs)
	reload := func(capacity int64, mode vfs.Backpressure) {
		entry := jobs
		entry.Capacity, entry.Backpressure = capacity, mode
		require.NoError(t, h.Reload(vfs.Tree{Mounts: []vfs.MountEntry{entry}}))
	}
	record := strings.Repeat("x", 999) + "\n"
	h.write("/jobs", record+record+record)
	reload(1000, vfs.BackpressureError)
	assert.Equal(t, record+record+record, h.read("/jobs"))
	until(t, "it is empty", func() bool { return h.read("/jobs.peek") == "" })
	assert.Empty(t, h.read("/jobs"))
	h.write("/jobs", record)
	requireCode(t, syscall.ENOSPC, h.put("/jobs", "y\n"))
	reload(1000, vfs.BackpressureDrop)
	h.write("/jobs", "y\n")
	assert.Equal(t, "y\n", h.read("/jobs"))
}

func TestNamesAndPathsKeepStreamsApart(t *testing.T) {
	t.Parallel()
	url := clustertest.NewNode(t, "").URL()
	paths := []string{"/jobs", "/a.b", "/a b", "/a-b", "/a/b", "/*", "/>", "/任务"}
	var mounts []vfs.MountEntry
	for _, path := range paths {
		mounts = append(mounts, vfs.MountEntry{Path: path, Kind: vfs.KindStream, Shared: true})
	}
	red, blue := join(t, cluster.Options{URL: url, Name: "red"}, mounts...), join(t, cluster.Options{URL: url, Name: "blue"}, jobs)
	for _, path := range paths {
		red.write(path, path)
	}
	assert.Empty(t, blue.read("/jobs"))
	for _, path := range paths {
		assert.Equal(t, path+"\n", red.read(path))
	}
	require.NoError(t, red.open("/jobs.peek").Lock(red.ctx, noWait))
	assert.NoError(t, blue.open("/jobs.peek").Lock(blue.ctx, noWait))
}

// ticker feeds a stream with its name, once for each connection.
type ticker struct {
	vfs.Provider
	name        string
	connections *atomic.Int32
}

func (f ticker) Feed(ctx context.Context, _ vfs.Request, emit func([]byte) error) error {
	f.connections.Add(1)
	if err := emit([]byte(f.name)); err != nil {
		return err
	}
	<-ctx.Done()
	return ctx.Err()
}

func TestOneHostAtATimeFeedsASharedStream(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	wire := newCable(t, node.Address)
	var connections atomic.Int32
	feeding := func(name, url string) *host {
		h, entry := join(t, cluster.Options{URL: url, Lease: shortLease}), jobs
		entry.Provider, entry.Read = "p", "feed"
		require.NoError(t, h.AddProvider("p", ticker{name: name, connections: &connections}))
		require.NoError(t, h.Mount(entry))
		return h
	}
	assert.Equal(t, "first\n", feeding("first", wire.url()).read("/jobs.wait"))
	second := feeding("second", node.URL()).connected()
	assert.Empty(t, second.read("/jobs"))
	assert.EqualValues(t, 1, connections.Load())
	wire.cut()
	assert.Equal(t, "second\n", second.read("/jobs.wait"))
}

func TestAllThatIsStoredHasAFormatAndNoOtherIsUsed(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	opts, js, ctx := cluster.Options{URL: node.URL()}, node.JetStream(), t.Context()
	h := join(t, opts, jobs, lockFile)
	h.write("/jobs", "kept\n")
	require.NoError(t, h.open("/lock").Lock(ctx, noWait))

	const formatKey = "skills-fs.format"
	for info := range js.ListStreams(ctx).Info() {
		assert.Equal(t, "1", info.Config.Metadata[formatKey], info.Config.Name)
	}
	config := backing(t, js).Config
	consumer, err := js.Consumer(ctx, config.Name, "readers")
	require.NoError(t, err)
	assert.Equal(t, "1", consumer.CachedInfo().Config.Metadata[formatKey])
	bucket, err := js.KeyValue(ctx, "skillsfs_default")
	require.NoError(t, err)
	keys, err := bucket.Keys(ctx)
	require.NoError(t, err)
	require.Len(t, keys, 2, "a lease and a lock")
	for _, key := range keys {
		entry, err := bucket.Get(ctx, key)
		require.NoError(t, err)
		assert.Contains(t, string(entry.Value()), `"format":1`)
		if strings.HasPrefix(key, "lock.") {
			require.NoError(t, errorOf(bucket.PutString(ctx, key, `{"format":2,"claims":"other"}`)))
		}
	}
	config.Metadata[formatKey] = "2"
	require.NoError(t, errorOf(js.UpdateStream(ctx, config)))

	older := join(t, opts, jobs, lockFile)
	for _, err := range []error{older.put("/jobs", "x\n"), errorOf(older.ReadFile(ctx, "/jobs")), older.open("/lock").Lock(ctx, noWait)} {
		requireCode(t, syscall.ENOTSUP, err)
		assert.ErrorContains(t, err, `has format "2"`)
	}
	assert.EqualValues(t, 1, backing(t, js).State.Msgs)
}

func TestAMessageFromAnotherProgramIsARecord(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	h, js := join(t, cluster.Options{URL: node.URL()}, jobs), node.JetStream()
	for _, data := range []string{"", "unended"} {
		require.NoError(t, errorOf(js.PublishMsg(t.Context(), &nats.Msg{Subject: backing(t, js).Config.Subjects[0], Data: []byte(data)})))
	}
	assert.Equal(t, "\nunended\n", h.read("/jobs"))
}

func TestAStreamThatJetStreamHasNoRoomForSaysSo(t *testing.T) {
	t.Parallel()
	entry := jobs
	entry.Capacity = 1 << 50
	h := join(t, cluster.Options{URL: clustertest.NewNode(t, "").URL()}, entry)
	err := h.put("/jobs", "x\n")
	requireCode(t, syscall.ENOSPC, err)
	assert.ErrorContains(t, err, "lower the capacity")
}

func TestASharedStreamNeedsACluster(t *testing.T) {
	fsys, err := vfs.NewFileSystem(vfs.Config{})
	require.NoError(t, err)
	defer fsys.Close()
	assert.ErrorContains(t, fsys.Mount(jobs), "needs a cluster")
	requireCode(t, syscall.ENOENT, errorOf(fsys.Open(t.Context(), "/jobs", os.O_RDONLY, 0)))
}
