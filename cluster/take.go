package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skills-fs/skills-fs/ringbuf"
	"github.com/skills-fs/skills-fs/vfs"
)

const (
	// pollTime is how long one request waits at the server for a record.
	pollTime = time.Second
	// A request for many is bounded, so that it is answered well within an attempt.
	maxBatch      = 512
	maxBatchBytes = 8 << 20
)

func (q *queue) Take(ctx context.Context) (vfs.Taken, error) {
	r := q.newReceipt()
	for len(r.records) == 0 {
		if q.life.Err() != nil {
			return vfs.Taken{}, ringbuf.ErrClosed
		}
		err := q.do(ctx, func(context.Context) error {
			// This wait is the reader's own, and ends at once with ctx.
			return q.pull(ctx, r, 1, pollTime)
		})
		if err != nil {
			return vfs.Taken{}, err
		}
		if len(r.records) == 0 {
			q.foundEmpty()
		}
	}
	return r.taken(), nil
}

func (q *queue) TryTake(ctx context.Context, n int) (vfs.Taken, error) {
	r := q.newReceipt()
	var last uint64  // the newest record that must not be overlooked
	strayed := false // a request was given up, and its records may be on their way back
	for began := time.Now(); len(r.records) < n; {
		had, exhausted := len(r.records), false
		err := q.do(ctx, func(ctx context.Context) error {
			if err := q.pull(ctx, r, min(n-had, maxBatch), 0); err != nil || len(r.records) > had {
				strayed = strayed || err != nil
				return err
			}
			consumer, s, err := q.state(ctx)
			if err != nil {
				return err
			}
			state := s.CachedInfo().State
			if last == 0 {
				last, began = state.LastSeq, time.Now()
			}
			// The consumer may not have heard yet of a record that is stored.
			settled := consumer.Delivered.Stream >= last && (!strayed || consumer.NumAckPending <= had)
			exhausted = state.Msgs == 0 || settled || consumer.NumPending == 0 && time.Since(began) > lag
			return nil
		})
		if err == nil && !exhausted && len(r.records) == had {
			err = pause(ctx, time.Since(began)/8)
		}
		if err != nil {
			r.Return()
			return vfs.Taken{}, err
		}
		if exhausted {
			q.foundEmpty()
			break
		}
	}
	return r.taken(), nil
}

// pull asks once for up to n records, and adds those that come to r. It does not
// use jetstream.Consumer, which drops a record that crosses a cancellation, so
// that it would be out of reach for a whole lease.
func (q *queue) pull(ctx context.Context, r *receipt, n int, wait time.Duration) error {
	conn := q.cluster.link.js.Conn()
	in := &delivery{messages: make(chan *nats.Msg, n+1)}
	sub, err := conn.Subscribe(conn.NewInbox(), in.receive)
	if err != nil {
		return err
	}
	request := fmt.Appendf(nil, `{"batch":%d,"expires":%d,"no_wait":%t`, n, wait, wait == 0)
	if n > 1 {
		request = fmt.Appendf(request, `,"max_bytes":%d`, maxBatchBytes+2*conn.MaxPayload())
	}
	had := len(r.records)
	if err = conn.PublishRequest(q.pullSubject, sub.Subject, append(request, '}')); err == nil {
		err = q.collect(ctx, in, r, n, wait)
	}
	if err == nil {
		_ = sub.Unsubscribe() // it fails only with the connection
		return nil
	}
	in.abandon()
	if sub.Drain() != nil {
		_ = sub.Unsubscribe() // as above
	}
	if len(r.records) > had || errors.Is(err, ringbuf.ErrClosed) {
		return nil
	}
	return err
}

// collect returns nil once the server has finished with the request.
func (q *queue) collect(ctx context.Context, in *delivery, r *receipt, n int, wait time.Duration) error {
	link := q.cluster.link.state.Load()
	silence := time.NewTimer(wait + attemptTime)
	defer silence.Stop()
	var closed <-chan struct{}
	if wait > 0 {
		closed = q.life.Done()
	}
	for ; n > 0; n-- {
		select {
		case m := <-in.messages:
			if m.Reply == "" {
				return ending(m)
			}
			r.add(m)
		case <-silence.C:
			return nats.ErrTimeout
		case <-link.changed:
			return nats.ErrDisconnected
		case <-closed:
			return ringbuf.ErrClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// ending reads the status with which the server ends a request.
func ending(m *nats.Msg) error {
	switch status, text := m.Header.Get("Status"), m.Header.Get("Description"); {
	case status == "404", status == "408", text == "Message Size Exceeds MaxBytes", text == "Batch Completed":
		return nil
	default:
		return fmt.Errorf("JetStream answered %s %s", status, text)
	}
}

// delivery is the answer to one request for records.
type delivery struct {
	mu        sync.Mutex
	abandoned bool // guarded by mu
	messages  chan *nats.Msg
}

func (d *delivery) receive(m *nats.Msg) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.abandoned && len(d.messages) < cap(d.messages) {
		d.messages <- m
	} else {
		_ = m.Respond(returnRecord) // a status takes no reply, and a record comes back after the lease
	}
}

// abandon returns the records that have come, and those that still do.
func (d *delivery) abandon() {
	d.mu.Lock()
	d.abandoned = true
	d.mu.Unlock()
	for len(d.messages) > 0 {
		d.receive(<-d.messages)
	}
}
