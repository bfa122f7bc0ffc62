package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/cli/config"
	"github.com/skills-fs/skills-fs/toolkit"
	"github.com/skills-fs/skills-fs/vfs"
)

// target is an object that takes calls.
type target interface {
	object
	lifetime() context.Context
	// operation returns nil for a name that it does not know.
	operation(name string) operation
}

// closer is a target whose end can wait or fail. It gets close or release, never both.
type closer interface {
	close(ctx context.Context, children map[Handle]struct{}) error
}

type operation = func(*call) (any, error)

// methods are the operations of one type of target.
type methods[T any] map[string]func(T, *call) (any, error)

func (m methods[T]) bind(t T, name string) operation {
	method := m[name]
	if method == nil {
		return nil
	}
	return func(c *call) (any, error) { return method(t, c) }
}

// typed decodes a method's arguments.
func typed[T, A any](method func(T, *call, A) (any, error)) func(T, *call) (any, error) {
	return func(t T, c *call) (any, error) {
		args, err := arguments[A](c)
		if err != nil {
			return nil, err
		}
		return method(t, c, args)
	}
}

func arguments[A any](c *call) (args A, err error) {
	if len(c.args) == 0 {
		return args, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(c.args))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&args); err != nil {
		return args, vfs.Errorf(syscall.EINVAL, "bad arguments: %v", err)
	}
	return args, nil
}

func find(h Handle, name string) (perform operation, lifetime context.Context) {
	lifetime = context.Background()
	if h == 0 {
		perform = constructors.bind(struct{}{}, name)
	} else if t, ok := lookup[target](h); !ok {
		perform = failing(errStale)
	} else if name == "close" {
		perform = closeTarget
	} else {
		perform, lifetime = t.operation(name), t.lifetime()
	}
	if perform == nil {
		perform = failing(vfs.Errorf(syscall.EINVAL, "this handle has no operation %q; see gobridge.h", name))
	}
	return perform, lifetime
}

func failing(err error) operation { return func(*call) (any, error) { return nil, err } }

const closeTimeout = 30 * time.Second

func closeTarget(c *call) (any, error) {
	args, err := arguments[struct{ TimeoutMs *int64 }](c)
	if err != nil {
		return nil, err
	}
	var ctx context.Context = c
	if args.TimeoutMs != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(c, time.Duration(*args.TimeoutMs)*time.Millisecond)
		defer cancel()
	}
	return nil, closeHandle(ctx, c.target)
}

func closeHandle(ctx context.Context, h Handle) error {
	t, children, ok := take[target](h)
	if !ok {
		return errStale
	}
	if t, ok := t.(closer); ok {
		return t.close(ctx, children)
	}
	t.release()
	return nil
}

// patiently bounds a wait for requests to finish, unless the host has.
func patiently(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, bounded := ctx.Deadline(); bounded {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, closeTimeout)
}

// ownCodes are those that the library gives and a filesystem does not.
var ownCodes = map[syscall.Errno]string{syscall.EDEADLK: "EDEADLK", syscall.EADDRINUSE: "EADDRINUSE"}

func describe(op string, err error) (syscall.Errno, []byte) {
	fields := map[string]any{}
	e, ok := errors.AsType[*vfs.Error](err)
	if failure, ofTool := errors.AsType[*toolkit.Error](err); ofTool {
		e, fields["toolCode"] = toolFailure(failure), failure.Code
	} else if !ok {
		e = &vfs.Error{Code: vfs.Code(err), Reason: err.Error()}
		if _, bad := errors.AsType[config.Problems](err); bad {
			e.Code = syscall.EINVAL
		} else if errors.Is(err, syscall.EADDRINUSE) {
			e.Code = syscall.EADDRINUSE
		}
	}
	code := e.Code
	if errors.Is(err, errDeadlock) {
		code = syscall.EDEADLK
	}
	name, own := ownCodes[code]
	if !own {
		name = vfs.CodeName(code)
	}
	if e.Op != "" {
		op = e.Op
	}
	fields["code"], fields["op"], fields["path"], fields["message"] = name, op, text(e.Path), e.Message()
	described, _ := json.Marshal(fields) // strings cannot fail
	return code, described
}
