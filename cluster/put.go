package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nuid"

	"github.com/skills-fs/skills-fs/ringbuf"
	"github.com/skills-fs/skills-fs/vfs"
)

// overhead is what JetStream counts for each record beside its bytes: the frame
// of its file store, the subject, and the header with the record's id.
func (q *queue) overhead() int64 {
	const frame, id = 34, 22
	return int64(frame + len(q.putSubject) + len("NATS/1.0\r\n"+jetstream.MsgIDHeader+": \r\n\r\n") + id)
}

func (q *queue) Put(ctx context.Context, record []byte) error {
	// The id lets JetStream store a record once, however often it is sent.
	m := &nats.Msg{Subject: q.putSubject, Data: record, Header: nats.Header{jetstream.MsgIDHeader: {nuid.Next()}}}
	if len(q.blocked) == 0 {
		if err := q.publish(ctx, m); !errors.Is(err, ringbuf.ErrFull) {
			return err
		}
	}
	if q.settings.Load().mode == ringbuf.Block {
		return q.awaitRoom(ctx, m)
	}
	if _, err := q.caughtUp(ctx); err != nil {
		return err
	}
	return q.publish(ctx, m)
}

// awaitRoom asks again and again, as JetStream does not tell when there is room.
// Only the first of a host's waiting writers does.
func (q *queue) awaitRoom(ctx context.Context, m *nats.Msg) error {
	select {
	case q.blocked <- struct{}{}:
		defer func() { <-q.blocked }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for rest := time.Millisecond; ; rest = min(2*rest, 50*time.Millisecond) {
		if err := q.publish(ctx, m); !errors.Is(err, ringbuf.ErrFull) || q.settings.Load().mode == ringbuf.Error {
			return err
		}
		if err := pause(ctx, rest); err != nil {
			return err
		}
	}
}

func (q *queue) publish(ctx context.Context, m *nats.Msg) error {
	switch {
	case q.life.Err() != nil:
		return ringbuf.ErrClosed
	case int64(len(m.Data)) > q.settings.Load().capacity:
		return ringbuf.ErrTooLarge
	}
	var full, inDoubt bool
	err := q.do(ctx, func(ctx context.Context) error {
		err := q.send(ctx, m)
		if full = apiCode(err) == codeStoreFailed && strings.Contains(err.Error(), "maximum bytes exceeded"); full {
			return nil
		}
		inDoubt = inDoubt || err != nil && passing(err) && !errors.Is(err, nats.ErrReconnectBufExceeded) && !errors.Is(err, nats.ErrNoResponders)
		return err
	})
	switch {
	case full:
		return ringbuf.ErrFull
	case err != nil && inDoubt:
		// Not EINTR, even after an interrupt: programs repeat a call that gives that.
		return vfs.Errorf(syscall.EHOSTDOWN, "the cluster did not answer, so the record may or may not have been stored; see /sys/status")
	case vfs.Code(err) == syscall.EHOSTDOWN:
		return vfs.Errorf(syscall.EHOSTDOWN, "the record was not stored: %s", explain(err).Message())
	}
	return err
}

// send is JetStream's PublishMsg, but decodes only an answer that holds an error:
// the others tell nothing that we need.
func (q *queue) send(ctx context.Context, m *nats.Msg) error {
	reply, err := q.cluster.link.js.Conn().RequestMsgWithContext(ctx, m)
	if err != nil {
		return err
	}
	if bytes.Contains(reply.Data, []byte(q.name)) && !bytes.Contains(reply.Data, []byte(`"error":`)) {
		return nil
	}
	var answer struct{ Error *jetstream.APIError }
	if json.Unmarshal(reply.Data, &answer) != nil || answer.Error == nil {
		return jetstream.ErrInvalidJSAck
	}
	return answer.Error
}
