package cluster

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skills-fs/skills-fs/vfs"
)

// What JetStream is told of a record that it has delivered.
var (
	acknowledgeRecord = []byte("+ACK")
	returnRecord      = []byte("-NAK")
	keepRecord        = []byte("+WPI")
)

// receipt is records that this host holds for a reader.
type receipt struct {
	queue *queue

	mu        sync.Mutex
	records   []*nats.Msg // its taker changes it under mu, and others read it under mu
	delivered bool        // guarded by mu; the reader has them, and JetStream does not know yet
}

func (q *queue) newReceipt() *receipt { return &receipt{queue: q} }

func (r *receipt) add(m *nats.Msg) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.records = append(r.records, m); len(r.records) == 1 {
		r.queue.cluster.unsettled.Store(r, nil)
	}
}

func (r *receipt) held() []*nats.Msg {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.records)
}

func (r *receipt) taken() vfs.Taken {
	switch len(r.records) {
	case 0:
		return vfs.Taken{}
	case 1:
		return vfs.Taken{Data: asRecord(r.records[0].Data), Receipt: r}
	}
	var data []byte
	for _, m := range r.records {
		data = append(data, asRecord(m.Data)...)
	}
	return vfs.Taken{Data: data, Receipt: r}
}

// asRecord ends the line of a message that another program has published.
func asRecord(data []byte) []byte {
	if len(data) > 0 && data[len(data)-1] == '\n' {
		return data
	}
	return append(slices.Clip(data), '\n')
}

// signal sends without waiting. If it is lost, the records come back after the lease.
func (r *receipt) signal(what []byte) {
	for _, m := range r.held() {
		_ = m.Respond(what)
	}
}

// tell waits until JetStream has taken note of each record.
func (r *receipt) tell(ctx context.Context, records []*nats.Msg, what []byte) error {
	conn := r.queue.cluster.link.js.Conn()
	if len(records) == 1 {
		_, err := conn.RequestWithContext(ctx, records[0].Reply, what)
		return err
	}
	answers, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return err
	}
	defer answers.Unsubscribe() //nolint:errcheck // it fails only with the connection
	for _, m := range records {
		if err := conn.PublishRequest(m.Reply, answers.Subject, what); err != nil {
			return err
		}
	}
	for range records {
		if _, err := answers.NextMsgWithContext(ctx); err != nil {
			return err
		}
	}
	return nil
}

// tellAll makes one attempt, and returns the records that may not have been noted.
func (r *receipt) tellAll(records []*nats.Msg, what []byte) []*nats.Msg {
	for len(records) > 0 {
		batch := records[:min(len(records), maxBatch)]
		ctx, cancel := context.WithTimeout(context.Background(), attemptTime)
		err := r.tell(ctx, batch, what)
		if cancel(); err != nil {
			break
		}
		records = records[len(batch):]
	}
	return records
}

// Acknowledge keeps its reader for one attempt, and then goes on in the background.
func (r *receipt) Acknowledge() {
	c := r.queue.cluster
	left := r.tellAll(r.records, acknowledgeRecord)
	if len(left) == 0 {
		c.unsettled.Delete(r)
		return
	}
	r.mu.Lock()
	r.records, r.delivered = left, true
	r.mu.Unlock()
	c.spawn(func() {
		// Past that they have gone to another reader, whose business they are.
		limit := time.Now().Add(c.opts.Lease + patience)
		for len(left) > 0 && time.Now().Before(limit) {
			if pause(c.life, 100*time.Millisecond) != nil {
				return
			}
			left = r.tellAll(left, acknowledgeRecord)
		}
		c.unsettled.Delete(r)
	})
}

// Return is tried once: a repeat could take a record from its next reader.
func (r *receipt) Return() {
	r.queue.cluster.unsettled.Delete(r)
	r.tellAll(r.records, returnRecord)
}

// part is the last word on records when the host leaves.
func (r *receipt) part() {
	r.mu.Lock()
	what := returnRecord
	if r.delivered {
		what = acknowledgeRecord
	}
	r.mu.Unlock()
	r.signal(what)
}

// keepRecords lets a reader take as long as it likes over a record.
func (c *Cluster) keepRecords() {
	for pause(c.life, min(c.opts.Lease/10, time.Second/2)) == nil {
		for r := range c.unsettled.Range {
			r.(*receipt).signal(keepRecord)
		}
	}
}
