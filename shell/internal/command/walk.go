package command

import (
	"errors"
	"io/fs"
	"slices"
	"syscall"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/glob"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

// node is a file that a walk has come to.
type node struct {
	name  string // as the user would spell it
	path  string
	info  vfs.Info
	depth int
}

func (n node) isLink() bool { return n.info.Mode.Type() == fs.ModeSymlink }

// flows reports whether reading the file would take from a stream or wait for one.
func (n node) flows() bool { return n.info.Content == vfs.ContentFlow }

func errFlows(path string) error {
	return proc.PathError(path, syscall.ENOTSUP, "a recursive command does not take from a stream; read it by name, or its .peek")
}

// lookup finds an operand, through a last link only if follow is set.
func lookup(p *proc.Proc, name string, follow bool) (n node, err error) {
	n = node{name: name, path: p.Path(name)}
	if follow {
		n.info, err = p.FS.Stat(p.Ctx, n.path)
	} else {
		n.info, err = p.FS.Lstat(p.Ctx, n.path)
	}
	return n, err
}

// children lists a folder. It follows no link, and shows no view of a stream
// that takes.
func children(p *proc.Proc, dir node) ([]node, error) {
	if err := p.Err(); err != nil {
		return nil, err
	}
	entries, err := p.FS.ReadDir(p.Ctx, dir.path)
	nodes := make([]node, len(entries))
	for i, e := range entries {
		nodes[i] = node{name: proc.Join(dir.name, e.Name), path: e.Path(), info: e.Info(), depth: dir.depth + 1}
		nodes[i].info.Name = e.Name
	}
	return nodes, err
}

// walk calls visit with n and, where that says so, with what is below it; and
// leave, which may be nil, afterwards. A failure is reported and the walk goes on.
func walk(p *proc.Proc, n node, visit func(node) (descend bool, err error), leave func(node) error) error {
	descend, err := visit(n)
	if err == nil && descend && n.info.IsDir() {
		var below []node
		below, err = children(p, n)
		for _, child := range below {
			if err := walk(p, child, visit, leave); err != nil {
				return err
			}
		}
	}
	if err == nil && leave != nil {
		err = leave(n)
	}
	if errors.Is(err, proc.ErrDone) {
		return err
	}
	p.Fail(err)
	return p.Err()
}

// eachOperand calls f with each of at least one operand, and reports its failures.
func eachOperand(p *proc.Proc, f flags.Set, do func(name string) error) error {
	for _, name := range f.Operands {
		err := do(name)
		if errors.Is(err, proc.ErrDone) || p.Err() != nil {
			return err
		}
		p.Fail(err)
	}
	return f.Need(1, -1)
}

// orHere makes the working directory the operand of a command that has none.
func orHere(f flags.Set) flags.Set {
	if len(f.Operands) == 0 {
		f.Operands = []string{"."}
	}
	return f
}

// anyGlob returns what matches any of the patterns.
func anyGlob(patterns []string, mode glob.Mode) glob.Matcher {
	matchers := make([]glob.Matcher, len(patterns))
	for i, pattern := range patterns {
		matchers[i] = glob.Compile(pattern, mode)
	}
	return func(s string) bool { return slices.ContainsFunc(matchers, func(m glob.Matcher) bool { return m(s) }) }
}
