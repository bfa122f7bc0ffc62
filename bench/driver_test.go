//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"testing"
)

// op does a step, and returns the reply, which is valid until it is called again.
type op func() ([]byte, error)

// client is one caller's driver. It gives nil for a step that its interface has
// no single operation for.
type client func(step) op

// runner readies callers for their jobs. In run each does its job n times, and the
// first one's last reply is returned.
type runner func(tb testing.TB, jobs [][]step) (run func(n int) ([]byte, error))

// goroutines runs each caller on one.
func goroutines(connect func(tb testing.TB, caller int) client) runner {
	return func(tb testing.TB, jobs [][]step) func(int) ([]byte, error) {
		ops := make([]op, len(jobs))
		for caller, steps := range jobs {
			ops[caller] = connect(tb, caller).sequence(steps...)
		}
		return func(n int) (first []byte, err error) {
			err = together(len(ops), func(caller int) (err error) {
				var reply []byte
				for i, do := 0, ops[caller]; i < n && err == nil; i++ {
					reply, err = do()
				}
				if caller == 0 {
					first = reply
				}
				return err
			})
			return first, err
		}
	}
}

func (c client) sequence(steps ...step) op {
	s := steps[0]
	do := c(s)
	switch {
	case do != nil:
	case s.Op == "call":
		do = c.sequence(write(s.Path, s.From), step{Op: "read", Path: s.Path})
	case s.Op == "search":
		do = c.readEach(s)
	}
	if len(steps) == 1 {
		return do
	}
	return do.then(c.sequence(steps[1:]...))
}

func (first op) then(next op) op {
	return func() ([]byte, error) {
		if _, err := first(); err != nil {
			return nil, err
		}
		return next()
	}
}

// readEach searches as a client must where the server does not.
func (c client) readEach(s step) op {
	reads := make([]op, s.Size)
	for i := range reads {
		reads[i] = c(step{Op: "read", Path: s.Path + "/" + entry(i)})
	}
	return c(list(s.Path, s.Size)).then(func() (found []byte, err error) {
		for i, read := range reads {
			data, err := read()
			if err != nil {
				return nil, err
			}
			if bytes.Contains(data, []byte(needle)) {
				found = append(found, entry(i)+"\n"...)
			}
		}
		return found, nil
	})
}

// counted is the reply of an interface that answers with a number, not with text.
func (s step) counted() func(n int, err error) ([]byte, error) {
	want := []byte(s.Want)
	return func(n int, err error) ([]byte, error) {
		if err == nil && n != s.Size {
			err = fmt.Errorf("%s %s gave %d, not %d", s.Op, s.Path, n, s.Size)
		}
		return want, err
	}
}
