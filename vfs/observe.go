package vfs

import (
	"syscall"
	"time"
)

// Op names an operation.
type Op string

// The operations that observers are told of.
const (
	OpStat     Op = "stat"
	OpReadlink Op = "readlink"
	OpList     Op = "list"
	OpOpen     Op = "open"
	OpRead     Op = "read"
	OpWrite    Op = "write"
	OpCommit   Op = "close"
	OpMkdir    Op = "mkdir"
	OpRemove   Op = "remove"
	OpRename   Op = "rename"
	OpSymlink  Op = "symlink"
	OpLink     Op = "link"
	OpSetAttr  Op = "setattr"
	OpLock     Op = "lock"
	// OpFetch and OpAction are provider calls: to read or list, and to write.
	OpFetch  Op = "fetch"
	OpAction Op = "action"
)

// Operation is one finished operation.
type Operation struct {
	Op       Op
	Path     string
	Kind     Kind // empty if the path did not resolve
	Caller   Caller
	Start    time.Time
	Duration time.Duration
	Err      error
	// Refused marks a failure that the filesystem decided on: a permission, a
	// profile, a read-only tree, or a payload that it would not send.
	Refused bool
	// Provider and Action are set for OpFetch and OpAction.
	Provider, Action string
}

// Observer is told of each operation, concurrently and before it returns.
type Observer interface {
	Observe(Operation)
}

// ObserverFunc lets a function be an [Observer].
type ObserverFunc func(Operation)

// Observe calls f.
func (f ObserverFunc) Observe(op Operation) { f(op) }

// begin reads the clock only if someone will ask.
func (c Client) begin() (start time.Time) {
	if len(c.fs.config.Observers) > 0 {
		start = time.Now()
	}
	return start
}

// end finishes an operation, and returns its error as the caller should see it.
func (c Client) end(op Op, path string, at place, start time.Time, err error) error {
	if err == nil && len(c.fs.config.Observers) == 0 {
		return nil
	}
	return c.report(op, path, at, start, err)
}

func (c Client) report(op Op, path string, at place, start time.Time, cause error) error {
	if is(cause, errWouldWait) {
		return cause
	}
	err := located(string(op), path, cause)
	report := Operation{Op: op, Path: path, Err: err}
	if err != nil {
		report.Refused = isRefusal(cause)
		c.fs.results.noteFailure(c, op, cause, err)
	}
	c.observe(report, at, start)
	return err
}

func (c Client) observe(report Operation, at place, start time.Time) {
	if len(c.fs.config.Observers) == 0 {
		return
	}
	report.Caller, report.Start, report.Duration = c.who.Caller, start, time.Since(start)
	if at.mount != nil {
		report.Kind = at.mount.entry.Kind
	}
	for _, o := range c.fs.config.Observers {
		o.Observe(report)
	}
}

func isRefusal(err error) bool {
	if failed, ok := err.(*actionError); ok { //nolint:errorlint // it is never wrapped
		return failed.refused
	}
	if _, fromProvider := err.(*providerError); fromProvider { //nolint:errorlint // nor is this
		return false
	}
	code := Code(err)
	return code == syscall.EACCES || code == syscall.EPERM || code == syscall.EROFS || is(err, errHidden) || is(err, errNoSuchFile)
}
