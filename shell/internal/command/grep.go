package command

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/glob"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/shell/internal/regex"
	"github.com/skills-fs/skills-fs/vfs"
)

func init() {
	const options = "E|extended-regexp F|fixed-strings G|basic-regexp P|perl-regexp e|regexp= f|file= i|y|ignore-case " +
		"v|invert-match w|word-regexp x|line-regexp c|count l|files-with-matches L|files-without-match m|max-count= " +
		"o|only-matching q|quiet|silent s|no-messages b|byte-offset H|with-filename h|no-filename n|line-number " +
		"A|after-context= B|before-context= C|context= #C no-group-separator group-separator= a|text I binary-files= " +
		"r|recursive R|dereference-recursive include= exclude= exclude-dir= Z|null z|null-data label= color|colour? line-buffered"
	for name, syntax := range map[string]string{"grep": "G", "egrep": "E", "fgrep": "F"} {
		define(name, 2, options, func(p *proc.Proc, f flags.Set) error { return grep(p, f, syntax) })
	}
}

type grepper struct {
	p  *proc.Proc
	f  flags.Set
	re *regex.Regexp

	mode                      string // the flag that replaces the usual output
	binary                    string
	delim                     byte
	invert, only              bool
	named, numbered, offsets  bool
	most, before, after       int
	separator                 string // between groups of context; empty for none
	recursive, found, printed bool
	included, excluded        glob.Matcher
	excludedDir               glob.Matcher
}

// checkColor takes the values of --color that mean none, as nothing here is a terminal.
func checkColor(f flags.Set, bare string) error {
	if when := cmp.Or(f.Value("color", "auto"), bare); when != "auto" && when != "never" {
		return fmt.Errorf("unsupported option '--color=%s'", when)
	}
	return nil
}

func grepPatterns(p *proc.Proc, f *flags.Set) (patterns []string, err error) {
	given := f.Values("e")
	if !f.Has("e", "f") {
		if len(f.Operands) == 0 {
			return nil, errors.New("missing pattern")
		}
		given, f.Operands = f.Operands[:1], f.Operands[1:]
	}
	for _, name := range f.Values("f") {
		data, err := p.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if len(data) > 0 {
			given = append(given, strings.TrimSuffix(string(data), "\n"))
		}
	}
	for _, text := range given {
		patterns = append(patterns, strings.Split(text, "\n")...)
	}
	return patterns, nil
}

func newGrepper(p *proc.Proc, f flags.Set, syntax string) (*grepper, error) {
	patterns, err := grepPatterns(p, &f)
	if err != nil {
		return nil, err
	}
	g := &grepper{
		p: p, f: f, delim: f.Delimiter("z"), invert: f.Has("v"), only: f.Has("o"), numbered: f.Has("n"), offsets: f.Has("b"),
		mode: cmp.Or(f.Last("q"), f.Last("l", "L"), f.Last("c")), recursive: f.Has("r", "R"),
		binary:   cmp.Or(map[string]string{"a": "text", "I": "without-match"}[f.Last("a", "I")], f.Value("binary-files", "binary")),
		included: anyGlob(f.Values("include"), 0), excluded: anyGlob(f.Values("exclude"), 0),
	}
	dirs := f.Values("exclude-dir")
	for i := range dirs {
		dirs[i] = strings.TrimRight(dirs[i], "/")
	}
	g.excludedDir = anyGlob(dirs, 0)
	if f.Has("A", "B", "C") && !f.Has("no-group-separator") {
		g.separator = f.Value("group-separator", "--") + "\n"
	}
	var errs [5]error
	var around int
	around, errs[0] = f.Count("C", 0)
	g.before, errs[1] = f.Count("B", around)
	g.after, errs[2] = f.Count("A", around)
	g.most, errs[3] = f.Count("m", math.MaxInt)
	g.re, errs[4] = regex.Compile(patterns, regex.Options{
		Syntax: regex.Syntax(strings.Index("GEPF", cmp.Or(f.Last("G", "E", "P", "F"), syntax))),
		Fold:   f.Has("i"), Word: f.Has("w"), Line: f.Has("x"),
	})
	if !slices.Contains([]string{"binary", "text", "without-match"}, g.binary) {
		return nil, errors.New("unknown binary-files type")
	}
	return g, cmp.Or(checkColor(f, "auto"), cmp.Or(errs[:]...))
}

