package command

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("xargs", 1, "0|null d|delimiter= a|arg-file= n|max-args= L|max-lines= I= i|replace? P|max-procs= r|no-run-if-empty t|verbose +", xargs)
}

const (
	// maxCommandLine is how many bytes of arguments one command gets.
	maxCommandLine = 128 << 10
	maxParallel    = 64
	statusSomeFail = 123
)

type batcher struct {
	p           *proc.Proc
	f           flags.Set
	command     []string
	placeholder string
	mostArgs    int
	mostLines   int

	args        []string
	lines, size int
	ran         bool

	slots   chan struct{}
	running sync.WaitGroup
	status  atomic.Int32
}

func xargs(p *proc.Proc, f flags.Set) error {
	b := &batcher{p: p, f: f, command: f.Operands}
	if len(b.command) == 0 {
		b.command = []string{"echo"}
	}
	if flag := f.Last("I", "i"); flag != "" {
		b.placeholder = cmp.Or(f.Value(flag, ""), "{}")
	}
	parallel, errParallel := f.Count("P", 1)
	var errArgs, errLines error
	b.mostArgs, errArgs = f.Count("n", math.MaxInt)
	b.mostLines, errLines = f.Count("L", math.MaxInt)
	delim, _ := format.Unescape(nil, f.Value("d", string(f.Delimiter("0"))), format.Format)
	if err := cmp.Or(errParallel, errArgs, errLines); err != nil {
		return err
	}
	if len(delim) != 1 || b.mostArgs == 0 || b.mostLines == 0 {
		return errors.New("-d takes one character, and -n and -L at least 1")
	}
	b.slots = make(chan struct{}, min(cmp.Or(parallel, maxParallel), maxParallel))
	err := p.With(f.Value("a", "-"), func(in *proc.Input) error {
		s := p.Scan(in, delim[0])
		for line, ok := s.Line(); ok && !b.halted(); line, ok = s.Line() {
			if s.Unterminated && in.WasCut() {
				return errors.New("the last item was cut short, and was not used")
			}
			if err := b.line(string(line)); err != nil {
				return err
			}
		}
		return s.Err
	})
	if len(b.args) > 0 || err == nil && !b.ran && !f.Has("r") && b.placeholder == "" {
		b.flush()
	}
	b.running.Wait()
	p.Status = int(b.status.Load())
	return err
}

func (b *batcher) halted() bool { return b.status.Load() > statusSomeFail || b.p.Err() != nil }

func (b *batcher) line(line string) (err error) {
	items := []string{line}
	if !b.f.Has("0", "d") {
		if items, err = splitItems(line, b.placeholder == ""); len(items) == 0 {
			return err
		}
	}
	for _, item := range items {
		if b.size+len(item) >= maxCommandLine && len(b.args) > 0 {
			b.flush()
		}
		if b.args, b.size = append(b.args, item), b.size+len(item)+1; len(b.args) == b.mostArgs || b.placeholder != "" {
			b.flush()
		}
	}
	if b.lines++; b.lines == b.mostLines && len(b.args) > 0 {
		b.flush()
	}
	return err
}

// splitItems takes the quotes and backslashes out of a line.
func splitItems(line string, atBlanks bool) (items []string, err error) {
	var item []byte
	begun := false
	for line != "" {
		c := line[0]
		switch line = line[1:]; {
		case isBlank(c) && (atBlanks || !begun):
			if begun {
				items = append(items, string(item))
			}
			item, begun = item[:0], false
			continue
		case c == '\'' || c == '"':
			quoted, rest, closed := strings.Cut(line, string(c))
			if !closed {
				return items, errors.New("unmatched quote; by default quotes are special to xargs unless you use the -0 option")
			}
			item, line = append(item, quoted...), rest
		case c == '\\' && line != "":
			item, line = append(item, line[0]), line[1:]
		default:
			item = append(item, c)
		}
		begun = true
	}
	if begun {
		items = append(items, string(item))
	}
	return items, nil
}

// substituted returns a command with item for each placeholder.
func substituted(p *proc.Proc, command []string, placeholder, item string) []string {
	args := slices.Clone(command)
	for i, arg := range args {
		if p.Budget.Fits(len(args) * strings.Count(arg, placeholder) * len(item)) {
			args[i] = strings.ReplaceAll(arg, placeholder, item)
		}
	}
	return args
}

func (b *batcher) flush() {
	args := slices.Concat(b.command, b.args)
	if b.placeholder != "" {
		args = substituted(b.p, b.command, b.placeholder, b.args[0])
	}
	b.args, b.lines, b.size, b.ran = nil, 0, 0, true
	if b.slots <- struct{}{}; b.halted() {
		<-b.slots
		return
	}
	if b.f.Has("t") {
		_ = b.p.Stderr.Write(b.p.Ctx, []byte(strings.Join(args, " ")+"\n"))
	}
	run := func() {
		defer func() { <-b.slots }()
		switch status := b.p.Shell.Spawn(b.p.Ctx, proc.Child{Args: args, Stdin: proc.Text(nil)}); status {
		case 0:
		case proc.StatusNotFound, proc.StatusCannotRun:
			b.status.Store(int32(status))
		case proc.StatusBrokenPipe:
			b.status.Store(statusOwnFailure)
		case 255:
			b.status.Store(proc.StatusTimedOut)
		default:
			b.status.CompareAndSwap(0, statusSomeFail)
		}
	}
	if cap(b.slots) == 1 {
		run()
	} else {
		b.running.Go(run)
	}
}
