package cluster

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/skills-fs/skills-fs/eventbus"
	"github.com/skills-fs/skills-fs/vfs"
)

// Snapshot reads the records one by one, in several runs at once, since a work
// queue allows no second consumer. It leaves out those that this host holds.
func (q *queue) Snapshot(ctx context.Context) ([][]byte, error) {
	held := q.heldHere()
	s, err := q.caughtUp(ctx)
	if err != nil || s.CachedInfo().State.Msgs == 0 {
		return nil, err
	}
	state := s.CachedInfo().State
	runs := make([][][]byte, min(state.Msgs, 16))
	length := (state.LastSeq-state.FirstSeq)/uint64(len(runs)) + 1
	var group errgroup.Group
	for i := range runs {
		first := state.FirstSeq + uint64(i)*length
		group.Go(func() (err error) {
			runs[i], err = q.read(ctx, s, first, min(first+length-1, state.LastSeq), held)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(runs...), nil
}

func (q *queue) heldHere() map[uint64]bool {
	held := map[uint64]bool{}
	for key := range q.cluster.unsettled.Range {
		if r := key.(*receipt); r.queue.name == q.name {
			for _, m := range r.held() {
				if about, err := m.Metadata(); err == nil {
					held[about.Sequence.Stream] = true
				}
			}
		}
	}
	return held
}

func (q *queue) read(ctx context.Context, s jetstream.Stream, next, last uint64, skip map[uint64]bool) (records [][]byte, err error) {
	for next <= last {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var m *jetstream.RawStreamMsg
		err := q.do(ctx, func(ctx context.Context) (err error) {
			if m, err = s.GetMsg(ctx, next, jetstream.WithGetMsgSubject(q.putSubject)); errors.Is(err, jetstream.ErrMsgNotFound) {
				return nil
			}
			return err
		})
		if err != nil || m == nil || m.Sequence > last {
			return records, err
		}
		if next = m.Sequence + 1; !skip[m.Sequence] {
			records = append(records, asRecord(m.Data))
		}
	}
	return records, nil
}

// follower gets the copy that JetStream publishes of each record it stores.
// Copies can be lost, which their sequence numbers show.
type follower struct {
	queue  *queue
	copies *nats.Subscription
	life   context.Context
	close  context.CancelFunc

	created time.Time // the stream's, by which one that replaces it is known
	seen    uint64    // the last record that was shown, or reported as lost
	stored  uint64    // the stream's last record when it was last quiet
	waiting *nats.Msg // it came after a gap
}

func (q *queue) Follow(ctx context.Context, backlog int64) (vfs.Follower, error) {
	if err := q.cluster.connected(ctx); err != nil {
		return nil, err
	}
	copies, err := q.cluster.link.js.Conn().SubscribeSync(q.followSubject)
	if err != nil {
		return nil, errUnreachable(err)
	}
	_ = copies.SetPendingLimits(-1, int(min(backlog, 1<<30))) // they are not zero
	f := &follower{queue: q, copies: copies}
	f.life, f.close = context.WithCancel(q.life)
	// The request goes the way of the subscription, so its answer shows that to be in place.
	info, err := f.look(ctx)
	if err != nil {
		f.Close()
		return nil, err
	}
	f.seen = info.State.LastSeq
	return f, nil
}

func (f *follower) look(ctx context.Context) (info *jetstream.StreamInfo, err error) {
	err = f.queue.do(ctx, func(ctx context.Context) error {
		s, err := f.queue.stream(ctx)
		if err == nil {
			info = s.CachedInfo()
		}
		return err
	})
	// A server that has lost its storage counts anew.
	if err == nil && !info.Created.Equal(f.created) {
		f.created, f.seen, f.stored = info.Created, 0, 0
	}
	return info, err
}

func (f *follower) Next(ctx context.Context) (event eventbus.Event[[]byte], err error) {
	for {
		if m := f.waiting; m != nil {
			sequence, _ := strconv.ParseUint(m.Header.Get(jetstream.SequenceHeader), 10, 64) // zero is passed over
			if sequence <= f.seen {
				if _, err := f.look(ctx); err != nil {
					return event, err
				}
			}
			if sequence > f.seen+1 {
				return f.skipTo(sequence - 1), nil
			}
			if f.waiting = nil; sequence > f.seen {
				f.seen, event.Value = sequence, asRecord(m.Data)
				return event, nil
			}
		}
		switch f.waiting, err = f.receive(ctx); {
		case err == nil, errors.Is(err, nats.ErrSlowConsumer):
			continue
		case f.life.Err() != nil:
			return event, eventbus.ErrClosed
		case ctx.Err() != nil:
			return event, ctx.Err()
		case f.stored > f.seen:
			return f.skipTo(f.stored), nil // no later record has shown that these were lost
		}
		info, err := f.look(ctx)
		if err != nil {
			return event, err
		}
		f.stored = info.State.LastSeq
	}
}

func (f *follower) receive(ctx context.Context) (*nats.Msg, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTime)
	defer cancel()
	defer context.AfterFunc(f.life, cancel)()
	return f.copies.NextMsgWithContext(ctx)
}

func (f *follower) skipTo(sequence uint64) eventbus.Event[[]byte] {
	lost := sequence - f.seen
	f.seen = sequence
	return eventbus.Event[[]byte]{Lost: lost}
}

func (f *follower) Close() {
	f.close()
	_ = f.copies.Unsubscribe() // it fails only if it has ended already
}
