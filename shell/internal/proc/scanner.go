package proc

import (
	"bytes"
	"errors"
	"io"
)

// Scanner cuts an input into lines, which stay valid and must not be changed.
type Scanner struct {
	// Err is what ended the scan, unless the end of the input did.
	Err error
	// Unterminated is whether the last line lacked its delimiter.
	Unterminated bool

	p     *Proc
	in    *Input
	delim byte
	rest  []byte
	ended bool
}

// Scan starts to read in by lines that end with delim.
func (p *Proc) Scan(in *Input, delim byte) *Scanner { return &Scanner{p: p, in: in, delim: delim} }

// Block returns as many whole lines as are at hand, with their delimiters, or
// nil at the end.
func (s *Scanner) Block() []byte {
	if !s.More() {
		return nil
	}
	if i := bytes.LastIndexByte(s.rest, s.delim); i >= 0 {
		return s.take(i + 1)
	}
	return s.spanning()
}

// Line returns the next line without its delimiter.
func (s *Scanner) Line() (line []byte, ok bool) {
	if !s.More() {
		return nil, false
	}
	if i := bytes.IndexByte(s.rest, s.delim); i >= 0 {
		return s.take(i + 1)[:i:i], true
	}
	if line = s.spanning(); line == nil || s.Unterminated {
		return line, line != nil
	}
	return line[:len(line)-1], true
}

// More waits until there is something to read, and reports false at the end.
func (s *Scanner) More() bool {
	if len(s.rest) == 0 && !s.ended {
		var err error
		if s.rest, err = s.p.Read(s.in); err != nil {
			s.end(err)
		}
	}
	return len(s.rest) > 0
}

// Release leaves what has not been scanned to the input's next reader.
func (s *Scanner) Release() {
	s.in.Unread(s.rest)
	s.rest = nil
}

func (s *Scanner) end(err error) {
	if s.ended, s.rest = true, nil; !errors.Is(err, io.EOF) {
		s.Err = err
	}
}

func (s *Scanner) take(n int) []byte {
	taken := s.rest[:n:n]
	s.rest = s.rest[n:]
	return taken
}

// spanning reads the one line that starts in this chunk and does not end in it.
func (s *Scanner) spanning() []byte {
	line := s.take(len(s.rest))
	for s.More() {
		if i := bytes.IndexByte(s.rest, s.delim); i >= 0 {
			return append(line, s.take(i+1)...)
		}
		if !s.p.Budget.Fits(2 * (len(line) + len(s.rest))) {
			s.end(ErrMemory)
		}
		line = append(line, s.take(len(s.rest))...)
	}
	if s.Err != nil {
		return nil
	}
	s.Unterminated = true
	return line
}

// Lines calls f with each line of in.
func (p *Proc) Lines(in *Input, delim byte, f func(line []byte) error) error {
	s := p.Scan(in, delim)
	defer s.Release()
	for line, ok := s.Line(); ok; line, ok = s.Line() {
		if err := f(line); err != nil {
			return err
		}
	}
	return s.Err
}
