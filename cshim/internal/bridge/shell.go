package bridge

import (
	"bytes"
	"errors"
	"time"

	"github.com/skills-fs/skills-fs/shell"
)

type session struct {
	life
	shell *shell.Shell
}

type surroundings struct {
	Dir text
	Env map[string]text
}

func (s surroundings) env() map[string]string {
	env := make(map[string]string, len(s.Env))
	for name, value := range s.Env {
		env[name] = string(value)
	}
	return env
}

func (f *filesystem) shell(c *call, a surroundings) (any, error) {
	sh, err := shell.New(c, f.tree.Client, shell.Options{Dir: string(a.Dir), Env: a.env()})
	if err != nil {
		return nil, err
	}
	return c.give(session{newLife(), sh})
}

var sessionMethods = methods[session]{
	"exec": typed(session.exec),
	"dir":  func(s session, _ *call) (any, error) { return text(s.shell.Dir()), nil },
}

func (s session) operation(name string) operation { return sessionMethods.bind(s, name) }

func (s session) exec(c *call, a struct {
	surroundings
	Script      text
	Args, Parts []text
	Values      [][]text
	TimeoutMs   int64
}) (any, error) {
	command := shell.Command{Script: string(a.Script), Args: plain(a.Args)}
	if a.Parts != nil {
		values := make([][]string, len(a.Values))
		for i, words := range a.Values {
			values[i] = plain(words)
		}
		command = shell.Template(plain(a.Parts), values...)
	}
	command.Dir, command.Env, command.Stdin = string(a.Dir), a.env(), bytes.NewReader(c.data)
	command.Timeout, command.NoThrow = time.Duration(a.TimeoutMs)*time.Millisecond, true
	result, err := s.shell.Exec(c, command)
	outcome := map[string]any{"exitCode": result.ExitCode, "stdoutSize": len(result.Stdout)}
	if stopped, ok := errors.AsType[*shell.ShellError](err); ok && stopped.Err != nil {
		outcome["stopped"] = stopped.Err.Error()
	} else if err != nil && !ok {
		return nil, err
	}
	return mixed{outcome, append(result.Stdout, result.Stderr...)}, nil
}
