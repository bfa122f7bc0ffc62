package vfs

import (
	"cmp"
	"io"
	"log/slog"
	"os"
	"time"
)

// Config holds what is fixed for the life of a [FileSystem]. The zero value is
// right for most uses.
type Config struct {
	// DefaultUID and DefaultGID own the mounts. If both are zero the running
	// user does, unless RootOwned is set.
	DefaultUID, DefaultGID uint32
	RootOwned              bool

	// MaxOpenHandles is the number of open files past which Open fails with
	// EMFILE. Default 1024.
	MaxOpenHandles int
	// LockTimeout is how long a lock is waited for. Default 30 s.
	LockTimeout time.Duration
	// SerialQueue is the number of calls in flight on a serial mount; the others
	// wait in order. Default 1.
	SerialQueue int
	Limits      Limits

	// ReadOnly refuses every action and change with EROFS.
	ReadOnly bool
	// Profile limits every caller, beside any profile of its own.
	Profile string

	// NoSys leaves out /sys, for a tree that is one stored folder and no more.
	NoSys bool

	// Cluster makes locks, serial mounts, events and shared streams reach across
	// hosts. The filesystem joins it when it is made, and leaves it when closed.
	Cluster Cluster

	// Logger gets warnings. Default: slog.Default().
	Logger *slog.Logger
	// Observers are told of every operation.
	Observers []Observer
	// WriteMetrics writes /sys/metrics. Default: the samples of [FileSystem.Stats].
	// A caller that a profile limits gets those, less the providers hidden from it.
	WriteMetrics func(io.Writer) error
}

// Limits bounds what the filesystem accepts and keeps. Zero picks the default.
type Limits struct {
	Payload  int64 // bytes in one action's payload; 64 MiB, then EFBIG
	Response int64 // bytes in one provider response; 64 MiB, then EFBIG
	Path     int   // bytes in a path; 4096, then ENAMETOOLONG
	Links    int   // links followed in one path; 40, then ELOOP
	Listing  int   // entries in one provider listing; 1,000,000, then EFBIG
	Cache    int64 // bytes of cached reads; 128 MiB
	Results  int64 // bytes of results kept for callers; 128 MiB
}

// DefaultTimeout is the deadline of a provider call when neither its mount nor
// its provider sets one.
const DefaultTimeout = 15 * time.Second

func (c Config) withDefaults() Config {
	if c.DefaultUID == 0 && c.DefaultGID == 0 && !c.RootOwned {
		// Windows has no such ids, and reports -1.
		c.DefaultUID, c.DefaultGID = uint32(max(os.Getuid(), 0)), uint32(max(os.Getgid(), 0))
	}
	c.MaxOpenHandles = cmp.Or(c.MaxOpenHandles, 1024)
	c.LockTimeout = cmp.Or(c.LockTimeout, 30*time.Second)
	c.SerialQueue = cmp.Or(c.SerialQueue, 1)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	l := &c.Limits
	l.Payload = cmp.Or(l.Payload, 64<<20)
	l.Response = cmp.Or(l.Response, 64<<20)
	l.Path = cmp.Or(l.Path, 4096)
	l.Links = cmp.Or(l.Links, 40)
	l.Listing = cmp.Or(l.Listing, 1_000_000)
	l.Cache = cmp.Or(l.Cache, 128<<20)
	l.Results = cmp.Or(l.Results, 128<<20)
	return c
}

func (c Config) hasNegative() bool {
	l := c.Limits
	return min(c.MaxOpenHandles, c.SerialQueue, l.Path, l.Links, l.Listing) < 0 ||
		min(int64(c.LockTimeout), l.Payload, l.Response, l.Cache, l.Results) < 0
}
