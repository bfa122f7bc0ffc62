package cluster_test

import (
	"bytes"
	"context"
	"os"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/cluster"
	"github.com/skills-fs/skills-fs/cluster/clustertest"
	"github.com/skills-fs/skills-fs/vfs"
)

// The floor is nats.go on a plain work queue of the same server, with the same
// acknowledgement: a write waits until it is stored, and a reader takes one
// record and waits until its acknowledgement is confirmed.
type contest struct {
	host     *host
	js       jetstream.JetStream
	consumer jetstream.Consumer
	stream   jetstream.Stream
}

var benchRecord = append(bytes.Repeat([]byte("x"), 127), '\n')

func newContest(b *testing.B) *contest {
	node, entry := clustertest.NewNode(b, ""), jobs
	entry.Capacity = 1 << 30
	c := &contest{host: join(b, cluster.Options{URL: node.URL()}, entry), js: node.JetStream()}
	c.host.read("/jobs")
	c.stream = must(c.js.CreateStream(b.Context(), jetstream.StreamConfig{Name: "floor", Retention: jetstream.WorkQueuePolicy}))
	c.consumer = must(c.stream.CreateConsumer(b.Context(), jetstream.ConsumerConfig{Durable: "readers"}))
	return c
}

func (c *contest) fill(b *testing.B, subject string) {
	for range b.N {
		must(c.js.PublishMsgAsync(&nats.Msg{Subject: subject, Data: benchRecord}, jetstream.WithStallWait(patience)))
	}
	<-c.js.PublishAsyncComplete()
	b.ResetTimer()
}

func BenchmarkSharedStreamWrite(b *testing.B) {
	c, ctx := newContest(b), context.Background()
	b.Run("skills-fs", func(b *testing.B) {
		file := must(c.host.Open(ctx, "/jobs", os.O_WRONLY, 0))
		defer file.Abort()
		for b.Loop() {
			must(file.WriteAt(ctx, benchRecord, 0))
		}
	})
	b.Run("floor", func(b *testing.B) {
		for b.Loop() {
			must(c.js.Publish(ctx, "floor", benchRecord))
		}
	})
}

func BenchmarkSharedStreamTake(b *testing.B) {
	c, ctx := newContest(b), context.Background()
	b.Run("skills-fs", func(b *testing.B) {
		file, p := must(c.host.Open(ctx, "/jobs.wait", os.O_RDONLY, 0)), make([]byte, 4096)
		defer file.Abort()
		c.fill(b, backing(b, c.js).Config.Subjects[0])
		for range b.N {
			must(file.ReadAt(ctx, p, 0))
		}
	})
	b.Run("floor", func(b *testing.B) {
		c.fill(b, "floor")
		for range b.N {
			must(0, must(c.consumer.Next()).DoubleAck(ctx))
		}
	})
}

func BenchmarkSharedLock(b *testing.B) {
	c, ctx := newContest(b), context.Background()
	b.Run("skills-fs", func(b *testing.B) {
		file := c.host.open("/jobs.peek")
		for b.Loop() {
			must(0, file.Lock(ctx, vfs.LockOptions{}))
			file.Unlock()
		}
	})
	b.Run("floor", func(b *testing.B) {
		bucket := must(c.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: "floor"}))
		for b.Loop() {
			require.NoError(b, bucket.Delete(ctx, "lock", jetstream.LastRevision(must(bucket.Create(ctx, "lock", nil)))))
		}
	})
}
