package command

import (
	"cmp"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() { define("tee", 1, "a|append", tee) }

func tee(p *proc.Proc, f flags.Set) error {
	type target struct {
		sink   proc.Sink
		finish func(error) error
		err    error
	}
	flag := proc.Truncate
	if f.Has("a") {
		flag = proc.Append
	}
	var targets []*target
	for _, name := range f.Operands {
		sink, finish, err := p.Create(name, flag, 0o644)
		if p.Fail(err); err == nil {
			targets = append(targets, &target{sink: sink, finish: finish})
		}
	}
	err := p.Chunks(p.Stdin, func(chunk []byte) error {
		p.Put(chunk)
		p.Flush()
		for _, t := range targets {
			if t.err == nil {
				t.err = t.sink.Write(p.Ctx, chunk)
			}
		}
		return nil
	})
	for _, t := range targets {
		if failed := t.finish(cmp.Or(t.err, err)); err == nil {
			p.Fail(failed)
		}
	}
	return err
}
