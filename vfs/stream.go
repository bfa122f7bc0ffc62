package vfs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/ringbuf"
)

// A stream's own name is a link to its unlisted taking view, as tools that walk
// a tree do not follow links.
var streamKind = kind{
	mode:  fs.ModeSymlink | 0o777,
	check: checkStream,
	build: buildStream,
	views: []view{
		streamViewKind(".", ".take", takeView),
		streamViewKind("", ".wait", waitView),
		streamViewKind("", ".follow", followView),
		{suffix: ".peek", content: ContentSnapshot, of: func(n node) node { return streamPeek{n.(*stream).queue} }},
	},
}

var backpressures = map[Backpressure]ringbuf.Mode{
	"": ringbuf.Block, BackpressureBlock: ringbuf.Block, BackpressureDrop: ringbuf.Drop, BackpressureError: ringbuf.Error,
}

// stream is a bounded FIFO of lines.
type stream struct {
	entry *MountEntry
	queue *streamQueue
	feed  *feed // nil if it has none
}

// streamQueue is the part of a stream that outlives a change of its mount.
type streamQueue struct {
	path     string
	records  Queue
	shared   bool
	capacity atomic.Int64
	changed  atomic.Int64  // when, in Unix nanoseconds
	refused  atomic.Uint64 // the records of a feed that did not fit
}

func checkStream(c *entryCheck) {
	c.needFixedPath()
	if _, ok := backpressures[c.Backpressure]; !ok {
		c.fail("backpressure", "%q is not a backpressure mode; use block, drop or error", c.Backpressure)
	}
	if longest := len(nameOf(c.pattern.String()) + ".follow"); longest > maxName {
		c.fail("path", "the name is too long for the names of its views; shorten it")
	}
	if c.Provider == "" && c.Read == "" {
		return
	}
	if p := c.needProvider(); p != nil {
		if _, ok := p.impl.(Feeder); !ok {
			c.fail("provider", "provider %q cannot feed a stream; use one that can hold a response open", c.Provider)
		}
	}
	if c.Read == "" {
		c.fail("read", "a feed needs its action; set read, or remove provider")
	}
}

func buildStream(b builder, m *mount, previous node) (node, error) {
	s := &stream{entry: m.entry}
	switch old, ok := previous.(*stream); {
	case ok && old.queue.shared == m.entry.Shared:
		s.queue = old.queue
	case !m.entry.Shared:
		s.queue = &streamQueue{path: m.entry.Path, records: newLocalQueue(s.capacity(), backpressures[m.entry.Backpressure])}
		s.queue.capacity.Store(s.capacity())
	case b.fs.member == nil:
		return nil, Errorf(syscall.EINVAL, "a shared stream needs a cluster; configure one, or remove shared")
	default:
		s.queue = &streamQueue{path: m.entry.Path, records: b.fs.member.Queue(m.entry.Path, s.capacity(), backpressures[m.entry.Backpressure]), shared: true}
		s.queue.capacity.Store(s.capacity())
	}
	if m.entry.Provider != "" {
		s.feed = newFeed(b.fs, b.providers[m.entry.Provider], m.entry.Read, s.queue)
	}
	return s, nil
}

func (s *stream) capacity() int64 { return cmp.Or(s.entry.Capacity, 1<<20) }

func (s *stream) start() {
	s.queue.capacity.Store(s.capacity())
	s.queue.records.Configure(s.capacity(), backpressures[s.entry.Backpressure])
	if s.feed != nil {
		go s.feed.run()
	}
}

func (s *stream) stop(successor node) {
	if s.feed != nil {
		s.feed.cancel()
	}
	if next, ok := successor.(*stream); !ok || next.queue != s.queue {
		s.queue.records.Close()
	}
}

func (s *stream) describe(at place) (int64, time.Time) {
	return int64(len(nameOf(at.path)) + len("..take")), time.Time{}
}

func (s *stream) target(_ context.Context, at place) (string, error) {
	return "." + nameOf(at.path) + ".take", nil
}

func (q *streamQueue) errTooLarge() error {
	return Errorf(syscall.EFBIG, "a record is longer than the stream's capacity of %d bytes, and was not stored", q.capacity.Load())
}

// put stores one record, which it keeps. Reading the clock costs as much as the
// rest, so not each record of a batch is timed.
func (q *streamQueue) put(ctx context.Context, c Client, record []byte, timed bool) error {
	switch err := q.records.Put(ctx, record); {
	case err == nil:
		if timed {
			q.touch()
		}
		c.publish(EventWrite, q.path, false)
		return nil
	case errors.Is(err, ringbuf.ErrFull):
		return Errorf(syscall.ENOSPC, "the stream is full, so the record was not stored; read from it, then write again")
	case errors.Is(err, ringbuf.ErrTooLarge):
		return q.errTooLarge()
	case errors.Is(err, ringbuf.ErrClosed):
		return Errorf(syscall.EPIPE, "the stream is no longer mounted, so the record was not stored")
	default:
		return err
	}
}

func (q *streamQueue) touch() { q.changed.Store(time.Now().UnixNano()) }

func (q *streamQueue) lastChange() (changed time.Time) {
	if nanos := q.changed.Load(); nanos != 0 {
		changed = time.Unix(0, nanos)
	}
	return changed
}

// streamPeek shows the records and takes none.
type streamPeek struct{ queue *streamQueue }

func (p streamPeek) describe(place) (int64, time.Time) { return NominalSize, p.queue.lastChange() }

func (p streamPeek) view(ctx context.Context, _ Client, _ place) ([]byte, error) {
	records, err := p.queue.records.Snapshot(ctx)
	return bytes.Join(records, nil), err
}

type viewMode uint8

const (
	takeView viewMode = iota
	waitView
	followView
)

// streamView is a view that takes or waits. Writing to any of them adds records.
type streamView struct {
	queue *streamQueue
	mode  viewMode
}

func streamViewKind(prefix, suffix string, mode viewMode) view {
	return view{prefix, suffix, ContentFlow, func(n node) node { return streamView{n.(*stream).queue, mode} }}
}

// takes reports whether reading the place removes records.
func (at place) takes() bool {
	v, ok := at.mount.node.(streamView)
	return ok && v.mode != followView
}

func (v streamView) describe(place) (int64, time.Time) { return 0, v.queue.lastChange() }

func (v streamView) open(ctx context.Context, c Client, _ place, flag int, _ fs.FileMode) (file, error) {
	f := newStreamFile(v, c)
	return f, f.begin(ctx, flag)
}

func (v streamView) view(ctx context.Context, c Client, _ place) ([]byte, error) {
	loan, err := v.borrow(ctx, c)
	loan.Settle(true)
	return loan.Data, err
}

func (v streamView) writeWhole(ctx context.Context, c Client, _ place, in content, _ WriteOptions) ([]byte, error) {
	f := newStreamFile(v, c)
	_, err := io.Copy(writerFunc(func(p []byte) (int, error) { return f.writeAt(ctx, p, 0) }), in.reader())
	if err == nil {
		err = f.commit(ctx)
	}
	if err != nil && f.stored > 0 {
		err = Errorf(Code(err), "after %d records were stored: %s", f.stored, reasonOf(err))
	}
	return nil, err
}

type writerFunc func(p []byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }
