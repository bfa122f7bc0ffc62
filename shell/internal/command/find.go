package command

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/interp"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/shell/internal/regex"
)

func init() { All["find"] = interp.Command{Run: find} }

// test is a part of find's expression.
type test func(node) bool

type finder struct {
	p    *proc.Proc
	args []string // what is left to parse
	err  error

	minDepth, maxDepth int
	childrenFirst      bool
	acts               bool // the expression has an action, so -print is not implied
	syntax             regex.Syntax
	batches            []func()

	root         string
	pruned, quit bool
}

func find(p *proc.Proc) error {
	args, followRoots := p.Args, false
	for ; len(args) > 0 && (args[0] == "-H" || args[0] == "-P"); args = args[1:] {
		followRoots = args[0] == "-H"
	}
	n := 0
	for n < len(args) && !strings.HasPrefix(args[n], "-") && args[n] != "(" && args[n] != "!" {
		n++
	}
	f := &finder{p: p, args: args[n:], maxDepth: math.MaxInt, syntax: regex.Basic}
	expression := f.parse()
	if f.err != nil {
		return f.err
	}
	apply := func(n node) error {
		if f.pruned = false; n.depth >= f.minDepth && expression(n) && !f.acts && !f.quit {
			p.Print(n.name, "\n")
		}
		if f.quit {
			return proc.ErrDone
		}
		return nil
	}
	err := eachOperand(p, orHere(flags.Set{Operands: args[:n]}), func(name string) error {
		root, err := lookup(p, name, followRoots)
		if err != nil {
			return err
		}
		if f.root, root.info.Name = name, baseOf(name); f.childrenFirst {
			return walk(p, root, func(n node) (bool, error) { return n.depth < f.maxDepth, nil }, apply)
		}
		return walk(p, root, func(n node) (bool, error) {
			err := apply(n)
			return n.depth < f.maxDepth && !f.pruned, err
		}, nil)
	})
	for _, flush := range f.batches {
		flush()
	}
	return err
}

func always(node) bool { return true }

func (f *finder) fail(layout string, args ...any) test {
	f.err, f.args = cmp.Or(f.err, fmt.Errorf(layout, args...)), nil
	return always
}

func (f *finder) take(words ...string) bool {
	if len(f.args) == 0 || !slices.Contains(words, f.args[0]) {
		return false
	}
	f.args = f.args[1:]
	return true
}

func (f *finder) parse() test {
	const maxArguments = 100_000 // they are parsed and run recursively
	switch {
	case len(f.args) == 0:
		return always
	case len(f.args) > maxArguments:
		return f.fail("too many arguments")
	}
	t := f.or()
	if len(f.args) > 0 {
		f.fail("unexpected '%s'", f.args[0])
	}
	return t
}

func (f *finder) or() test {
	left := f.and()
	if !f.take("-o", "-or") {
		return left
	}
	right := f.or()
	return func(n node) bool { return left(n) || !f.quit && right(n) }
}

func (f *finder) and() test {
	left := f.factor()
	if !f.take("-a", "-and") && (len(f.args) == 0 || slices.Contains([]string{"-o", "-or", ")"}, f.args[0])) {
		return left
	}
	right := f.and()
	return func(n node) bool { return left(n) && !f.quit && right(n) }
}

func (f *finder) factor() test {
	switch {
	case len(f.args) == 0:
		return f.fail("expected an expression")
	case f.take("!", "-not"):
		inner := f.factor()
		return func(n node) bool { return !inner(n) }
	case f.take("("):
		inner := f.or()
		if !f.take(")") {
			return f.fail("expected ')'")
		}
		return inner
	}
	word := f.args[0]
	f.args = f.args[1:]
	if t := f.plain(word); t != nil {
		return t
	}
	if !slices.Contains(strings.Fields(findWithValue), word) {
		return f.fail("unsupported option '%s' (supported: %s %s)", word, findPlain, findWithValue)
	}
	if len(f.args) == 0 {
		return f.fail("missing argument to `%s'", word)
	}
	value := f.args[0]
	f.args = f.args[1:]
	t, err := f.withValue(word, value)
	if err != nil {
		return f.fail("invalid argument `%s' to `%s': %s", value, word, proc.Describe(err))
	}
	return t
}
