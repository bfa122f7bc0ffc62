package command

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/glob"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("diff", 2, "u U= unified? q|brief s|report-identical-files r|recursive N|new-file i|ignore-case w|ignore-all-space "+
		"b|ignore-space-change Z|ignore-trailing-space strip-trailing-cr a|text x|exclude= label= color?", diff)
	define("cmp", 2, "s|quiet|silent", compareFiles)
}

type differ struct {
	p        *proc.Proc
	f        flags.Set
	context  int // -1 for the normal format
	excluded glob.Matcher
}

func diff(p *proc.Proc, f flags.Set) (err error) {
	d := differ{p: p, f: f, context: -1, excluded: anyGlob(f.Values("x"), 0)}
	if flag := f.Last("U", "unified"); f.Value(flag, "") != "" {
		d.context, err = f.Count(flag, 0)
	} else if f.Has("u", "unified") {
		d.context = 3
	}
	if err := cmp.Or(err, f.Need(2, 2), checkColor(f, "auto")); err != nil {
		return err
	}
	return d.pair([2]string(f.Operands), false)
}

func (d differ) differ() { d.p.Status = max(d.p.Status, 1) }

// pair compares two operands or, if nested, two entries of folders.
func (d differ) pair(names [2]string, nested bool) error {
	var sides [2]node
	var absent [2]bool
	for i, name := range names {
		var err error
		if sides[i].name = name; name != "-" && !proc.IsDevice(name) {
			sides[i], err = lookup(d.p, name, true)
		}
		switch absent[i] = proc.Missing(err) && d.f.Has("N"); {
		case err != nil && (!absent[i] || absent[0] && absent[1]):
			return err
		case sides[i].flows() && (nested || d.f.Has("r")):
			return errFlows(sides[i].path)
		}
	}
	a, b := sides[0], sides[1]
	switch dirA, dirB := a.info.IsDir() || absent[0] && b.info.IsDir(), b.info.IsDir() || absent[1] && a.info.IsDir(); {
	case dirA && dirB && nested && !d.f.Has("r"):
		d.p.Printf("Common subdirectories: %s and %s\n", a.name, b.name)
	case dirA && dirB:
		return d.folders(sides, absent)
	case !dirA && !dirB:
		return d.files(sides, absent, nested)
	case nested:
		d.p.Printf("File %s is a %s while file %s is a %s\n", a.name, typeOf(a.info).long, b.name, typeOf(b.info).long)
		d.differ()
	case dirA:
		return d.pair([2]string{proc.Join(a.name, baseOf(b.name)), b.name}, false)
	default:
		return d.pair([2]string{a.name, proc.Join(b.name, baseOf(a.name))}, false)
	}
	return nil
}

func (d differ) folders(sides [2]node, absent [2]bool) error {
	where := map[string]int{} // 1, 2 or both
	for i, side := range sides {
		nodes, err := children(d.p, side)
		if err != nil && !absent[i] {
			return err
		}
		for _, n := range nodes {
			where[n.info.Name] |= 1 << i
		}
	}
	for _, name := range slices.Sorted(maps.Keys(where)) {
		switch {
		case d.excluded(name):
		case where[name] == 3 || d.f.Has("N"):
			d.p.Fail(d.pair([2]string{proc.Join(sides[0].name, name), proc.Join(sides[1].name, name)}, true))
		default:
			d.p.Printf("Only in %s: %s\n", sides[where[name]-1].name, name)
			d.differ()
		}
	}
	return nil
}

func (d differ) files(sides [2]node, absent [2]bool, nested bool) error {
	p := d.p
	defer p.Release(p.Held())
	var data [2][]byte
	var lines [2][]string
	var err error
	for i, side := range sides {
		if !absent[i] && err == nil {
			data[i], err = p.ReadFile(side.name)
		}
		if err = cmp.Or(err, p.Hold(lineWeight*bytes.Count(data[i], []byte{'\n'}))); err != nil {
			return err
		}
		lines[i] = slices.Collect(strings.Lines(string(data[i])))
	}
	same := bytes.Equal(data[0], data[1])
	isBinary := !d.f.Has("a") && (bytes.IndexByte(data[0], 0) >= 0 || bytes.IndexByte(data[1], 0) >= 0)
	var changes []change
	if !same && !isBinary {
		if changes, err = compareLines(p.Ctx, lines, d.key); err != nil {
			return err
		}
		same = len(changes) == 0
	}
	a, b := sides[0].name, sides[1].name
	switch {
	case same && d.f.Has("s"):
		p.Printf("Files %s and %s are identical\n", a, b)
	case same:
	case d.f.Has("q"):
		p.Printf("Files %s and %s differ\n", a, b)
	case isBinary:
		p.Printf("Binary files %s and %s differ\n", a, b)
	default:
		if nested {
			options := slices.DeleteFunc(slices.Clone(p.Args), func(arg string) bool { return slices.Contains(d.f.Operands, arg) })
			for i, option := range options {
				options[i] = format.Word(option)
			}
			p.Print("diff ", strings.Join(append(options, a, b), " "), "\n")
		}
		d.print(sides, absent, lines, changes)
	}
	if !same {
		d.differ()
	}
	return nil
}

