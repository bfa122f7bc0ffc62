package toolkit

import (
	"bytes"
	"context"
	"io"
	"os"
	"sync"
	"time"

	"github.com/skills-fs/skills-fs/shell"
)

// lend offers the input to a program through a pipe. What the program leaves in
// the pipe goes back, so that it does not eat the lines of a loop around it.
func lend(ctx context.Context, in shell.Input) (pipe *os.File, takeBack func(), err error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer w.Close()
		for chunk, err := in.Next(ctx); err == nil; chunk, err = in.Next(ctx) {
			_, _ = w.Write(chunk) // the other end is ours, and is drained
		}
	}()
	return r, func() {
		defer r.Close()
		stop()
		rest, _ := io.ReadAll(r) // it ends with w, which no child has
		in.Unread(rest)
	}, nil
}

// A child that outlives its program may hold the output open, or go on writing.
// It gets lastWait, and maxLast bytes, which is more than a pipe holds.
const (
	lastWait = time.Second
	maxLast  = 2 << 20
)

// relay passes a program's output on. Call finish once the program has ended.
//
// [exec.Cmd.WaitDelay] would count the time that a slow reader takes, and then
// drop what is still in the pipe. So here the last of it is first set aside.
func relay(to io.Writer) (pipe *os.File, finish func(), err error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	out, copied := &outlet{to: to}, make(chan struct{})
	go func() {
		defer close(copied)
		defer r.Close() // the program gets SIGPIPE, and the shell has the reason
		_, _ = io.Copy(out, r)
	}()
	return w, func() {
		_ = w.Close()
		out.setAside()
		defer time.AfterFunc(lastWait, func() { _ = r.Close() }).Stop()
		<-copied
		_, _ = out.last.WriteTo(to) // as above
	}, nil
}

type outlet struct {
	mu   sync.Mutex // held through a write; guards the rest
	to   io.Writer  // nil once the output goes to last
	last bytes.Buffer
}

func (o *outlet) setAside() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.to = nil
}

func (o *outlet) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.to != nil:
		return o.to.Write(p)
	case o.last.Len() > maxLast:
		return 0, io.ErrShortWrite
	}
	return o.last.Write(p)
}
