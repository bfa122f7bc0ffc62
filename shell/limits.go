package shell

import (
	"cmp"
	"errors"
	"math"
	"time"

	"github.com/skills-fs/skills-fs/shell/internal/interp"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

// Limits bounds one script. Zero picks the default. A negative value sets no
// limit, except on Depth, which the stack always bounds.
type Limits struct {
	// Time is how long it may run. Default one minute.
	Time time.Duration
	// Output is the bytes of standard output and error together. Default 64 MiB.
	Output int64
	// Memory is about how many bytes it may hold: in variables, in words, and in
	// commands such as sort. Default 256 MiB.
	Memory int64
	// File is the bytes written to one open file, past which the write fails.
	// Default 1 GiB.
	File int64
	// Depth is how deep functions, eval, source, xargs and sh may call each other.
	// Default 1000.
	Depth int
	// Jobs is the background jobs and pipeline stages running at once. Default 1024.
	Jobs int
}

// The limits that end a script. A [ShellError] wraps one of them, or the cause
// of the caller's context.
var (
	ErrTime   = errors.New("time limit exceeded")
	ErrOutput = errors.New("output limit exceeded")
	ErrMemory = proc.ErrMemory
	ErrDepth  = interp.ErrDepth
	ErrJobs   = interp.ErrJobs
)

func (l Limits) withDefaults() Limits {
	return Limits{
		Time:   bound(l.Time, time.Minute, math.MaxInt64),
		Output: bound(l.Output, 64<<20, math.MaxInt64),
		Memory: bound(l.Memory, 256<<20, math.MaxInt64/2),
		File:   bound(l.File, 1<<30, math.MaxInt64),
		Depth:  min(bound(l.Depth, 1000, math.MaxInt), 10_000),
		Jobs:   bound(l.Jobs, 1024, math.MaxInt/2),
	}
}

func bound[T ~int | ~int64](value, fallback, none T) T {
	if value < 0 {
		return none
	}
	return cmp.Or(value, fallback)
}
