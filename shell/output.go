package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
)

// output is the two streams that leave a script.
type output struct {
	stdout, stderr stream
	kill           context.CancelCauseFunc

	mu   sync.Mutex // held through each write; guards room and kept
	room int64
}

type stream struct {
	*output
	to   io.Writer // nil to keep
	kept []byte
}

func newOutput(stdout, stderr io.Writer, limit int64, kill context.CancelCauseFunc) *output {
	o := &output{kill: kill, room: limit}
	o.stdout, o.stderr = stream{output: o, to: stdout}, stream{output: o, to: stderr}
	return o
}

func (s *stream) Write(_ context.Context, p []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	fits := p[:min(int64(len(p)), s.room)]
	s.room -= int64(len(fits))
	err := s.put(fits)
	if err == nil && len(fits) < len(p) {
		err = ErrOutput
	}
	if err != nil {
		s.kill(err)
	}
	return err
}

func (s *stream) put(p []byte) (err error) {
	if s.to == nil {
		s.kept = append(s.kept, p...)
	} else if len(p) > 0 {
		_, err = s.to.Write(p)
	}
	return err
}

// explain says on standard error why a script was ended, and returns its status.
func (o *output) explain(cause error) (status int) {
	if cause == nil {
		return 0
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	_ = o.stderr.put(fmt.Appendf(nil, "sh: stopped: %v\n", cause))
	switch {
	case errors.Is(cause, ErrTime), errors.Is(cause, context.DeadlineExceeded):
		return StatusTimedOut
	case errors.Is(cause, context.Canceled):
		return StatusInterrupted
	}
	return StatusKilled
}
