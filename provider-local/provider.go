// Package providerlocal serves api, dynamic_dir and stream mounts from this
// machine: from Go functions, with a [Provider], or from a program that is run
// for each call, with a [Command].
//
// [Register] turns a function with typed parameters and a typed result into an
// action. An error made with [vfs.Errorf] keeps its code, and a panic is EIO.
package providerlocal

import (
	"bytes"
	"context"
	"sync"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

type feedFunc = func(ctx context.Context, req vfs.Request, emit func(record []byte) error) error

// Provider answers each action with a Go function. Functions may be added at
// any time. They run concurrently, and must return when their context ends.
type Provider struct {
	actions sync.Map // action to vfs.ProviderFunc
	feeds   sync.Map // action to feedFunc
}

var (
	_ vfs.Provider = (*Provider)(nil)
	_ vfs.Feeder   = (*Provider)(nil)
)

// New returns a provider with no actions.
func New() *Provider { return &Provider{} }

// Handle makes fn answer action, in place of any earlier function. The bytes
// that fn returns must not be changed afterwards.
func (p *Provider) Handle(action string, fn func(ctx context.Context, req vfs.Request) ([]byte, error)) {
	p.actions.Store(action, vfs.ProviderFunc(fn))
}

// HandleFeed makes fn feed the streams that read action. It calls emit with one
// line at a time, with or without its newline, and returns when emit fails or
// ctx ends. The filesystem calls it again, after a pause, if it returns sooner.
func (p *Provider) HandleFeed(action string, fn func(ctx context.Context, req vfs.Request, emit func(record []byte) error) error) {
	p.feeds.Store(action, fn)
}

// Call runs the function for req.Action. An unknown action is ENOTSUP.
func (p *Provider) Call(ctx context.Context, req vfs.Request) (result []byte, err error) {
	fn, ok := p.actions.Load(req.Action)
	if !ok {
		return nil, vfs.Errorf(syscall.ENOTSUP, "the provider has no action %q: register it with Handle or Register", req.Action)
	}
	defer recoverAs(&err, req.Action)
	return fn.(vfs.ProviderFunc)(ctx, req)
}

// Feed runs the feed for req.Action. An unknown one is ENOTSUP.
func (p *Provider) Feed(ctx context.Context, req vfs.Request, emit func(record []byte) error) (err error) {
	fn, ok := p.feeds.Load(req.Action)
	if !ok {
		return vfs.Errorf(syscall.ENOTSUP, "the provider has no feed %q: register it with HandleFeed", req.Action)
	}
	defer recoverAs(&err, req.Action)
	return fn.(feedFunc)(ctx, req, func(line []byte) error { return emitLine(line, req.MaxResponse, emit) })
}

func recoverAs(err *error, action string) {
	if value := recover(); value != nil {
		*err = vfs.Errorf(syscall.EIO, "action %q panicked: %v", action, value)
	}
}

// emitLine holds a line to what [vfs.Feeder] promises of a record.
func emitLine(line []byte, limit int64, emit func([]byte) error) error {
	record := bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
	if limit > 0 && int64(len(record)) > limit {
		return tooLarge("a record of the feed", limit)
	}
	if bytes.IndexByte(record, '\n') >= 0 {
		return vfs.Errorf(syscall.EINVAL, "a record is one line, and this one holds a newline")
	}
	return emit(record)
}

func tooLarge(what string, limit int64) error {
	return vfs.Errorf(syscall.EFBIG, "%s is larger than the limit of %d bytes", what, limit)
}
