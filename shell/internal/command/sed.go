package command

import (
	"errors"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/shell/internal/regex"
	"github.com/skills-fs/skills-fs/shell/internal/sed"
	"github.com/skills-fs/skills-fs/vfs"
)

func init() {
	define("sed", 1, "n|quiet|silent e|expression= f|file= E|r|regexp-extended i|in-place? s|separate z|null-data u|unbuffered", sedCommand)
}

func sedScript(p *proc.Proc, f *flags.Set) (*sed.Script, error) {
	var parts []string
	for _, flag := range f.Flags {
		switch flag.Name {
		case "e":
			parts = append(parts, flag.Value)
		case "f":
			data, err := p.ReadFile(flag.Value)
			if err != nil {
				return nil, err
			}
			parts = append(parts, strings.TrimSuffix(string(data), "\n"))
		}
	}
	if parts == nil {
		if len(f.Operands) == 0 {
			return nil, errors.New("missing script")
		}
		parts, f.Operands = f.Operands[:1], f.Operands[1:]
	}
	syntax := regex.Basic
	if f.Has("E") {
		syntax = regex.Extended
	}
	const parsedWeight = 256 // of a byte of script
	source := strings.Join(parts, "\n")
	if err := p.Hold(parsedWeight * len(source)); err != nil {
		return nil, err
	}
	return sed.Parse(source, syntax)
}

func sedCommand(p *proc.Proc, f flags.Set) error {
	script, err := sedScript(p, &f)
	if err != nil {
		return err
	}
	editor, err := sed.NewEditor(p, script, f.Delimiter("z"), f.Has("n"))
	switch {
	case err != nil:
	case f.Has("i") && len(f.Operands) == 0:
		err = errors.New("no input files")
	case !f.Has("i", "s") || len(f.Operands) == 0:
		_, err = editor.Run(proc.OrStdin(f.Operands))
	default:
		for i := 0; i < len(f.Operands) && err == nil && !editor.Quit; i++ {
			if f.Has("i") {
				err = editInPlace(p, editor, f.Operands[i], f.Value("i", ""))
			} else {
				_, err = editor.Run(f.Operands[i : i+1])
			}
		}
	}
	return editor.Close(err)
}

// editInPlace replaces a stored file at once, and only if all of it was read.
func editInPlace(p *proc.Proc, editor *sed.Editor, name, suffix string) error {
	n, err := lookup(p, name, true)
	if err == nil && (n.info.Content != vfs.ContentStored || n.info.IsDir()) {
		const statusCannotEdit = 4
		p.Trouble = statusCannotEdit
		return proc.PathError(n.path, syscall.EPERM, "only a stored file can be edited in place")
	}
	out, whole := proc.Buffer{Budget: p.Budget}, false
	if err := p.Redirect(&out, func() (err error) { whole, err = editor.Run([]string{name}); return err }); err != nil || !whole {
		return err
	}
	if suffix != "" {
		if err := (copier{p: p, recursive: true}).one(n, name+suffix); err != nil {
			return err
		}
	}
	_, err = p.FS.WriteFile(p.Ctx, n.path, out.Data, vfs.WriteOptions{})
	return err
}
