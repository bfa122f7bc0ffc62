package config

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	providerlocal "github.com/skills-fs/skills-fs/provider-local"
	"github.com/skills-fs/skills-fs/vfs"
)

type commandConfig = providerlocal.CommandConfig

func init() { providerTypes = append(providerTypes, commandProvider) }

var commandProvider = providerType[commandConfig]{
	keys: []key[commandConfig]{
		{
			name: "command", doc: "The program to run for each call, and its arguments.",
			schema: listOf(argument).with("minItems", 1).schema, read: readCommand,
		},
		field("env", "Variables to add to the program's environment.", environment,
			func(c *commandConfig) *map[string]string { return &c.Env }),
		field("timeout", `The deadline of one call. Default "15s".`, duration,
			func(c *commandConfig) *time.Duration { return &c.Timeout }),
	},
	complete: func(c *commandConfig, l *loader) { c.Env = l.withExpanded(c.Env) },
	build:    func(c commandConfig) (vfs.Provider, error) { return providerlocal.NewCommand(c) },
}

// withExpanded adds to env the variables that the provider being read has used.
// The program would inherit them anyway, but the values of env are masked in what
// is quoted of its output, whatever their names.
func (l *loader) withExpanded(env map[string]string) map[string]string {
	if len(l.expanded) == 0 {
		return env
	}
	all := maps.Clone(l.expanded)
	maps.Copy(all, env)
	return all
}

// argument is expanded as a shell would, since no shell will.
var argument = refine(expanded, func(s string, v value) (string, bool) {
	if !strings.HasPrefix(s, "~/") {
		return s, true
	}
	return v.withHome(s)
})

var environment = pairs(argument, `each variable is written like "NAME": "value"`, func(pair map[string]string) error {
	_, err := providerlocal.NewCommand(commandConfig{Argv: []string{"program"}, Env: pair})
	return err
})

func readCommand(c *commandConfig, v value) (ok bool) {
	if !v.is('[', `["program", "argument"], or ["sh", "-c", "a shell command"]`) {
		return false
	}
	if c.Argv, ok = listOf(argument).read(v); !ok {
		return false
	}
	if len(c.Argv) == 0 || c.Argv[0] == "" {
		return v.fail(`"command" names no program`, `write it like ["program", "argument"]`)
	}
	c.Dir = v.source.dir
	return v.dependOn(c.Dir) && findProgram(&c.Argv[0], v)
}

// findProgram lists the program among the host paths. One that is missing is
// only a warning, since it may be installed before it is called. The warning
// does not quote it, as it may be a whole command line with a secret in it.
func findProgram(program *string, v value) (ok bool) {
	if filepath.Base(*program) != *program {
		if *program, ok = v.absolute(*program); !ok || !v.dependOn(*program) {
			return false
		}
		if _, err := exec.LookPath(*program); err != nil {
			v.warn("the program is missing or not executable", "correct its path, or run chmod +x on it")
		}
		return true
	}
	// Each call repeats this search, so no step of it may be refused. The name
	// stays bare, to follow a program that moves.
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue // os/exec runs nothing from there
		}
		candidate := filepath.Join(dir, *program)
		if err := v.allow(candidate); err != nil {
			return v.fail("PATH leads to "+quote(dir)+": "+err.Error(), "give the program's whole path")
		}
		if path, err := exec.LookPath(candidate); err == nil {
			return v.dependOn(path)
		}
	}
	v.warn("the program is not on PATH", `install it, or write "./name" for one beside this file; each argument is a string of its own`)
	return true
}
