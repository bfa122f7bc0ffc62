package interp

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/shell/internal/regex"
	"github.com/skills-fs/skills-fs/vfs"
)

// condition evaluates test and [[ ]]. An error, such as a provider that cannot
// say whether a file exists, is neither true nor false.
type condition struct {
	r    *runner
	args []string
	err  error
}

func (r *runner) testClause(expr syntax.TestExpr) int {
	c := condition{r: r}
	holds := c.clause(expr)
	if c.err != nil {
		r.warn(c.err)
		return proc.StatusUsage
	}
	return statusOf(holds)
}

func (c *condition) clause(expr syntax.TestExpr) bool {
	r := c.r
	defer func() { r.nesting-- }()
	if !r.nest() {
		return false
	}
	switch expr := expr.(type) {
	case *syntax.ParenTest:
		return c.clause(expr.X)
	case *syntax.UnaryTest:
		if expr.Op == syntax.TsNot {
			return !c.clause(expr.X)
		}
		return c.unary(expr.Op.String(), r.text(expr.X.(*syntax.Word)))
	case *syntax.BinaryTest:
		return c.binaryClause(expr)
	}
	return r.text(expr.(*syntax.Word)) != ""
}

func (c *condition) binaryClause(b *syntax.BinaryTest) bool {
	switch b.Op {
	case syntax.AndTest:
		return c.clause(b.X) && c.clause(b.Y)
	case syntax.OrTest:
		return c.clause(b.X) || c.clause(b.Y)
	}
	r := c.r
	x, right := r.text(b.X.(*syntax.Word)), b.Y.(*syntax.Word)
	switch op := b.Op.String(); {
	case op == "=" || op == "==" || op == "!=":
		return r.matches(right, x) != (op == "!=")
	case op == "=~":
		return c.search(r.regex(right), x)
	case slices.Contains(numericTests, op):
		return compare(op, r.evaluate(x), r.term(right))
	default:
		return c.binary(x, op, r.text(right))
	}
}

func (c *condition) search(pattern, s string) bool {
	re, err := regex.Compile([]string{pattern}, regex.Options{Syntax: regex.Extended, Fold: c.r.has(optNoCaseMatch)})
	if c.err = err; err != nil {
		return false
	}
	var groups []string
	for m := range re.All([]byte(s)) {
		for ; len(m) > 0; m = m[2:] {
			groups = append(groups, s[max(m[0], 0):max(m[1], 0)])
		}
		break
	}
	c.err = re.Err()
	c.r.setArray("BASH_REMATCH", groups)
	return groups != nil
}

