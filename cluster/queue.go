package cluster

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skills-fs/skills-fs/ringbuf"
	"github.com/skills-fs/skills-fs/vfs"
)

// readers is the one consumer of each stream, from which all hosts pull.
const readers = "readers"

// queue is a shared stream.
type queue struct {
	cluster *Cluster
	path    string
	name    string // of the JetStream stream
	// The subjects on which records are stored, shown to followers and asked for.
	putSubject, followSubject, pullSubject string

	life  context.Context
	close context.CancelFunc

	settings atomic.Pointer[settings]
	// ready holds the settings with which the stream was last found in order.
	ready     atomic.Pointer[settings]
	preparing chan struct{} // held while it is put in order; guards applied
	applied   *settings
	// oversize is set while the stream keeps a larger capacity than is configured.
	oversize atomic.Bool

	blocked chan struct{} // held by the first of the writers that wait for room

	mu    sync.Mutex
	usage vfs.QueueUsage // guarded by mu; the last that is known
}

type settings struct {
	capacity int64
	mode     ringbuf.Mode
}

// Queue implements [vfs.Cluster].
func (c *Cluster) Queue(path string, capacity int64, mode ringbuf.Mode) vfs.Queue {
	// The name is in the hash too, so that no two pairs give one stream.
	id := token(c.opts.Name + path)
	q := &queue{
		cluster: c, path: path, name: "skillsfs_" + id,
		putSubject: c.subject("put." + id[len(id)-hashLength:]), followSubject: c.subject("follow." + id),
		preparing: make(chan struct{}, 1), blocked: make(chan struct{}, 1),
	}
	q.pullSubject = jetstream.DefaultAPIPrefix + "CONSUMER.MSG.NEXT." + q.name + "." + readers
	q.settings.Store(&settings{capacity, mode})
	q.life, q.close = context.WithCancel(c.life)
	return q
}

func (q *queue) Close() { q.close() }

// Configure also creates the stream without waiting for its first use, since
// that cannot be done while a node is down.
func (q *queue) Configure(capacity int64, mode ringbuf.Mode) {
	if next := (settings{capacity, mode}); *q.settings.Load() != next {
		q.settings.Store(&next)
	}
	q.cluster.spawn(func() {
		for q.life.Err() == nil && q.do(q.life, func(context.Context) error { return nil }) != nil {
			_ = pause(q.life, time.Second) // the loop ends with it
		}
	})
}

// do insists on a request to a stream that is in order.
func (q *queue) do(ctx context.Context, try func(context.Context) error) error {
	return q.cluster.insist(ctx, func(ctx context.Context) error {
		if err := q.prepare(ctx); err != nil {
			return err
		}
		err := try(ctx)
		if err != nil && passing(err) {
			q.ready.Store(nil) // the server may have lost its storage
		}
		return err
	})
}

func (q *queue) prepare(ctx context.Context) error {
	if q.ready.Load() == q.settings.Load() {
		return nil
	}
	select {
	case q.preparing <- struct{}{}:
		defer func() { <-q.preparing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	wanted := q.settings.Load()
	if q.ready.Load() == wanted {
		return nil
	}
	config := jetstream.StreamConfig{
		Name: q.name, Description: "skills-fs stream " + q.path, Subjects: []string{q.putSubject},
		Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew,
		MaxBytes: wanted.capacity + q.overhead(), Duplicates: time.Minute,
		RePublish: &jetstream.RePublish{Source: q.putSubject, Destination: q.followSubject},
	}
	if wanted.mode == ringbuf.Drop {
		config.Discard = jetstream.DiscardOld
	}
	s, err := q.cluster.openStream(ctx, config)
	// Settings are applied once, so that hosts which disagree do not take turns.
	if err == nil && (q.applied != wanted || q.oversize.Load()) {
		err = q.apply(ctx, s.CachedInfo(), config)
	}
	if err != nil {
		return err
	}
	q.applied = wanted
	if _, err = s.Consumer(ctx, readers); errors.Is(err, jetstream.ErrConsumerNotFound) {
		_, err = s.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: readers, AckPolicy: jetstream.AckExplicitPolicy, AckWait: q.cluster.opts.Lease,
			MaxAckPending: -1, MaxWaiting: 1 << 16, Metadata: formatMetadata(),
		})
	}
	if err == nil {
		q.ready.Store(wanted)
	}
	return err
}

