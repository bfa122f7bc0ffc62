package behaviour

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"sync"
	"syscall"
	"testing"

	"github.com/skills-fs/skills-fs/cli/config"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/require"
)

type step struct {
	Op, Path, Data, To, Errno, Contains string
	Want                                *string
}

type answer struct{ Text, Errno, Reason string }

// driver performs a step through one front end. A listing is its sorted names, a
// line each, and a stat is "file" or "folder".
type driver func(step) (out, errno string)

type ledger struct {
	answers map[string]answer
	mu      sync.Mutex
	calls   []string
}

func (l *ledger) Call(_ context.Context, req vfs.Request) ([]byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = append(l.calls, req.Action+" "+string(req.Params))
	a, ok := l.answers[req.Action]
	if !ok {
		return req.Params, nil
	}
	for code := syscall.Errno(1); code < 200; code++ {
		if vfs.CodeName(code) == a.Errno {
			return nil, vfs.Errorf(code, "%s", a.Reason)
		}
	}
	return []byte(a.Text), nil
}

func TestEveryFrontEndBehavesAlike(t *testing.T) {
	var suite struct {
		Config  json.RawMessage
		Answers map[string]answer
		Cases   []struct {
			Name  string
			Steps []step
			Calls []string
		}
	}
	text, err := os.ReadFile("testdata/suite.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &suite))
	require.NotEmpty(t, suite.Cases)

	for name, connect := range frontEnds {
		for _, c := range suite.Cases {
			t.Run(name+"/"+c.Name, func(t *testing.T) {
				app := &ledger{answers: suite.Answers, calls: []string{}}
				do := connect(t, newTree(t, suite.Config, app))
				for _, s := range c.Steps {
					out, errno := do(s)
					require.Equal(t, s.Errno, errno, "%s %s: %s", s.Op, s.Path, out)
					require.Contains(t, out, s.Contains, "%s %s", s.Op, s.Path)
					if s.Want != nil {
						require.Equal(t, *s.Want, out, "%s %s", s.Op, s.Path)
					}
				}
				app.mu.Lock()
				defer app.mu.Unlock()
				require.Equal(t, c.Calls, app.calls)
			})
		}
	}
}

func newTree(t *testing.T, text []byte, app vfs.Provider) *vfs.FileSystem {
	loaded, err := config.Parse(text, "suite.json", "", config.Options{Providers: map[string]vfs.Provider{"app": app}})
	require.NoError(t, err)
	loaded.FS.Logger = slog.New(slog.DiscardHandler)
	fs, err := vfs.NewFileSystem(loaded.FS)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, fs.Close()) })
	require.NoError(t, fs.Reload(loaded.Tree))
	return fs
}
