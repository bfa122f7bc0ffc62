package cluster_test

import (
	"bytes"
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nuid"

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
}

var benchRecord = append(bytes.Repeat([]byte("x"), 127), '\n')

func newContest(b *testing.B) *contest {
	node, entry := clustertest.NewNode(b, ""), jobs
	entry.Capacity = 1 << 30
	c := &contest{host: join(b, cluster.Options{URL: node.URL()}, entry), js: node.JetStream()}
	c.host.read("/jobs")
	stream := must(c.js.CreateStream(b.Context(), jetstream.StreamConfig{Name: "floor", Retention: jetstream.WorkQueuePolicy}))
	c.consumer = must(stream.CreateConsumer(b.Context(), jetstream.ConsumerConfig{Durable: "readers"}))
	return c
}

// row is one job as skills-fs and the floor do it. Each side prepares for n
// operations, and returns the function that does one.
type row struct{ ours, floor func(n int) func() }

// run reports our rate as a multiple of the floor's. The two take short turns, so
// that a busy machine slows both alike.
func (r row) run(b *testing.B) {
	const turn = 20
	var total time.Duration
	var ratios []float64
	for b.Loop() {
		steps, first := []func(){r.ours(turn), r.floor(turn)}, len(ratios)%2
		var took [2]time.Duration
		for _, i := range []int{first, 1 - first} {
			began := time.Now()
			for range turn {
				steps[i]()
			}
			took[i] = time.Since(began)
		}
		total, ratios = total+took[0], append(ratios, float64(took[1])/float64(took[0]))
	}
	slices.Sort(ratios)
	b.ReportMetric(float64(total)/float64(len(ratios)*turn), "ns/op")
	b.ReportMetric(ratios[len(ratios)/2], "x-floor")
}

func (c *contest) writes(b *testing.B) row {
	ctx := context.Background()
	file := must(c.host.Open(ctx, "/jobs", os.O_WRONLY, 0))
	b.Cleanup(file.Abort)
	return row{
		ours:  func(int) func() { return func() { must(file.WriteAt(ctx, benchRecord, 0)) } },
		floor: func(int) func() { return func() { must(c.js.Publish(ctx, "floor", benchRecord)) } },
	}
}

func (c *contest) takes(b *testing.B) row {
	ctx, file, p := context.Background(), c.host.open("/jobs.wait"), make([]byte, 4096)
	filled := func(subject string, step func()) func(int) func() {
		return func(n int) func() {
			for range n {
				must(c.js.PublishMsgAsync(&nats.Msg{Subject: subject, Data: benchRecord}, jetstream.WithStallWait(patience)))
			}
			<-c.js.PublishAsyncComplete()
			return step
		}
	}
	return row{
		ours:  filled(backing(b, c.js).Config.Subjects[0], func() { must(file.ReadAt(ctx, p, 0)) }),
		floor: filled("floor", func() { must(0, must(c.consumer.Next()).DoubleAck(ctx)) }),
	}
}

func BenchmarkSharedStreamWrite(b *testing.B) { newContest(b).writes(b).run(b) }

// Here the floor writes to the stream that we made, and gives each record an id.
// What is left is the cost of our code, without that of the work we ask of the server.
func BenchmarkSharedStreamWriteToTheSameStream(b *testing.B) {
	c := newContest(b)
	r, subject := c.writes(b), backing(b, c.js).Config.Subjects[0]
	r.floor = func(int) func() {
		return func() {
			must(c.js.Publish(context.Background(), subject, benchRecord, jetstream.WithMsgID(nuid.Next())))
		}
	}
	r.run(b)
}

func BenchmarkSharedStreamTake(b *testing.B) { newContest(b).takes(b).run(b) }

func BenchmarkSharedLock(b *testing.B) {
	c, ctx := newContest(b), context.Background()
	file, bucket := c.host.open("/jobs.peek"), must(c.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: "floor"}))
	ours := func() { must(0, file.Lock(ctx, vfs.LockOptions{})); file.Unlock() }
	floor := func() {
		must(0, bucket.Delete(ctx, "lock", jetstream.LastRevision(must(bucket.Create(ctx, "lock", nil)))))
	}
	row{func(int) func() { return ours }, func(int) func() { return floor }}.run(b)
}