var (
	numericTests = []string{"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}
	otherTests   = []string{"=", "==", "!=", "<", ">", "-nt", "-ot", "-ef"}
)

func isBinary(op string) bool {
	return slices.Contains(numericTests, op) || slices.Contains(otherTests, op)
}

func isUnary(op string) bool {
	return len(op) == 2 && op[0] == '-' && strings.Contains("abcdefghknoprstuvwxzGLORS", op[1:])
}

// answer keeps err if it is a failure to find out, and reports whether there is none.
func (c *condition) answer(err error) bool {
	if err != nil && !proc.Unreachable(err) {
		c.err = err
	}
	return err == nil
}

func (c *condition) unary(op, arg string) bool {
	r := c.r
	path := proc.Abs(r.dir, arg)
	switch op {
	case "-z", "-n":
		return (arg == "") == (op == "-z")
	case "-t":
		return false
	case "-o":
		return r.has(findOption(setOptions, arg))
	case "-R":
		return r.vars[arg].is(attrReference)
	case "-v":
		name, k, _ := r.reference(arg)
		_, set := r.lookup(name).at(k)
		return set
	}
	if proc.IsDevice(path) {
		return strings.Contains("aecrw", op[1:])
	}
	if want := map[string]vfs.Access{"-r": vfs.AccessRead, "-w": vfs.AccessWrite, "-x": vfs.AccessExecute}[op]; want != 0 {
		err := r.fs.Access(r.ctx, path, want)
		return vfs.Code(err) != syscall.EROFS && vfs.Code(err) != syscall.EPERM && c.answer(err)
	}
	stat := r.fs.Stat
	if op == "-L" || op == "-h" {
		stat = r.fs.Lstat
	}
	info, err := stat(r.ctx, path)
	if !c.answer(err) {
		return false
	}
	switch op {
	case "-e", "-a":
		return true
	case "-f":
		return info.Mode.IsRegular()
	case "-s":
		return info.Size > 0 || info.IsDir()
	case "-O":
		return info.UID == r.fs.Caller().UID
	case "-G":
		return info.GID == r.fs.Caller().GID
	case "-N":
		return info.ModTime.After(info.AccessTime)
	}
	return info.Mode&modeTests[op] != 0
}

var modeTests = map[string]fs.FileMode{
	"-d": fs.ModeDir, "-L": fs.ModeSymlink, "-h": fs.ModeSymlink, "-p": fs.ModeNamedPipe, "-S": fs.ModeSocket,
	"-c": fs.ModeCharDevice, "-k": fs.ModeSticky, "-u": fs.ModeSetuid, "-g": fs.ModeSetgid,
}

func (c *condition) binary(x, op, y string) bool {
	switch op {
	case "=", "==", "!=":
		return (x == y) != (op == "!=")
	case "<", ">":
		return compare(op, int64(strings.Compare(x, y)), 0)
	case "-ot":
		return c.binary(y, "-nt", x)
	case "-ef":
		return proc.SameFile(c.r.ctx, c.r.fs, proc.Abs(c.r.dir, x), proc.Abs(c.r.dir, y))
	case "-nt":
		a, errA := c.r.fs.Stat(c.r.ctx, proc.Abs(c.r.dir, x))
		b, errB := c.r.fs.Stat(c.r.ctx, proc.Abs(c.r.dir, y))
		return c.answer(errA) && (!c.answer(errB) || a.ModTime.After(b.ModTime))
	}
	return compare(op, c.integer(x), c.integer(y))
}

func (c *condition) integer(s string) int64 {
	n, err := strconv.ParseInt(strings.TrimSpace(s), 10, 64)
	if err != nil {
		c.err = fmt.Errorf("%s: integer expression expected", s)
	}
	return n
}

func (r *runner) test(p *proc.Proc) error {
	p.Trouble = proc.StatusUsage
	c := condition{r: r, args: p.Args}
	if p.Name == "[" {
		if len(c.args) == 0 || c.args[len(c.args)-1] != "]" {
			return errors.New("missing `]'")
		}
		c.args = c.args[:len(c.args)-1]
	}
	if len(c.args) > maxNesting {
		return errors.New("too many arguments")
	}
	p.Status = statusOf(len(c.args) > 0 && c.or())
	if len(c.args) > 0 && c.err == nil {
		return fmt.Errorf("%s: unexpected argument", c.args[0])
	}
	return c.err
}

func (c *condition) take(word string) bool {
	if len(c.args) == 0 || c.args[0] != word {
		return false
	}
	c.args = c.args[1:]
	return true
}

func (c *condition) or() bool {
	holds := c.and()
	for c.take("-o") {
		holds = c.and() || holds
	}
	return holds
}

func (c *condition) and() bool {
	holds := c.primary()
	for c.take("-a") {
		holds = c.primary() && holds
	}
	return holds
}

func (c *condition) primary() bool {
	switch args := c.args; {
	case len(args) == 0:
		c.err = errors.New("argument expected")
		return false
	case len(args) >= 3 && isBinary(args[1]) && (len(args) != 4 || args[0] != "!"):
		c.args = args[3:]
		return c.binary(args[0], args[1], args[2])
	case len(args) > 1 && c.take("!"):
		return !c.primary()
	case len(args) > 1 && c.take("("):
		holds := c.or()
		if !c.take(")") {
			c.err = errors.New("`)' expected")
		}
		return holds
	case len(args) > 1 && isUnary(args[0]):
		c.args = args[2:]
		return c.unary(args[0], args[1])
	default:
		c.args = args[1:]
		return args[0] != ""
	}
}
