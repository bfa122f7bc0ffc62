package command

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/glob"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

func init() {
	define("tree", 2, "a d f F i L= P= I= r dirsfirst noreport", tree)
}

type treePrinter struct {
	p               *proc.Proc
	f               flags.Set
	depth           int
	wanted, ignored glob.Matcher
	folders, files  int
}

func tree(p *proc.Proc, f flags.Set) (err error) {
	patterns := func(flag string) glob.Matcher {
		return anyGlob(strings.Split(strings.Join(f.Values(flag), "|"), "|"), 0)
	}
	t := treePrinter{p: p, f: f, wanted: patterns("P"), ignored: patterns("I")}
	if t.depth, err = f.Count("L", math.MaxInt); err != nil || t.depth == 0 {
		p.Trouble = 1
		return errors.New("invalid level, must be greater than 0")
	}
	err = eachOperand(p, orHere(f), func(name string) error {
		n, err := lookup(p, name, true)
		if err != nil || !n.info.IsDir() {
			if p.Print(name, "  [error opening dir]\n"); err == nil {
				t.files++
			}
			return err
		}
		p.Print(name, t.mark(n.info), "\n")
		if t.below(n, "") {
			t.folders++
		}
		return nil
	})
	if !f.Has("noreport") {
		if p.Print("\n", counted(t.folders, "directory", "directories")); !f.Has("d") {
			p.Print(", ", counted(t.files, "file", "files"))
		}
		p.Print("\n")
	}
	return err
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

func (t *treePrinter) mark(info vfs.Info) string {
	if !t.f.Has("F") {
		return ""
	}
	return typeOf(info).mark
}

// below prints what is in a folder, and reports whether there was anything.
func (t *treePrinter) below(dir node, indent string) bool {
	p, f := t.p, t.f
	nodes, err := children(p, dir)
	p.Fail(err)
	nodes = slices.DeleteFunc(nodes, func(n node) bool {
		name := n.info.Name
		return name[0] == '.' && !f.Has("a") || t.ignored(name) || (f.Has("d") || f.Has("P") && !t.wanted(name)) && !leadsToFolder(p, n)
	})
	if f.Has("r") {
		slices.Reverse(nodes)
	}
	if f.Has("dirsfirst") {
		nodes = foldersFirst(p, nodes)
	}
	for i, n := range nodes {
		branch, trunk := "├── ", "│\u00a0\u00a0 "
		if f.Has("i") {
			branch, trunk = "", ""
		} else if i == len(nodes)-1 {
			branch, trunk = "└── ", "    "
		}
		if !f.Has("f") {
			n.name = n.info.Name
		}
		p.Print(indent, branch, n.name)
		shown := n
		if n.isLink() {
			p.Print(" -> ", linkTarget(p, n))
			shown, _ = lookup(p, n.path, true)
		}
		if p.Print(t.mark(shown.info), "\n"); shown.info.IsDir() {
			t.folders++
		} else {
			t.files++
		}
		if n.info.IsDir() && n.depth < t.depth {
			t.below(n, indent+trunk)
		}
	}
	return len(nodes) > 0
}
