package interp

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

// descriptor is an open file or an end of a pipe, which subshells share. The
// last of them to let go of it closes it.
type descriptor struct {
	in    *proc.Input
	out   proc.Sink
	close func(ctx context.Context, killed bool) error
	extra atomic.Int32 // the holders beyond the first
}

func (d *descriptor) retain() *descriptor {
	if d != nil {
		d.extra.Add(1)
	}
	return d
}

func (d *descriptor) file() (f *proc.File) {
	if d != nil {
		f, _ = d.out.(*proc.File)
	}
	return f
}

// release lets go of d. A failure to close it fails the statement, since closing
// is what performs the action of a raw file.
func (r *runner) release(d *descriptor, killed bool) (ok bool) {
	if d == nil || d.extra.Add(-1) >= 0 || d.close == nil {
		return true
	}
	err := d.close(r.ctx, killed)
	if err == nil {
		return true
	}
	status := max(r.status, 1)
	if !errors.Is(err, proc.ErrReported) {
		r.warn(err)
	}
	r.status, r.lostWrite = status, true
	return false
}

func newPipe() (reading, writing *descriptor) {
	pipe := new(proc.Pipe)
	reading = &descriptor{in: proc.NewInput(pipe), close: func(context.Context, bool) error {
		pipe.CloseRead()
		return nil
	}}
	writing = &descriptor{out: pipe, close: func(_ context.Context, killed bool) error {
		if killed {
			proc.Cut(pipe)
		}
		pipe.CloseWrite()
		return nil
	}}
	return reading, writing
}

func (r *runner) descriptor(n int) *descriptor {
	if n < 0 || n >= len(r.fds) {
		return nil
	}
	return r.fds[n]
}

var closedInput = proc.NewInput(proc.Closed{})

func (r *runner) input(n int) *proc.Input {
	if d := r.descriptor(n); d != nil && d.in != nil {
		return d.in
	}
	return closedInput
}

func (r *runner) output(n int) proc.Sink {
	if d := r.descriptor(n); d != nil && d.out != nil {
		return d.out
	}
	return proc.Closed{}
}

func (r *runner) swap(n int, d *descriptor) (old *descriptor) {
	for len(r.fds) <= n {
		r.fds = append(r.fds, nil)
	}
	old, r.fds[n] = r.fds[n], d
	return old
}

// replace sets a descriptor for good.
func (r *runner) replace(n int, d *descriptor) { r.release(r.swap(n, d), false) }

// displaced is a descriptor that comes back when its statement ends.
type displaced struct {
	n   int
	old *descriptor
}

// displace sets a descriptor until the end of the statement.
func (r *runner) displace(n int, d *descriptor) {
	*r.undo = append(*r.undo, displaced{n, r.swap(n, d)})
}

// unredirect undoes a statement's redirections, and reports whether all closed well.
func (r *runner) unredirect(undo []displaced) (ok bool) {
	if len(undo) == 0 {
		return true
	}
	ok, killed := true, r.killed()
	// The reason of a failure goes to the statement's own standard error, unless
	// that is the very file which failed.
	stderr := r.descriptor(2).retain()
	var ended []*descriptor
	for _, u := range slices.Backward(undo) {
		ended = append(ended, r.swap(u.n, u.old))
	}
	outer := r.swap(2, stderr)
	for _, d := range ended {
		ok = r.release(d, killed) && ok
	}
	r.swap(2, outer)
	return r.release(stderr, killed) && ok
}

func (r *runner) freeDescriptor() int {
	n := 10
	for r.descriptor(n) != nil {
		n++
	}
	return n
}

// capture collects the output of a command substitution.
type capture struct {
	mu     sync.Mutex
	budget *proc.Budget
	data   []byte // guarded by mu
	open   sync.WaitGroup
}

func newCapture(budget *proc.Budget) *capture { return &capture{budget: budget} }

func (c *capture) descriptor() *descriptor {
	c.open.Add(1)
	return &descriptor{out: c, close: func(context.Context, bool) error {
		c.open.Done()
		return nil
	}}
}

func (c *capture) Write(_ context.Context, p []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.data = append(c.data, p...)
	if !c.budget.Take(len(p)) {
		return proc.ErrMemory
	}
	return nil
}

// wait returns the output once the last writer, even a background job, has ended.
func (c *capture) wait() []byte {
	c.open.Wait()
	c.budget.Take(-len(c.data))
	return c.data
}
