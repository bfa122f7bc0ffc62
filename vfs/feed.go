package vfs

import (
	"context"
	"slices"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// feed fills a stream from a provider's long-lived response.
type feed struct {
	fs       *FileSystem
	provider *provider
	action   string
	queue    *streamQueue
	ctx      context.Context
	cancel   context.CancelFunc
}

func newFeed(fs *FileSystem, p *provider, action string, queue *streamQueue) *feed {
	ctx, cancel := context.WithCancel(context.Background())
	return &feed{fs, p, action, queue, ctx, cancel}
}

func (f *feed) run() {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 200*time.Millisecond, 30*time.Second
	for {
		delivered, err := f.connectAlone()
		if f.ctx.Err() != nil {
			return
		}
		if delivered {
			pauses.Reset()
		}
		f.provider.state.calls.Add(1)
		if err != nil {
			f.provider.state.failures.Add(1)
			f.provider.state.outage.Store(Errorf(Code(err), "a feed failed: %s", reasonOf(err)))
			f.fs.config.Logger.Warn("a feed failed and will be reconnected", "path", f.queue.path, "error", err)
		}
		select {
		case <-time.After(pauses.NextBackOff()):
		case <-f.ctx.Done():
			return
		}
	}
}

// connectAlone lets one host at a time feed a shared stream, or each record
// would be stored once for every host.
func (f *feed) connectAlone() (delivered bool, err error) {
	if !f.queue.shared {
		return f.connect(f.ctx)
	}
	lease, done, err := f.fs.member.turn(f.ctx, f.queue.path, 1)
	for ; err != nil; lease, done, err = f.fs.member.turn(f.ctx, f.queue.path, 1) {
		if !f.pause(f.ctx) { // the provider is not to blame, and /sys/status tells of the cluster
			return false, err
		}
	}
	defer done()
	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	go func() {
		select {
		case <-lease.Done():
			cancel()
		case <-ctx.Done():
		}
	}()
	if delivered, err = f.connect(ctx); lease.Err() != nil {
		err = nil
	}
	return delivered, err
}

// pause waits before the cluster is tried again, and reports whether ctx lasts.
func (*feed) pause(ctx context.Context) bool {
	select {
	case <-time.After(200 * time.Millisecond):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (f *feed) connect(ctx context.Context) (delivered bool, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = Errorf(syscall.EIO, "the provider crashed: %v", fault)
		}
	}()
	req := Request{Action: f.action, Params: noParams, MaxResponse: f.fs.config.Limits.Response}
	err = f.provider.impl.(Feeder).Feed(ctx, req, func(record []byte) error {
		if !delivered {
			delivered = true
			f.provider.state.outage.Store(nil)
		}
		line := slices.Concat(record, []byte("\n"))
		err := f.queue.put(ctx, f.fs.Client, line, true)
		for Code(err) == syscall.EHOSTDOWN && f.pause(ctx) {
			err = f.queue.put(ctx, f.fs.Client, line, true)
		}
		// Nobody can be told to write again, and hanging up would lose more.
		if code := Code(err); code == syscall.ENOSPC || code == syscall.EFBIG {
			if refused := f.queue.refused.Add(1); refused&(refused-1) == 0 {
				f.fs.config.Logger.Warn("records of a feed did not fit", "path", f.queue.path, "count", refused, "error", err)
			}
			return nil
		}
		return err
	})
	return delivered, err
}
