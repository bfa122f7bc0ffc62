package bridge

import (
	"context"
	"errors"
	"syscall"

	"github.com/skills-fs/skills-fs/toolkit"
	"github.com/skills-fs/skills-fs/vfs"
)

type tools struct {
	life
	kit *toolkit.Toolkit
}

func (f *filesystem) toolkit(c *call, _ struct{}) (any, error) {
	kit, err := toolkit.New(c, f.tree.Client, toolkit.Options{})
	if err != nil {
		return nil, err
	}
	return c.give(tools{newLife(), kit})
}

func openWorkspace(_ struct{}, c *call, a struct{ Root text }) (any, error) {
	kit, err := toolkit.Open(c, string(a.Root), toolkit.Options{})
	if err != nil {
		return nil, err
	}
	return c.give(tools{newLife(), kit})
}

var toolMethods = methods[tools]{
	"tools": func(tools, *call) (any, error) {
		var all []map[string]any
		for _, tool := range toolkit.Tools() {
			all = append(all, map[string]any{"name": tool.Name, "description": tool.Description, "inputSchema": tool.InputSchema})
		}
		return all, nil
	},
	"call": typed(func(t tools, c *call, a struct{ Name string }) (any, error) {
		reply, err := t.kit.Call(c, a.Name, c.data)
		return map[string]any{"text": reply.Text, "value": reply.Result, "failed": reply.Failed}, err
	}),
}

func (t tools) operation(name string) operation { return toolMethods.bind(t, name) }

func (t tools) close(context.Context, map[Handle]struct{}) error {
	t.life.release()
	return t.kit.Close()
}

func (t tools) release() { inBackground(t) }

// toolErrnos are for the failures that the toolkit finds by itself.
var toolErrnos = map[toolkit.Code]syscall.Errno{
	toolkit.PathOutOfBounds: syscall.EACCES, toolkit.PermissionDenied: syscall.EACCES,
	toolkit.FileNotFound: syscall.ENOENT, toolkit.FileExists: syscall.EEXIST,
	toolkit.NotADirectory: syscall.ENOTDIR, toolkit.InvalidInput: syscall.EINVAL,
}

func toolFailure(failure *toolkit.Error) *vfs.Error {
	e := &vfs.Error{Code: vfs.Code(failure), Reason: failure.Message}
	if cause, ok := errors.AsType[*vfs.Error](failure); ok {
		e.Path = cause.Path
	} else if code, ok := toolErrnos[failure.Code]; ok {
		e.Code = code
	}
	return e
}
