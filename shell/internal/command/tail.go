package command

import (
	"cmp"
	"context"
	"strings"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("tail", 1, "n|lines= c|bytes= #n f|follow q|quiet|silent v|verbose z|zero-terminated", tail)
}

// followInterval is how often tail -f looks at a stored file.
const followInterval = 100 * time.Millisecond

func tail(p *proc.Proc, f flags.Set) error {
	if len(f.Operands) > 0 && !f.Has("n", "c") && strings.HasPrefix(f.Operands[0], "+") && amountSyntax.MatchString(f.Operands[0]) {
		f.Flags, f.Operands = append(f.Flags, flags.Flag{Name: "n", Value: f.Operands[0]}), f.Operands[1:]
	}
	a, err := parseAmount(f)
	if err != nil {
		return err
	}
	heading := headings(p, f)
	if f.Has("f") && len(f.Operands) > 0 {
		return follow(p, f.Operands, a, heading)
	}
	return p.Each(f.Operands, func(name string, in *proc.Input) error {
		heading(name)
		return a.tail(p, in)
	})
}

func (a amount) tail(p *proc.Proc, in *proc.Input) error {
	if a.sign == '+' {
		a.n--
		if err := a.skip(p, in, func([]byte) {}); err != nil {
			return err
		}
		return p.Copy(in)
	}
	file := in.File()
	if file == nil || !file.Stored() || file.Offset() > 0 {
		kept, err := a.keepLast(p, in, func([]byte) {})
		p.Put(kept)
		return err
	}
	// Read a stored file from ever further back, until that holds enough.
	for window := int64(16 << 10); ; window *= 8 {
		from := max(file.Info.Size-window, 0)
		file.MoveTo(from)
		enough := from == 0
		kept, err := a.keepLast(p, in, func(dropped []byte) { enough = enough || len(dropped) > 0 })
		if enough || err != nil {
			p.Put(kept)
			return err
		}
	}
}

// follow is tail -f. A stream has no end to count back from, so it is copied.
func follow(p *proc.Proc, names []string, a amount, heading func(string)) error {
	var files []*proc.File
	for _, name := range names {
		in, done, err := p.Open(name)
		if err != nil {
			return err
		}
		defer done()
		file := in.File()
		switch heading(name); {
		case file != nil && file.Flows() && len(names) == 1:
			return p.Copy(in)
		case file == nil || !file.Stored():
			return proc.PathError(p.Path(name), syscall.ENOTSUP, "-f follows stored files, or one stream")
		}
		if err := a.tail(p, in); err != nil {
			return err
		}
		files = append(files, file)
	}
	for {
		p.Flush()
		if err := p.WhileRead(func(ctx context.Context) error { return pause(ctx, followInterval) }); err != nil {
			return err
		}
		for i, file := range files {
			size, err := file.Size()
			if err == nil && size < file.Offset() {
				p.Warn("%s: file truncated", names[i])
				file.MoveTo(0)
			}
			if err == nil && size > file.Offset() {
				heading(names[i])
				err = p.Copy(&file.Input)
			}
			if err := cmp.Or(err, p.Err()); err != nil {
				return err
			}
		}
	}
}
