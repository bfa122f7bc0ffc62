package interp

import (
	"errors"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func (*runner) echo(p *proc.Proc) error {
	args, end, escapes := p.Args, "\n", false
	for ; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		if i := strings.LastIndexAny(args[0], "eE"); i >= 0 {
			escapes = args[0][i] == 'e'
		}
	}
	text := strings.Join(args, " ")
	if escapes {
		out, stopped := format.Unescape(nil, text, format.Echo)
		if text = string(out); stopped {
			end = ""
		}
	}
	p.Print(text, end)
	return nil
}

var printfFlags = flags.New("v= +")

func (r *runner) printf(p *proc.Proc) error {
	f, err := p.Flags(printfFlags)
	if err == nil {
		err = f.Need(1, -1)
	}
	if err != nil {
		p.Trouble = proc.StatusUsage
		return err
	}
	write := func() error {
		return format.Printf(f.Operands[0], f.Operands[1:], func(piece []byte) bool {
			p.Put(piece)
			return p.Err() == nil
		})
	}
	if !f.Has("v") {
		return write()
	}
	out := proc.Buffer{Budget: p.Budget}
	return errors.Join(p.Redirect(&out, write), r.setReference(f.Value("v", ""), string(out.Data)))
}
