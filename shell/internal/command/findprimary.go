package command

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/glob"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/shell/internal/regex"
	"github.com/skills-fs/skills-fs/vfs"
)

const (
	findPlain     = "-true -false -empty -readable -writable -executable -depth -prune -quit -print -print0 -delete -exec"
	findWithValue = "-name -iname -path -ipath -wholename -regex -iregex -regextype -type -size -perm -mtime -mmin -newer -newermt -mindepth -maxdepth -printf"
)

// plain returns a primary that takes no value, or nil.
func (f *finder) plain(word string) test {
	p := f.p
	switch word {
	case "-true", "-false":
		return func(node) bool { return word == "-true" }
	case "-empty":
		return func(n node) bool {
			if !n.info.IsDir() {
				return n.info.Mode.IsRegular() && n.info.Size == 0
			}
			below, err := children(p, n)
			p.Fail(err)
			return err == nil && len(below) == 0
		}
	case "-readable", "-writable", "-executable":
		want := map[byte]vfs.Access{'r': vfs.AccessRead, 'w': vfs.AccessWrite, 'e': vfs.AccessExecute}[word[1]]
		return func(n node) bool { return p.FS.Access(p.Ctx, n.path, want) == nil }
	case "-depth":
		f.childrenFirst = true
		return always
	case "-prune":
		return func(node) bool { f.pruned = true; return true }
	case "-quit":
		return func(node) bool { f.quit = true; return true }
	case "-print", "-print0":
		f.acts = true
		end := map[string]string{"-print": "\n", "-print0": "\x00"}[word]
		return func(n node) bool { p.Print(n.name, end); return true }
	case "-delete":
		if slices.Contains(p.Args, "-prune") && !slices.Contains(p.Args, "-depth") {
			return f.fail("-delete turns on -depth, under which -prune does nothing")
		}
		f.acts, f.childrenFirst = true, true
		return func(n node) bool {
			var err error
			if n.name != "." {
				err = p.FS.Remove(p.Ctx, n.path, vfs.RemoveOptions{})
			}
			p.Fail(err)
			return err == nil
		}
	case "-exec":
		f.acts = true
		return f.exec()
	}
	return nil
}

func (f *finder) exec() test {
	p, end := f.p, 1
	for end < len(f.args) && f.args[end] != ";" && (f.args[end] != "+" || f.args[end-1] != "{}") {
		end++
	}
	if end >= len(f.args) {
		return f.fail("missing argument to `-exec'")
	}
	command, batched := f.args[:end], f.args[end] == "+"
	f.args = f.args[end+1:]
	run := func(args []string) bool {
		p.Flush()
		return p.Shell.Spawn(p.Ctx, proc.Child{Args: args}) == 0
	}
	if !batched {
		return func(n node) bool { return run(substituted(p, command, "{}", n.name)) }
	}
	var names []string
	size := 0
	flush := func() {
		if len(names) > 0 && !run(slices.Concat(command[:end-1], names)) {
			p.Status = 1
		}
		names, size = nil, 0
	}
	f.batches = append(f.batches, flush)
	return func(n node) bool {
		if names, size = append(names, n.name), size+len(n.name)+1; size > maxCommandLine {
			flush()
		}
		return true
	}
}

