package toolkit

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// guard refuses plainly destructive commands. It catches accidents; what holds a
// program is Landlock.
type guard struct {
	workspace, temp string
	depth           int // of scripts within scripts
}

// unknown stands for text that only running the script would give.
const unknown = "\x01"

var (
	shells  = []string{"sh", "bash", "dash", "zsh", "ksh"}
	ruinous = []string{"mkfs", "mkswap", "wipefs", "shutdown", "reboot", "halt", "poweroff"}
)

// wrappers run another command. Each has the letters of its flags that take a value.
var wrappers = map[string]string{
	"sudo": "CDRTUghprtu", "doas": "Cu", "env": "Cu", "command": "", "builtin": "", "exec": "a", "nice": "n", "ionice": "cn",
	"nohup": "", "setsid": "", "stdbuf": "eio", "time": "fo", "timeout": "ks", "xargs": "EILPadns", "busybox": "",
}

func commandName(word string) string {
	if name := path.Base(word); !strings.HasPrefix(name, "mkfs.") {
		return name
	}
	return "mkfs"
}

// command judges one command that would run in dir.
func (g guard) command(args []string, dir string) error {
	if len(args) == 0 {
		return nil
	}
	name, rest := commandName(args[0]), args[1:]
	flags, operands := splitFlags(rest)
	valueFlags, isWrapper := wrappers[name]
	switch {
	case name == "command" && slices.Contains(flags, "-v"):
	case isWrapper:
		return g.wrapped(rest, valueFlags, dir)
	case slices.Contains(shells, name) && hasFlag(flags, "c", ""):
		for _, operand := range operands {
			if err := g.script(operand, dir, nil); err != nil {
				return err
			}
		}
	case name == "eval":
		return g.script(strings.Join(rest, " "), dir, nil)
	case slices.Contains(ruinous, name):
		return refusal(name, "it acts on the whole machine")
	case name == "rm" && hasFlag(flags, "rR", "--recursive"):
		return g.targets(name, operands, dir, true)
	// Landlock does not cover these, so they are judged even when not recursive.
	case name == "chmod" || name == "chown" || name == "chgrp":
		if len(operands) > 1 && len(flags) == 0 {
			operands = operands[1:]
		}
		return g.targets(name, operands, dir, false)
	case name == "find" && slices.Contains(rest, "-delete"):
		roots := slices.DeleteFunc(slices.Clone(rest), func(word string) bool { return word == "-H" || word == "-L" || word == "-P" })
		return g.targets(name, roots[:slices.IndexFunc(roots, isFlag)], dir, false)
	case name == "dd":
		for _, operand := range operands {
			if to, ok := strings.CutPrefix(operand, "of="); ok && !slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr"}, to) {
				return g.targets(name, []string{to}, dir, false)
			}
		}
	}
	return nil
}

// notACommand matches a flag, a duration, an assignment, or what may be any of them.
var notACommand = regexp.MustCompile(`^-|^[0-9.]*[smhd]?$|=|` + unknown)

// wrapped judges the command among a wrapper's words, and not that command's
// arguments: "xargs grep reboot" is harmless.
func (g guard) wrapped(words []string, valueFlags, dir string) error {
	previous := ""
	for i, word := range words {
		long := strings.HasPrefix(previous, "--")
		isValue := isFlag(previous) && !long && strings.IndexAny(previous, valueFlags) == len(previous)-1
		// The value of a long flag cannot be told from the command, so both are judged.
		maybeValue := long && previous != "--" && !strings.Contains(previous, "=")
		if previous = word; isValue || notACommand.MatchString(word) {
			continue
		}
		if _, again := wrappers[commandName(word)]; again || !maybeValue {
			return g.command(words[i:], dir)
		}
		if err := g.command(words[i:], dir); err != nil {
			return err
		}
	}
	return nil
}

// targets refuses paths outside the workspace, and for a removal the workspace too.
func (g guard) targets(name string, targets []string, dir string, removal bool) error {
	for _, target := range targets {
		at := from(dir, target)
		if target == "" || strings.Contains(at, unknown) {
			continue
		}
		// Removing a link leaves what it leads to, unless a slash follows it.
		if removal && !strings.HasSuffix(target, "/") {
			at = path.Join(resolved(path.Dir(at)), path.Base(at))
		} else {
			at = resolved(at)
		}
		switch {
		case removal && within(at, g.workspace):
			return refusal(name, target+" holds the whole workspace")
		case !within(g.workspace, at) && !within(g.temp, at):
			return refusal(name, target+" is outside the workspace")
		}
	}
	return nil
}

func from(dir, name string) string {
	switch {
	case strings.Contains(name, unknown), dir == unknown && !path.IsAbs(name):
		return unknown
	case path.IsAbs(name):
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// resolved follows the links in as much of a clean path as exists.
func resolved(at string) string {
	if target, err := filepath.EvalSymlinks(hostPath(at)); err == nil {
		return slashed(target)
	} else if at == "/" {
		return at
	}
	return path.Join(resolved(path.Dir(at)), path.Base(at))
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

func splitFlags(words []string) (flags, operands []string) {
	for i, word := range words {
		switch {
		case word == "--":
			return flags, append(operands, words[i+1:]...)
		case isFlag(word):
			flags = append(flags, word)
		default:
			operands = append(operands, word)
		}
	}
	return flags, operands
}

// hasFlag allows for clusters of letters, and for a long name cut short.
func hasFlag(flags []string, letters, long string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		if strings.HasPrefix(flag, "--") {
			return strings.HasPrefix(long, flag)
		}
		return strings.ContainsAny(flag, letters)
	})
}

func refusal(name, why string) error {
	return errorf(PermissionDenied, "refusing to run %s: %s", name, why)
}
