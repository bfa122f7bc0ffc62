package providermcp

import (
	"bytes"
	"cmp"
	"context"
	"log/slog"
	"path"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// Provider keeps one server connected, and answers the calls of its mounts. It
// is safe for concurrent use.
type Provider struct {
	cfg     Config
	secrets *secrets
	state   atomic.Pointer[state]

	life    context.Context // ends at Close
	end     context.CancelFunc
	start   sync.Once
	tried   chan struct{}
	running sync.WaitGroup
}

// state is immutable. It has either a link or the reason why it has none.
type state struct {
	link    *link
	outage  string
	catalog *catalog // the last that the server gave; nil before the first
}

var (
	_ vfs.Provider       = (*Provider)(nil)
	_ vfs.HealthReporter = (*Provider)(nil)
	_ vfs.TimeLimiter    = (*Provider)(nil)
)

// New checks cfg and returns its provider. It starts nothing.
func New(cfg Config) (*Provider, error) {
	if err := cfg.check(); err != nil {
		return nil, err
	}
	cfg.Timeout = cmp.Or(cfg.Timeout, time.Minute)
	p := &Provider{cfg: cfg, secrets: secretsOf(cfg), tried: make(chan struct{})}
	p.life, p.end = context.WithCancel(context.Background())
	p.state.Store(&state{outage: "the MCP server is still starting; try again shortly"})
	return p, nil
}

// Start connects in the background, and stays connected until [Provider.Close].
// It calls changed, never twice at once, whenever [Provider.Mounts] has a new
// answer. The channel is closed when the first attempt has ended; if that
// failed, [Provider.Health] says why. Only the first call starts anything.
func (p *Provider) Start(log *slog.Logger, changed func()) (tried <-chan struct{}) {
	p.start.Do(func() {
		s := supervisor{Provider: p, log: cmp.Or(log, slog.Default()), changed: changed}
		p.running.Go(s.run)
	})
	return p.tried
}

// Close disconnects, and returns when the server's processes have ended. Calls
// that are under way get a few seconds to finish.
func (p *Provider) Close() error {
	p.end()
	p.start.Do(func() { close(p.tried) })
	p.running.Wait()
	p.state.Store(&state{outage: "the MCP server has been stopped", catalog: p.state.Load().catalog})
	return nil
}

// Health is EHOSTDOWN, with the reason, while the server is not connected.
func (p *Provider) Health() error { return p.state.Load().health() }

func (s *state) health() error {
	if s.link == nil {
		return vfs.Errorf(syscall.EHOSTDOWN, "%s", s.outage)
	}
	return nil
}

// Conceal names variables of this process that hold secrets, though their names
// do not say so. The server inherits them, and where it prints one after its name,
// the value is masked. Each call replaces the last.
func (p *Provider) Conceal(variables map[string]string) {
	more := &secrets{}
	for name, value := range variables {
		more.afterName(name, value)
	}
	p.secrets.concealed.Store(more)
}

// Timeout is the deadline for mounts that set none.
func (p *Provider) Timeout() time.Duration { return p.cfg.Timeout }

// actionAwait lists the folder of a server that has never been up.
const actionAwait = "await"

// Mounts returns the server's files, in the folder at and with id as their
// provider, and a sentence on each thing that was left out. Until the server has
// been up once, that folder fails to list, and so does not pass for empty.
func (p *Provider) Mounts(id, at string) (mounts []vfs.MountEntry, skipped []string) {
	c := p.state.Load().catalog
	if c == nil {
		return []vfs.MountEntry{{
			Path: at, Kind: vfs.KindDynamicDir, Provider: id, Read: actionAwait,
			Description: "An MCP server that is not up yet. sys/status says why.",
		}}, nil
	}
	for _, m := range c.mounts {
		if at == "/" && ownedByRoot[m.Path] {
			m.Path = escapeFirst(m.Path)
		}
		if m.Path = path.Join(at, m.Path); m.Kind == vfs.KindAPI {
			m.Provider = id
		}
		mounts = append(mounts, m)
	}
	return mounts, c.skipped
}

// Call answers a read or a write of one of the mounts. An action is "tool:NAME",
// "prompt:NAME", or "resource:" and a path below resources/. A tool that may not
// run on a read is refused there, whatever mount asks for it.
func (p *Provider) Call(ctx context.Context, req vfs.Request) ([]byte, error) {
	s := p.state.Load()
	if err := s.health(); err != nil {
		return nil, err
	}
	if req.Action == actionAwait {
		return nil, vfs.Errorf(syscall.EBUSY, "the MCP server has just come up; list this folder again")
	}
	a, offered := s.catalog.actions[req.Action]
	switch {
	case !offered:
		return nil, vfs.Errorf(syscall.ENOENT, "the MCP server does not offer %s now; list its folder again", req.Action)
	case req.Intent != vfs.IntentWrite && !a.onRead:
		return nil, vfs.Errorf(syscall.EACCES, "%s does not run on a read; write its arguments as JSON", req.Action)
	case req.Intent == vfs.IntentWrite && bytes.Contains(req.Params, []byte(resultMask)):
		return nil, vfs.Errorf(syscall.EINVAL, "the payload holds %s, which stands for a credential and would overwrite it; "+
			"nothing was sent, so change only the text around it", resultMask)
	}
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, p.cfg.Timeout)
		defer cancel()
	}
	if len(req.Params) == 0 {
		req.Params = []byte("{}")
	}
	return a.run(ctx, s.link, req)
}
