package command

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"regexp"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

func init() {
	define("mkdir", 1, "p|parents m|mode= v|verbose", mkdir)
	define("mktemp", 1, "d|directory p|tmpdir= t u|dry-run suffix=", mktemp)
}

func mkdir(p *proc.Proc, f flags.Set) error {
	mode, err := changeMode(f.Value("m", "755"), fs.ModeDir|fs.ModePerm)
	if err != nil {
		return err
	}
	var create func(name string, mode fs.FileMode) error
	create = func(name string, mode fs.FileMode) error {
		if f.Has("p") {
			n, err := lookup(p, name, true)
			if err == nil && n.info.IsDir() {
				return nil
			}
			if errors.Is(err, fs.ErrNotExist) && dirOf(name) != name {
				if err := create(dirOf(name), 0o755); err != nil {
					return err
				}
			}
		}
		err := p.FS.Mkdir(p.Ctx, p.Path(name), mode)
		if f.Has("p") && errors.Is(err, fs.ErrExist) { // another may have made it meanwhile
			return p.FS.MkdirAll(p.Ctx, p.Path(name), mode)
		}
		if err == nil && f.Has("v") {
			p.Printf("mkdir: created directory '%s'\n", name)
		}
		return err
	}
	return eachOperand(p, f, func(name string) error { return create(name, mode) })
}

var placeholders = regexp.MustCompile(`^(.*?)(X{3,})([^X/]*)$`)

func mktemp(p *proc.Proc, f flags.Set) error {
	template := append(f.Operands, "tmp.XXXXXXXXXX")[0]
	if len(f.Operands) == 0 || f.Has("p", "t") {
		template = proc.Join(cmp.Or(f.Value("p", ""), p.Shell.Getenv("TMPDIR"), "/tmp"), template)
	}
	m := placeholders.FindStringSubmatch(template)
	if m == nil {
		return fmt.Errorf("too few X's in template '%s'", template)
	}
	err := f.Need(0, 1)
	for tries := 100; err == nil; tries-- {
		random := rand.Text()
		name := m[1] + random[:min(len(m[2]), len(random))] + m[3] + f.Value("suffix", "")
		switch {
		case f.Has("u"):
		case f.Has("d"):
			err = p.FS.Mkdir(p.Ctx, p.Path(name), 0o700)
		default:
			_, err = p.FS.WriteFile(p.Ctx, p.Path(name), nil, vfs.WriteOptions{Exclusive: true, Mode: 0o600})
		}
		if err == nil {
			p.Print(name, "\n")
			break
		}
		if errors.Is(err, fs.ErrExist) && tries > 0 {
			err = nil
		}
	}
	return err
}