// apply changes the limits of a stream that exists. JetStream discards what a
// smaller one would not hold, so that waits until the stream is empty.
func (q *queue) apply(ctx context.Context, found *jetstream.StreamInfo, wanted jetstream.StreamConfig) error {
	config := found.Config
	oversize := wanted.MaxBytes < config.MaxBytes && found.State.Msgs > 0
	if q.oversize.Store(oversize); !oversize {
		config.MaxBytes = wanted.MaxBytes
	}
	if config.Discard = wanted.Discard; config.MaxBytes == found.Config.MaxBytes && config.Discard == found.Config.Discard {
		return nil
	}
	_, err := q.cluster.link.js.UpdateStream(ctx, config)
	return err
}

// stream asks the stream's leader for its state.
func (q *queue) stream(ctx context.Context) (jetstream.Stream, error) {
	return q.cluster.link.js.Stream(ctx, q.name)
}

// state asks the consumer, and then the stream.
func (q *queue) state(ctx context.Context) (*jetstream.ConsumerInfo, jetstream.Stream, error) {
	consumer, err := q.cluster.link.js.Consumer(ctx, q.name, readers)
	if err != nil {
		return nil, nil, err
	}
	s, err := q.stream(ctx)
	return consumer.CachedInfo(), s, err
}

// lag bounds the wait for a stream and its consumer to agree. They are
// replicated apart, so either can be behind the other: on busy nodes, by seconds.
const lag = 5 * time.Second

// caughtUp returns the stream once it has removed what was acknowledged.
func (q *queue) caughtUp(ctx context.Context) (s jetstream.Stream, err error) {
	for began := time.Now(); ; {
		var consumer *jetstream.ConsumerInfo
		if err := q.do(ctx, func(ctx context.Context) (err error) {
			consumer, s, err = q.state(ctx)
			return err
		}); err != nil {
			return nil, err
		}
		if state := s.CachedInfo().State; state.Msgs == 0 || state.FirstSeq > consumer.AckFloor.Stream || time.Since(began) > lag {
			return s, nil
		}
		if err := pause(ctx, time.Since(began)/8); err != nil {
			return nil, err
		}
	}
}

func (q *queue) Len(ctx context.Context) (n int, err error) {
	err = q.do(ctx, func(ctx context.Context) error {
		consumer, s, err := q.state(ctx)
		if err == nil {
			// The stream may not have removed yet what was acknowledged.
			state := s.CachedInfo().State
			n = int(min(state.Msgs, state.LastSeq-min(state.LastSeq, consumer.AckFloor.Stream)))
		}
		return err
	})
	if err == nil && n == 0 {
		q.foundEmpty()
	}
	return n, err
}

// foundEmpty lets the next operation apply a smaller capacity that has waited.
func (q *queue) foundEmpty() {
	if q.oversize.Load() {
		q.ready.Store(nil)
	}
}

// Usage gives the last figures that it had if NATS is slow to answer.
func (q *queue) Usage() vfs.QueueUsage {
	ctx, cancel := context.WithTimeout(q.life, attemptTime/2)
	defer cancel()
	q.mu.Lock()
	usage := q.usage
	q.mu.Unlock()
	if q.cluster.link.state.Load().down != nil || q.cluster.Health() != nil {
		return usage
	}
	s, err := q.stream(ctx)
	if err != nil {
		return usage
	}
	consumer, err := s.Consumer(ctx, readers)
	if err != nil {
		return usage
	}
	state, taken := s.CachedInfo().State, consumer.CachedInfo()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.usage.Records, q.usage.Bytes = state.Msgs, state.Bytes-min(state.Bytes, state.Msgs*uint64(q.overhead()))
	// JetStream does not count what it discards. It is what has left the stream
	// without a delivery, less one for each delivery that was a repeat.
	if gone := state.LastSeq - state.Msgs; s.CachedInfo().Config.Discard == jetstream.DiscardOld {
		q.usage.Dropped = max(q.usage.Dropped, gone-min(gone, taken.Delivered.Consumer))
	}
	return q.usage
}
