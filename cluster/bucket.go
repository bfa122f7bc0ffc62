package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skills-fs/skills-fs/vfs"
)

// bucket is the key-value store of leases and locks. It is used as the stream
// that it is, since jetstream.KeyValue reads from followers, which may be
// behind, and hides the revision of a deleted key.
type bucket struct {
	cluster *Cluster
	stream  atomic.Pointer[jetstream.Stream] // nil until it is known to exist
}

// value is what a key holds. One with nothing in it is stored as a deletion.
type value struct {
	Format int `json:"format"`
	// Lease, in a lease's key, is how long it lasts without a renewal.
	Lease time.Duration `json:"leaseNanos,omitempty"`
	// Claims, in a lock's key, are its holders and then its waiters.
	Claims claims `json:"claims,omitempty"`

	revision uint64
}

// A deletion is kept for far longer than a request can be under way, since one
// that expects no key would succeed again once it is gone.
const deletionLife = 10 * time.Minute

var errConflict = errors.New("the key has changed")

func (b *bucket) name() string   { return "skillsfs_" + b.cluster.opts.Name }
func (b *bucket) prefix() string { return "$KV." + b.name() + "." }

// changes is the subject on which each new value of a key is published.
func (b *bucket) changes(key string) string { return b.cluster.subject("changed." + key) }

func (b *bucket) open(ctx context.Context) (jetstream.Stream, error) {
	if s := b.stream.Load(); s != nil {
		return *s, nil
	}
	s, err := b.cluster.openStream(ctx, jetstream.StreamConfig{
		Name: "KV_" + b.name(), Description: "skills-fs leases and locks", Subjects: []string{b.prefix() + ">"},
		MaxMsgsPerSubject: 1, Discard: jetstream.DiscardNew, AllowRollup: true, DenyDelete: true, AllowMsgTTL: true,
		RePublish: &jetstream.RePublish{Source: b.prefix() + ">", Destination: b.changes(">")},
	})
	if err == nil {
		b.stream.Store(&s)
	}
	return s, err
}

func (b *bucket) get(ctx context.Context, key string) (value, error) {
	s, err := b.open(ctx)
	if err != nil {
		return value{}, err
	}
	m, err := s.GetLastMsgForSubject(ctx, b.prefix()+key)
	switch {
	case errors.Is(err, jetstream.ErrMsgNotFound):
		return value{}, nil
	case err != nil:
		b.stream.Store(nil) // the server may have lost its storage
		return value{}, err
	}
	v, err := decode(m.Data)
	v.revision = m.Sequence
	return v, err
}

func decode(data []byte) (v value, err error) {
	if len(data) == 0 {
		return v, nil
	}
	if err := json.Unmarshal(data, &v); v.Format != format {
		return value{}, errFormat("a lock or a lease", strconv.Itoa(v.Format))
	} else if err != nil {
		return value{}, vfs.Errorf(syscall.EIO, "a lock or a lease in JetStream is damaged: %v", err)
	}
	return v, nil
}

// put stores v, or fails with errConflict if the key has moved on from v's revision.
func (b *bucket) put(ctx context.Context, key string, v value) error {
	m := nats.NewMsg(b.prefix() + key)
	m.Header.Set(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(v.revision, 10))
	if v.Format = format; v.Lease == 0 && len(v.Claims) == 0 {
		m.Header.Set("KV-Operation", "DEL")
		m.Header.Set(jetstream.MsgTTLHeader, deletionLife.String())
	} else {
		m.Data, _ = json.Marshal(v) // it has nothing that could fail
	}
	_, err := b.cluster.link.js.PublishMsg(ctx, m)
	if code := apiCode(err); code == jetstream.JSErrCodeStreamWrongLastSequence || code == codeWrongSequenceInFlight {
		return errConflict
	}
	return err
}

// update reads a key, and stores what edit makes of it if edit says so. An
// attempt can take effect and yet fail, so edit must know its own work.
func (b *bucket) update(ctx context.Context, key string, edit func(*value) bool) (value, error) {
	for {
		v, err := b.get(ctx, key)
		if err != nil || !edit(&v) {
			return v, err
		}
		if err := b.put(ctx, key, v); !errors.Is(err, errConflict) {
			return v, err
		}
	}
}

// keys lists those below a prefix, deleted ones among them.
func (b *bucket) keys(ctx context.Context, prefix string) (keys []string, err error) {
	s, err := b.cluster.link.js.Stream(ctx, "KV_"+b.name()) // of our own, as Info writes to it
	if err != nil {
		return nil, err
	}
	info, err := s.Info(ctx, jetstream.WithSubjectFilter(b.prefix()+prefix+"*"))
	if err != nil {
		return nil, err
	}
	for subject := range info.State.Subjects {
		keys = append(keys, strings.TrimPrefix(subject, b.prefix()))
	}
	return keys, nil
}
