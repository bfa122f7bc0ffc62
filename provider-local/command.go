package providerlocal

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// CommandConfig describes a program. Only Argv is required.
//
// Neither Dir nor the program may lie on a FUSE mount that this process serves:
// starting a program holds up the Go runtime until both have been opened.
type CommandConfig struct {
	// Argv is the program and its arguments; no shell reads them. A bare name is
	// looked up in this process's PATH, and a relative path starts at Dir.
	Argv []string
	// Env is added to this process's environment. Its values are kept out of
	// errors, and so are those of inherited variables that are named like
	// secrets, such as API_TOKEN, which may have been expanded into Argv.
	Env map[string]string
	// Dir is the working directory, by default this process's.
	Dir string
	// Timeout bounds a call whose context has no deadline. It does not apply to
	// feeds. The default is 15 s.
	Timeout time.Duration
}

// Command runs a program for each call, with the request on its standard input
// as one line of JSON. It is safe for concurrent use.
type Command struct {
	argv    []string
	env     []string
	secrets []string
	dir     string
	timeout time.Duration
}

var (
	_ vfs.Provider    = (*Command)(nil)
	_ vfs.Feeder      = (*Command)(nil)
	_ vfs.TimeLimiter = (*Command)(nil)
)

// NewCommand checks cfg and returns its provider. The program need not exist
// yet: until it does, calls are EHOSTDOWN.
func NewCommand(cfg CommandConfig) (*Command, error) {
	switch {
	case len(cfg.Argv) == 0 || cfg.Argv[0] == "":
		return nil, errors.New("command must name a program")
	case strings.ContainsRune(strings.Join(cfg.Argv, "")+cfg.Dir, 0):
		return nil, errors.New("command or its directory holds a NUL byte")
	case cfg.Timeout < 0:
		return nil, errors.New("timeout must not be negative")
	}
	c := &Command{argv: slices.Clone(cfg.Argv), dir: cfg.Dir, timeout: cmp.Or(cfg.Timeout, 15*time.Second)}
	for _, name := range slices.Sorted(maps.Keys(cfg.Env)) {
		value := cfg.Env[name]
		if name == "" || strings.ContainsAny(name, "=\x00") {
			// The name is not quoted: it may be a whole NAME=secret.
			return nil, errors.New("an env name is empty, or holds = or a NUL byte")
		}
		if strings.ContainsRune(value, 0) {
			return nil, fmt.Errorf("env %s holds a NUL byte", name)
		}
		c.env = append(c.env, name+"="+value)
		c.secrets = append(c.secrets, spellings(value)...)
	}
	c.secrets = append(c.secrets, inheritedSecrets()...)
	return c, nil
}

// Timeout is the deadline for mounts that set none.
func (c *Command) Timeout() time.Duration { return c.timeout }

// Call runs the program and returns its standard output. An exit status other
// than 0 is EIO, with the end of its standard error as the reason. When ctx
// ends or the output passes its limit, the whole process group is killed.
func (c *Command) Call(ctx context.Context, req vfs.Request) ([]byte, error) {
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeout)
		defer cancel()
	}
	limit := limitOf(req)
	var result []byte
	err := c.run(ctx, req, func(stdout io.Reader) (err error) {
		if result, err = io.ReadAll(io.LimitReader(stdout, limit+1)); int64(len(result)) > limit {
			return tooLarge("the program's output", limit)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// Feed runs the program and emits each line of its standard output. A last line
// without a newline counts only if the program succeeds. No timeout applies.
func (c *Command) Feed(ctx context.Context, req vfs.Request, emit func(record []byte) error) error {
	limit := limitOf(req)
	var line []byte
	err := c.run(ctx, req, func(stdout io.Reader) error {
		lines := bufio.NewReaderSize(stdout, 32<<10)
		for {
			piece, err := lines.ReadSlice('\n')
			switch line = append(line, piece...); {
			case err == nil:
				if err := emitLine(line, limit, emit); err != nil {
					return err
				}
				line = line[:0]
			case errors.Is(err, io.EOF):
				return nil
			case !errors.Is(err, bufio.ErrBufferFull):
				return err
			case int64(len(line)-len("\r")) > limit:
				return tooLarge("a record of the feed", limit)
			}
		}
	})
	if err != nil || len(line) == 0 {
		return err
	}
	return emitLine(line, limit, emit)
}

func limitOf(req vfs.Request) int64 {
	if req.MaxResponse <= 0 || req.MaxResponse == math.MaxInt64 {
		return math.MaxInt64 - 1
	}
	return req.MaxResponse
}
