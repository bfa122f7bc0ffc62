package command

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/glob"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

func init() {
	define("ls", 2, "1 a|all A|almost-all d|directory F|classify p h|human-readable l g o n|numeric-uid-gid L|dereference "+
		"r|reverse R|recursive S t v X I|ignore= group-directories-first full-time time-style= color?", ls)
}

type lister struct {
	p       *proc.Proc
	f       flags.Set
	long    bool
	layout  string // of times; empty for the usual two
	ignored glob.Matcher
	printed bool
}

func ls(p *proc.Proc, f flags.Set) error {
	l := lister{p: p, f: f, long: f.Has("l", "g", "o", "n", "full-time"), ignored: anyGlob(f.Values("I"), 0)}
	if f.Has("full-time", "time-style") {
		style := f.Value("time-style", "full-iso")
		if l.layout = map[string]string{"full-iso": fullTime, "long-iso": "%Y-%m-%d %H:%M"}[style]; strings.HasPrefix(style, "+") {
			l.layout = style[1:]
		} else if l.layout == "" {
			return fmt.Errorf("unsupported time style '%s'", style)
		}
	}
	if err := checkColor(f, "always"); err != nil {
		return err
	}
	var files, dirs []node
	err := eachOperand(p, orHere(f), func(name string) error {
		n, err := lookup(p, name, f.Has("L"))
		if err == nil && n.isLink() && !l.long && !f.Has("d", "F") {
			if target, err := lookup(p, name, true); err == nil && target.info.IsDir() {
				n = target
			}
		}
		switch n.info.Name = name; {
		case err != nil:
		case n.info.IsDir() && !f.Has("d"):
			dirs = append(dirs, n)
		default:
			files = append(files, n)
		}
		return err
	})
	l.list(l.sorted(files), dirs)
	l.printed = len(files) > 0
	for _, dir := range l.sorted(dirs) {
		l.folder(dir, len(f.Operands) > 1 || f.Has("R"))
	}
	return err
}

func (l *lister) folder(dir node, headed bool) {
	p, f := l.p, l.f
	nodes, err := children(p, dir)
	if p.Fail(err); err != nil {
		return
	}
	nodes = slices.DeleteFunc(nodes, func(n node) bool { return n.info.Name[0] == '.' && !f.Has("a", "A") || l.ignored(n.info.Name) })
	var below []node
	for i, n := range nodes {
		if n.info.IsDir() && f.Has("R") {
			below = append(below, n)
		}
		if n.isLink() && f.Has("L") {
			if target, err := lookup(p, n.path, true); err == nil {
				nodes[i].info, nodes[i].info.Name = target.info, n.info.Name
			}
		}
	}
	for _, name := range []string{".", ".."} {
		if f.Last("a", "A") == "a" {
			n, _ := lookup(p, proc.Join(dir.path, name), true)
			n.info.Name = name
			nodes = append(nodes, n)
		}
	}
	if headed && l.printed {
		p.Print("\n")
	}
	if l.printed = true; headed {
		p.Print(dir.name, ":\n")
	}
	if l.long {
		var total int64
		for _, n := range nodes {
			total += diskUsage(n.info)
		}
		p.Print("total ", l.size(total, 1024), "\n")
	}
	l.list(l.sorted(nodes), nil)
	for _, n := range l.sorted(below) {
		l.folder(n, true)
	}
}

func (l *lister) size(size, unit int64) string {
	if l.f.Has("h") {
		return humanSize(size)
	}
	return strconv.FormatInt(size/unit, 10)
}

func (l *lister) sorted(nodes []node) []node {
	by, version := l.f.Last("S", "t", "v", "X"), sortKey{kind: "V"}
	slices.SortFunc(nodes, func(x, y node) (order int) {
		switch a, b := &x.info, &y.info; by {
		case "S":
			order = cmp.Compare(b.Size, a.Size)
		case "t":
			order = b.ModTime.Compare(a.ModTime)
		case "v":
			order = bytes.Compare(version.encode(nil, []byte(a.Name)), version.encode(nil, []byte(b.Name)))
		case "X":
			order = strings.Compare(path.Ext(a.Name), path.Ext(b.Name))
		}
		return cmp.Or(order, strings.Compare(x.info.Name, y.info.Name))
	})
	if l.f.Has("r") {
		slices.Reverse(nodes)
	}
	if l.f.Has("group-directories-first") {
		return foldersFirst(l.p, nodes)
	}
	return nodes
}

// leadsToFolder reports whether n is a folder or a link to one.
func leadsToFolder(p *proc.Proc, n node) bool {
	if n.isLink() {
		n, _ = lookup(p, n.path, true)
	}
	return n.info.IsDir()
}

func foldersFirst(p *proc.Proc, nodes []node) []node {
	var folders, others []node
	for _, n := range nodes {
		if leadsToFolder(p, n) {
			folders = append(folders, n)
		} else {
			others = append(others, n)
		}
	}
	return append(folders, others...)
}

func (l *lister) mark(info vfs.Info) string {
	if l.f.Has("F") || l.f.Has("p") && info.IsDir() {
		return typeOf(info).mark
	}
	return ""
}

// list prints nodes, in columns that are also wide enough for others.
func (l *lister) list(nodes, others []node) {
	if !l.long {
		for _, n := range nodes {
			l.p.Print(n.info.Name, l.mark(n.info), "\n")
		}
		return
	}
	var rows [][4]string
	var widths [4]int
	for _, n := range slices.Concat(nodes, others) {
		row := [4]string{fmt.Sprint(n.info.Links), ownerName(n.info.UID), ownerName(n.info.GID), l.size(n.info.Size, 1)}
		if l.f.Has("n") {
			row[1], row[2] = fmt.Sprint(n.info.UID), fmt.Sprint(n.info.GID)
		}
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell))
		}
		rows = append(rows, row)
	}
	for i, n := range nodes {
		l.p.Print(modeText(n.info), " ")
		for column, cell := range rows[i] {
			if (column != 1 || !l.f.Has("g")) && (column != 2 || !l.f.Has("o")) {
				l.p.Printf("%*s ", widths[column], cell)
			}
		}
		l.p.Print(l.time(n.info.ModTime), " ", n.info.Name)
		if n.isLink() {
			l.p.Print(" -> ", linkTarget(l.p, n))
			if n, _ = lookup(l.p, n.path, true); !l.f.Has("F") {
				n.info.Mode = 0
			}
		}
		l.p.Print(l.mark(n.info), "\n")
	}
}

func (l *lister) time(t time.Time) string {
	const halfYear = 31556952 / 2 * time.Second
	layout := "%b %e %H:%M"
	if age := time.Since(t); age > halfYear || age < 0 {
		layout = "%b %e  %Y"
	}
	return format.Time(t.UTC(), cmp.Or(l.layout, layout))
}