// key is what counts of a line.
func (d differ) key(line string) string {
	if d.f.Has("strip-trailing-cr") {
		line = strings.Replace(line, "\r\n", "\n", 1)
	}
	switch {
	case d.f.Has("w"):
		line = strings.Join(strings.Fields(line), "")
	case d.f.Has("b"):
		line = strings.Join(strings.Fields("."+line), " ")
	case d.f.Has("Z"):
		line = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	if d.f.Has("i") {
		return strings.ToLower(line)
	}
	return line
}

func (d differ) lines(prefix string, lines []string) {
	for _, line := range lines {
		if d.p.Print(prefix, line); !strings.HasSuffix(line, "\n") {
			d.p.Print("\n\\ No newline at end of file\n")
		}
	}
}

func (d differ) print(sides [2]node, absent [2]bool, lines [2][]string, changes []change) {
	if d.context < 0 {
		for _, c := range changes {
			d.normal(lines, c)
		}
		return
	}
	for i, side := range sides {
		when := side.info.ModTime
		if absent[i] {
			when = time.Unix(0, 0)
		} else if when.IsZero() {
			when = time.Now()
		}
		label := side.name + "\t" + format.Time(when.UTC(), fullTime)
		if labels := d.f.Values("label"); i < len(labels) {
			label = labels[i]
		}
		d.p.Print([]string{"--- ", "+++ "}[i], label, "\n")
	}
	around := min(d.context, len(lines[0]))
	for len(changes) > 0 {
		n := 1
		for n < len(changes) && changes[n][0].from-changes[n-1][0].to <= 2*around {
			n++
		}
		d.hunk(lines, changes[:n], around)
		changes = changes[n:]
	}
}

func (d differ) normal(lines [2][]string, c change) {
	letter := "c"
	var ranges [2]string
	for i, s := range c {
		if ranges[i] = strconv.Itoa(s.to); s.to-s.from > 1 {
			ranges[i] = strconv.Itoa(s.from+1) + "," + ranges[i]
		} else if s.to == s.from {
			letter = "ad"[i : i+1]
		}
	}
	d.p.Print(ranges[0], letter, ranges[1], "\n")
	if d.lines("< ", lines[0][c[0].from:c[0].to]); letter == "c" {
		d.p.Print("---\n")
	}
	d.lines("> ", lines[1][c[1].from:c[1].to])
}

func (d differ) hunk(lines [2][]string, changes []change, around int) {
	first, last := changes[0], changes[len(changes)-1]
	before, after := min(around, first[0].from), min(around, len(lines[0])-last[0].to)
	d.p.Print("@@")
	for i, sign := range "-+" {
		from := first[i].from - before
		n := last[i].to + after - from
		if d.p.Printf(" %c%d", sign, from+min(n, 1)); n != 1 {
			d.p.Printf(",%d", n)
		}
	}
	d.p.Print(" @@\n")
	at := first[0].from - before
	for _, c := range changes {
		d.lines(" ", lines[0][at:c[0].from])
		d.lines("-", lines[0][c[0].from:c[0].to])
		d.lines("+", lines[1][c[1].from:c[1].to])
		at = c[0].to
	}
	d.lines(" ", lines[0][at:at+after])
}

func compareFiles(p *proc.Proc, f flags.Set) error {
	if err := f.Need(1, 2); err != nil {
		return err
	}
	names := append(f.Operands, "-")
	a, errA := p.ReadFile(names[0])
	b, errB := p.ReadFile(names[1])
	if err := cmp.Or(errA, errB); err != nil || bytes.Equal(a, b) {
		return err
	}
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	switch p.Status = 1; {
	case f.Has("s"):
	case same == len(a):
		p.Warn("EOF on %s after byte %d", names[0], same)
	case same == len(b):
		p.Warn("EOF on %s after byte %d", names[1], same)
	default:
		p.Printf("%s %s differ: byte %d, line %d\n", names[0], names[1], same+1, bytes.Count(a[:same], []byte{'\n'})+1)
	}
	return nil
}
