package proc

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// DescriptorAt returns the descriptor that a path such as /dev/stderr names.
func DescriptorAt(path string) (n int, ok bool) {
	switch path {
	case "/dev/stdin":
		return 0, true
	case "/dev/stdout":
		return 1, true
	case "/dev/stderr":
		return 2, true
	}
	digits, ok := strings.CutPrefix(path, "/dev/fd/")
	if !ok {
		return 0, false
	}
	number, err := strconv.ParseUint(digits, 10, 16)
	return int(number), err == nil
}

// DeviceAt returns what reading a device gives, or nil if path is none.
// Every device discards what is written to it.
func DeviceAt(path string) *Input {
	switch path {
	case "/dev/null":
		return Text(nil)
	case "/dev/zero":
		return NewInput(endless{})
	case "/dev/random", "/dev/urandom":
		return NewInput(endless{random: true})
	}
	return nil
}

// IsDevice reports whether path belongs to the shell, and not to the tree.
func IsDevice(path string) bool {
	_, ok := DescriptorAt(path)
	return ok || DeviceAt(path) != nil
}

type endless struct{ random bool }

func (e endless) Next(context.Context) ([]byte, error) {
	chunk := make([]byte, chunkSize/8)
	if e.random {
		_, _ = rand.Read(chunk) // it never fails
	}
	return chunk, nil
}

// Open opens an operand for reading; "-" is standard input. Call done after.
func (p *Proc) Open(name string) (in *Input, done func(), err error) {
	if name == "-" {
		return p.Stdin, func() {}, nil
	}
	path := p.Path(name)
	if n, ok := DescriptorAt(path); ok {
		if in, _ = p.Shell.Descriptor(n); in == nil {
			return nil, nil, PathError(path, syscall.EBADF, "")
		}
	} else {
		in = DeviceAt(path)
	}
	if in != nil {
		return in, func() {}, nil
	}
	f, err := OpenFile(p.Ctx, p.FS, path, os.O_RDONLY, 0, 0)
	if err != nil {
		return nil, nil, err
	}
	return &f.Input, func() { _ = f.Close(p.Ctx, false) }, nil
}

// With calls f with an operand open for reading.
func (p *Proc) With(name string, f func(*Input) error) error {
	in, done, err := p.Open(name)
	if err != nil {
		return err
	}
	defer done()
	return f(in)
}

// ReadFile is [Proc.ReadAll] of an operand.
func (p *Proc) ReadFile(name string) (data []byte, err error) {
	err = p.With(name, func(in *Input) error {
		data, err = p.ReadAll(in)
		return err
	})
	return data, err
}

// OrStdin gives the operands of a filter.
func OrStdin(names []string) []string {
	if len(names) == 0 {
		return []string{"-"}
	}
	return names
}

// Each calls f with each operand, or with standard input if there are none. One
// that fails is reported, and the rest are still read.
func (p *Proc) Each(names []string, f func(name string, in *Input) error) error {
	for _, name := range OrStdin(names) {
		err := p.With(name, func(in *Input) error { return f(name, in) })
		if errors.Is(err, ErrDone) || p.Err() != nil {
			return err
		}
		p.Fail(err)
	}
	return nil
}

// CheckNotOutput refuses an input that is the stored file being written, which
// would never end.
func (p *Proc) CheckNotOutput(in *Input) error {
	out, _ := p.Stdout.(*File)
	if f := in.File(); f != nil && out != nil && f.Stored() && f.Info.Size > 0 && f.Path() == out.Path() {
		return errors.New(f.Path() + ": input file is output file")
	}
	return nil
}

// Create opens an operand for writing. finish completes the payload, or drops it
// if it is given an error or an input was cut short; it returns the first error.
func (p *Proc) Create(name string, flag int, perm fs.FileMode) (sink Sink, finish func(error) error, err error) {
	path := p.Path(name)
	if n, ok := DescriptorAt(path); ok {
		if _, sink = p.Shell.Descriptor(n); sink == nil {
			return nil, nil, PathError(path, syscall.EBADF, "")
		}
	} else if DeviceAt(path) != nil {
		sink = Discard{}
	}
	if sink != nil {
		return sink, func(err error) error { return err }, nil
	}
	f, err := OpenFile(p.Ctx, p.FS, path, flag, perm, p.Budget.File)
	if err != nil {
		return nil, nil, err
	}
	if !f.Stored() {
		p.created = append(p.created, f)
	}
	return f, func(err error) error {
		if closed := f.Close(p.Ctx, err != nil); err == nil {
			return closed
		}
		return err
	}, nil
}

// WriteTo runs f with standard output going to an operand.
func (p *Proc) WriteTo(name string, perm fs.FileMode, f func() error) error {
	sink, finish, err := p.Create(name, Truncate, perm)
	if err != nil {
		return err
	}
	return finish(p.Redirect(sink, f))
}

// Buffer is a sink that keeps what it is given, within a budget.
type Buffer struct {
	Budget *Budget
	Data   []byte
}

func (b *Buffer) Write(_ context.Context, p []byte) error {
	if !b.Budget.Fits(len(b.Data) + len(p)) {
		return ErrMemory
	}
	b.Data = append(b.Data, p...)
	return nil
}
