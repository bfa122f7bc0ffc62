package vfs

import (
	"context"
	"sync"
)

// actionGate counts the actions under way, and admits none once it is closed.
type actionGate struct {
	mu      sync.Mutex
	running int           // guarded by mu
	idle    chan struct{} // guarded by mu; made when the gate closes, and closed when no action is left
}

func (g *actionGate) enter() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.idle == nil {
		g.running++
	}
	return g.idle == nil
}

func (g *actionGate) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.running--; g.running == 0 && g.idle != nil {
		close(g.idle)
	}
}

func (g *actionGate) close(ctx context.Context) error {
	g.mu.Lock()
	if g.idle == nil {
		g.idle = make(chan struct{})
		if g.running == 0 {
			close(g.idle)
		}
	}
	idle, busy := g.idle, g.running > 0
	g.mu.Unlock()
	if !busy {
		return nil
	}
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return Errorf(Code(ctx.Err()), "actions were still running, and may or may not take effect")
	}
}
