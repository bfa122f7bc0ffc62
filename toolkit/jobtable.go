package toolkit

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

// jobTable holds the running jobs and the latest finished ones.
type jobTable struct {
	running sync.WaitGroup

	mu       sync.Mutex // guards the rest
	byID     map[string]*job
	finished []string // the oldest first
	last     int
	closed   bool
}

type job struct {
	id     string
	output tail
	abort  context.CancelFunc
	done   chan struct{}
	// These are set before done is closed.
	status Status
	code   int
}

func (t *jobTable) start(ctx context.Context, opts Options, run func(context.Context, *tail) (Status, int)) (*job, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.closed:
		return nil, errorf(OperationFailed, "the toolkit is closed")
	case len(t.byID)-len(t.finished) >= opts.MaxJobs:
		return nil, errorf(OperationFailed, "%d jobs are running, which is the limit; wait for one or abort it", opts.MaxJobs)
	case t.byID == nil:
		t.byID = map[string]*job{}
	}
	t.last++
	j := &job{id: "job-" + strconv.Itoa(t.last), output: tail{limit: opts.MaxOutput}, done: make(chan struct{})}
	ctx, j.abort = context.WithCancel(ctx)
	t.byID[j.id] = j
	t.running.Go(func() {
		defer close(j.done)
		defer j.abort()
		j.status, j.code = run(ctx, &j.output)
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.finished = append(t.finished, j.id); len(t.finished) > opts.History {
			delete(t.byID, t.finished[0])
			t.finished = t.finished[1:]
		}
	})
	return j, nil
}

func (t *jobTable) find(id string) (*job, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if j := t.byID[id]; j != nil {
		return j, nil
	}
	return nil, errorf(InvalidInput, "there is no job %q; only the latest finished jobs are kept", id)
}

func (t *jobTable) close() {
	t.mu.Lock()
	t.closed = true
	for _, j := range t.byID {
		j.abort()
	}
	t.mu.Unlock()
	t.running.Wait()
}

// wait fails only if ctx ends first.
func (j *job) wait(ctx context.Context, limit time.Duration) error {
	select {
	case <-j.done:
	case <-time.After(limit):
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

func (j *job) now() Job {
	now := Job{JobID: j.id, Status: Running}
	select {
	case <-j.done:
		now.Status, now.ExitCode = j.status, new(j.code)
	default:
	}
	now.Output, now.Truncated = j.output.text()
	return now
}

// tail keeps the end of what is written to it.
type tail struct {
	limit int

	mu    sync.Mutex // guards the rest
	data  []byte
	total int64
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.total += int64(len(p))
	if t.data = append(t.data, t.end(p)...); len(t.data) > 2*t.limit {
		t.data = append(t.data[:0], t.end(t.data)...)
	}
	return len(p), nil
}

func (t *tail) end(p []byte) []byte { return p[max(0, len(p)-t.limit):] }

func (t *tail) text() (text string, cut bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	data, cut := t.end(t.data), t.total > int64(t.limit)
	for cut && len(data) > 0 && !utf8.RuneStart(data[0]) {
		data = data[1:]
	}
	return strings.ToValidUTF8(string(data), "\uFFFD"), cut
}
