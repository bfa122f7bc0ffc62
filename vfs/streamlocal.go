package vfs

import (
	"bytes"
	"context"
	"math"
	"slices"

	"github.com/skills-fs/skills-fs/eventbus"
	"github.com/skills-fs/skills-fs/ringbuf"
)

// localQueue is the [Queue] of a stream that is not shared.
type localQueue struct {
	*ringbuf.Buffer[[]byte]
	followers *eventbus.Bus[[]byte]
}

func newLocalQueue(capacity int64, mode ringbuf.Mode) *localQueue {
	followers := eventbus.New[[]byte]()
	return &localQueue{followers: followers, Buffer: ringbuf.New(ringbuf.Options[[]byte]{
		Capacity: capacity, Mode: mode,
		Weight: recordWeight, OnPut: func(record []byte) { followers.Publish("/", record) },
	})}
}

func recordWeight(record []byte) int64 { return int64(len(record)) }

func (q *localQueue) Take(ctx context.Context) (Taken, error) {
	record, err := q.Buffer.Take(ctx)
	return Taken{Data: record}, err
}

func (q *localQueue) TryTake(_ context.Context, n int) (taken Taken, _ error) {
	if n == 1 {
		taken.Data, _ = q.Buffer.TryTake()
		return taken, nil
	}
	taken.Data = bytes.Join(q.TryTakeMany(nil, n, math.MaxInt64), nil)
	return taken, nil
}

// Unread puts whole records back at the front.
func (q *localQueue) Unread(records []byte) { q.Buffer.Unread(slices.Collect(bytes.Lines(records))...) }

func (q *localQueue) Len(context.Context) (int, error) { return q.Buffer.Len(), nil }

func (q *localQueue) Snapshot(context.Context) ([][]byte, error) { return q.Buffer.Snapshot(), nil }

func (q *localQueue) Follow(_ context.Context, backlog int64) (Follower, error) {
	return q.followers.Subscribe("/", eventbus.Options[[]byte]{Buffer: 1 << 20, Weight: recordWeight, MaxWeight: backlog}), nil
}

func (q *localQueue) Usage() QueueUsage {
	return QueueUsage{Records: uint64(q.Buffer.Len()), Bytes: uint64(q.Weight()), Dropped: q.Dropped()}
}

func (q *localQueue) Close() {
	q.Buffer.Close()
	q.followers.Close()
}