func grep(p *proc.Proc, f flags.Set, syntax string) error {
	g, err := newGrepper(p, f, syntax)
	if err != nil {
		return err
	}
	if f.Has("s") {
		p.Stderr = proc.Discard{}
	}
	operands := g.f.Operands
	if len(operands) == 0 && g.recursive {
		err = g.below(node{path: p.Dir, info: vfs.Info{Mode: fs.ModeDir}}, nil)
	} else {
		err = eachOperand(p, flags.Set{Operands: proc.OrStdin(operands)}, g.operand)
	}
	if g.found && g.mode == "q" {
		p.Status = 0
	} else if !g.found && p.Status == 0 {
		p.Status = 1
	}
	return err
}

func (g *grepper) name(several bool) { g.named = g.f.Last("H", "h") == "H" || several && !g.f.Has("h") }

func (g *grepper) wanted(name string) bool {
	return !g.excluded(name) && (!g.f.Has("include") || g.included(name))
}

func (g *grepper) operand(name string) error {
	if g.recursive && name != "-" && !proc.IsDevice(name) {
		switch n, err := lookup(g.p, name, true); {
		case err != nil:
			return err
		case n.flows():
			return errFlows(n.path)
		case n.info.IsDir():
			return g.below(n, nil)
		}
	}
	label := name
	if name == "-" {
		label = g.f.Value("label", "(standard input)")
	} else if !g.wanted(path.Base(name)) {
		return nil
	}
	g.name(len(g.f.Operands) > 1)
	return g.file(label, name)
}

// below searches a folder. Under -R it follows links, but never to a stream;
// outer holds the real folders whose links led here.
func (g *grepper) below(dir node, outer []string) error {
	g.name(true)
	return walk(g.p, dir, func(n node) (bool, error) {
		if n.isLink() && g.f.Has("R") {
			target, err := g.p.FS.RealPath(g.p.Ctx, n.path)
			if err == nil {
				n.info, err = g.p.FS.Stat(g.p.Ctx, target)
			}
			if err != nil {
				return false, err
			}
			n.info.Name = path.Base(n.path)
			if n.info.IsDir() && !g.excludedDir(n.info.Name) {
				outer := append(slices.Clip(outer), n.path)
				if slices.ContainsFunc(outer, func(link string) bool { return strings.HasPrefix(link, proc.Join(target, "")) }) {
					g.p.Warn("%s: warning: recursive directory loop", n.name)
					return false, nil
				}
				return false, g.below(n, outer)
			}
		}
		switch {
		case n.info.IsDir():
			return n.depth == 0 || !g.excludedDir(n.info.Name), nil
		case !n.info.Mode.IsRegular() || n.flows() || !g.wanted(n.info.Name):
			return false, nil
		}
		return false, g.file(n.name, n.path)
	}, nil)
}

func (g *grepper) file(label, name string) error {
	s := search{grepper: g, label: label}
	err := g.p.With(name, func(in *proc.Input) error {
		if err := g.p.CheckNotOutput(in); err != nil && g.mode == "" {
			return err
		}
		return s.run(in)
	})
	if err != nil {
		return err
	}
	g.found = g.found || s.count > 0
	switch {
	case g.mode == "q" && s.count > 0:
		return proc.ErrDone
	case g.mode == "l" && s.count > 0, g.mode == "L" && s.count == 0:
		s.putLabel('\n')
	case g.mode == "c":
		if g.named {
			s.putLabel(':')
		}
		g.p.Print(strconv.Itoa(s.count), "\n")
	}
	return nil
}