func (f *finder) withValue(word, value string) (test, error) {
	var mode glob.Mode
	if word[1] == 'i' {
		mode = glob.Fold
	}
	switch word {
	case "-name", "-iname":
		match := glob.Compile(value, mode)
		return func(n node) bool { return match(n.info.Name) }, nil
	case "-path", "-ipath", "-wholename":
		match := glob.Compile(value, mode)
		return func(n node) bool { return match(n.name) }, nil
	case "-regex", "-iregex":
		return f.regex(value, mode != 0)
	case "-regextype":
		if f.syntax = regex.Extended; value != "posix-extended" && value != "posix-egrep" && value != "egrep" {
			return nil, errors.New("only posix-extended is supported")
		}
		return always, nil
	case "-type":
		types := strings.Split(value, ",")
		if slices.ContainsFunc(types, func(t string) bool { return len(t) != 1 || !strings.Contains("fdlpscb", t) }) {
			return nil, errors.New("unknown type")
		}
		return func(n node) bool { return strings.IndexByte(value, typeOf(n.info).find) >= 0 }, nil
	case "-perm":
		want, err := changeMode(strings.TrimLeft(value, "-/"), 0)
		return func(n node) bool {
			has := n.info.Mode.Perm()
			return has == want || value[0] == '-' && has&want == want || value[0] == '/' && has&want != 0
		}, err
	case "-newer", "-newermt":
		flag := map[string]string{"-newer": "r", "-newermt": "d"}[word]
		when, err := chosenTime(f.p, flags.Set{Flags: []flags.Flag{{Name: flag, Value: value}}})
		return func(n node) bool { return n.info.ModTime.After(when) }, err
	case "-mindepth", "-maxdepth":
		n, err := strconv.ParseUint(value, 10, 31)
		*map[string]*int{"-mindepth": &f.minDepth, "-maxdepth": &f.maxDepth}[word] = int(n)
		return always, err
	case "-printf":
		return f.printf(value), nil
	}
	return measure(word, value)
}

// regex reads Emacs's syntax by default: the basic one, with + and ? as operators.
func (f *finder) regex(pattern string, fold bool) (test, error) {
	if f.syntax == regex.Basic {
		pattern = strings.NewReplacer(`\\`, `\\`, `\+`, `+`, `\?`, `?`, `+`, `\+`, `?`, `\?`).Replace(pattern)
	}
	re, err := regex.Compile([]string{pattern}, regex.Options{Syntax: f.syntax, Fold: fold, Line: true})
	return func(n node) bool {
		matched := re.Match([]byte(n.name))
		f.p.Fail(re.Err())
		f.quit = re.Err() != nil
		return matched
	}, err
}

var quantity = regexp.MustCompile(`^([-+]?)([0-9]{1,18})([bckMG]?)$`)

// measure is -size, -mtime and -mmin.
func measure(word, value string) (test, error) {
	m := quantity.FindStringSubmatch(value)
	if m == nil || m[3] != "" && word != "-size" {
		return nil, errors.New("not a number")
	}
	want, _ := strconv.ParseInt(m[2], 10, 64)
	unit := map[string]int64{"": 512, "b": 512, "c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}[m[3]]
	order, now := strings.Index("- +", cmp.Or(m[1], " "))-1, time.Now()
	return func(n node) bool {
		has, age := (n.info.Size+unit-1)/unit, now.Sub(n.info.ModTime)
		switch {
		case word == "-mtime":
			has = int64(math.Floor(age.Hours() / 24))
		case word == "-mmin" && order < 0:
			has = int64(math.Floor(age.Minutes()))
		case word == "-mmin":
			has = int64(math.Ceil(age.Minutes()))
		}
		return cmp.Compare(has, want) == order
	}, nil
}

func (f *finder) printf(value string) test {
	f.acts = true
	layout, _ := format.Unescape(nil, value, format.Format)
	return func(n node) bool {
		err := printDirectives(f.p, string(layout), func(s string) (string, int) { return f.value(n, s) })
		f.p.Fail(err)
		f.quit = err != nil
		return true
	}
}

func (f *finder) value(n node, directive string) (text string, size int) {
	if i := strings.IndexByte("smMugUGni", directive[0]); i >= 0 {
		return statValue(f.p, n, "saAUGughi"[i])
	}
	if directive[0] == 'T' && len(directive) > 1 {
		layout := map[byte]string{'@': "%s.%N0", '+': "%F+%T.%N0", 'S': "%S.%N0", 'T': "%T.%N0"}[directive[1]]
		return format.Time(n.info.ModTime.UTC(), cmp.Or(layout, "%"+directive[1:2])), 2
	}
	text, ok := map[byte]string{
		'p': n.name, 'f': n.info.Name, 'h': dirOf(n.name), 'P': strings.TrimPrefix(n.name[len(f.root):], "/"), 'H': f.root,
		'd': strconv.Itoa(n.depth), 'y': string(typeOf(n.info).find), 'l': linkTarget(f.p, n),
	}[directive[0]]
	if !ok {
		return "", 0
	}
	return text, 1
}
