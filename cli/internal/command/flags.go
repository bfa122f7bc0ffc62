package command

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
)

func parseFlags(flags *pflag.FlagSet, args []string, flagsFirst bool) error {
	err := flags.Parse(withTwoDashes(flags, args, flagsFirst))
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		err = fmt.Errorf("%w%s", err, suggest(unknown.GetSpecifiedName(), names, "--"))
	}
	if err != nil {
		return usageError{err}
	}
	return nil
}

// withTwoDashes turns -name into --name, which pflag would take for a run of
// one-letter flags. It leaves values alone, and all that follows the flags.
func withTwoDashes(flags *pflag.FlagSet, args []string, flagsFirst bool) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		word, isFlag := strings.CutPrefix(args[i], "-")
		if !isFlag || word == "" {
			if flagsFirst {
				break
			}
			continue
		}
		word, long := strings.CutPrefix(word, "-")
		name, _, hasValue := strings.Cut(word, "=")
		flag := flags.Lookup(name)
		if !long && len(name) == 1 {
			flag = flags.ShorthandLookup(name)
		} else {
			args[i] = "--" + word
		}
		if flag != nil && flag.NoOptDefVal == "" && !hasValue {
			i++
		}
	}
	return args
}

// otherWords are what people call a command or a flag when they guess.
var otherWords = map[string]string{
	"mount": "fuse", "unmount": "stop", "umount": "stop", "shell": "sh", "bash": "sh", "check": "validate",
	"install": "skill install", "skills": "skill install", "status": "health", "ws": "websocket", "dav": "webdav",
	"start": "serve", "port": "addr", "listen": "addr",
}

// suggest asks whether the nearest of names was meant, if any is near.
func suggest(typed string, names []string, prefix string) string {
	typed = strings.ToLower(typed)
	best, least := "", max(2, len(typed)/3)+1
	for _, name := range names {
		distance := levenshtein.ComputeDistance(typed, name)
		if otherWords[typed] == name {
			distance = 0
		} else if strings.HasPrefix(name, typed) {
			distance = min(distance, 1)
		}
		if distance < least && distance < len(name) {
			best, least = name, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean '%s%s'?", prefix, best)
}

// errEmpty keeps an unset shell variable from passing for a flag that was left
// out, which would serve the demo, or lift a profile, or listen everywhere.
var errEmpty = errors.New("it is empty")

// text is a flag's value that is not empty.
type text struct {
	to   *string
	kind string
}

func (t text) String() string { return *t.to }
func (t text) Type() string   { return t.kind }

func (t text) Set(value string) (err error) {
	if value == "" {
		return errEmpty
	}
	// A daemon leaves its working folder.
	if t.kind == kindFile || t.kind == kindDir {
		value, err = filepath.Abs(value)
	}
	*t.to = value
	return err
}

// The kinds of text that are paths of the host.
const (
	kindFile = "FILE"
	kindDir  = "DIR"
)

func textFlag(flags *pflag.FlagSet, to *string, name, kind, usage string) {
	flags.Var(text{to, kind}, name, usage)
}

// size is a flag's value in bytes, which may have a unit.
type size int64

func (s *size) String() string { return fmt.Sprint(int64(*s)) }
func (s *size) Type() string   { return "SIZE" }

func (s *size) Set(value string) error {
	bytes, err := humanize.ParseBytes(value)
	if *s = size(bytes); err != nil || *s <= 0 {
		return errors.New("write it like 1048576 or 1MiB")
	}
	return nil
}
