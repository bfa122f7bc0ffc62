//go:build linux

package e2e

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
)

type lockEvent int

const (
	acquired lockEvent = iota
	refused
	acted // the provider got an action that was sent under the lock
	released
)

// lockStep is an event of a tenure, which is one attempt to hold the lock.
type lockStep struct {
	event  lockEvent
	tenure int
}

// mutexModel's state is the tenure that holds the lock, or zero.
var mutexModel = porcupine.Model{
	Init: func() any { return 0 },
	Step: func(state, input, _ any) (bool, any) {
		switch step := input.(lockStep); step.event {
		case acquired:
			return state == 0, step.tenure
		case refused:
			return state != 0, state
		case acted:
			return state == step.tenure, state
		default:
			return state == step.tenure, 0
		}
	},
}

// lockHistory is what clients and the provider saw of one exclusive lock.
type lockHistory struct {
	began   time.Time
	tenures atomic.Int32

	mu                        sync.Mutex
	operations                []porcupine.Operation
	firstTrouble, lastTrouble int64
}

func newLockHistory() *lockHistory {
	return &lockHistory{began: time.Now(), firstTrouble: math.MaxInt64}
}

func (h *lockHistory) now() int64 { return int64(time.Since(h.began)) }

func (h *lockHistory) add(step lockStep, call int64) { h.span(step, call, h.now()) }

func (h *lockHistory) span(step lockStep, from, to int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.operations = append(h.operations, porcupine.Operation{Input: step, Call: from, Return: to})
}

// lose records a release that nobody saw: it may be at any time.
func (h *lockHistory) lose(tenure int) { h.span(lockStep{released, tenure}, 0, math.MaxInt64) }

func (h *lockHistory) trouble(since int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.firstTrouble, h.lastTrouble = min(h.firstTrouble, since), h.now()
}

func (h *lockHistory) lock(ctx context.Context, s *socket, noWait bool) (tenure int, held bool) {
	tenure, call := int(h.tenures.Add(1)), h.now()
	switch s.ask(ctx, map[string]any{"op": "lock", "path": "/lock", "nowait": noWait}) {
	case "":
		h.add(lockStep{acquired, tenure}, call)
		return tenure, true
	case "EAGAIN":
		h.add(lockStep{refused, tenure}, call)
	default:
		h.trouble(call)
	}
	return tenure, false
}

// contend locks, acts and unlocks until finish ends.
func (h *lockHistory) contend(finish context.Context, through *member, tenures *atomic.Int32) {
	ctx, s := through.Context(), &socket{to: through}
	defer s.close()
	for round := 0; finish.Err() == nil; round++ {
		time.Sleep(20 * time.Millisecond) // or the locks would leave little CPU for the records
		began := h.now()
		tenure, held := h.lock(ctx, s, round%2 == 0)
		if !held {
			continue
		}
		if s.ask(ctx, map[string]any{"op": "write", "path": "/act", "data": map[string]int{"tenure": tenure}}) == "" {
			tenures.Add(1)
		}
		if call := h.now(); s.ask(ctx, map[string]any{"op": "unlock", "path": "/lock"}) == "" {
			h.add(lockStep{released, tenure}, call)
		} else {
			h.lose(tenure)
			h.trouble(began)
		}
	}
}

// check judges every grant, action and release. It leaves out the refusals from
// the first failure until the lock has changed hands after the last, since an
// attempt that fails may keep a place in line for a while.
func (h *lockHistory) check(t *testing.T) {
	h.mu.Lock()
	defer h.mu.Unlock()
	calm := int64(math.MaxInt64)
	for _, op := range h.operations {
		if op.Input.(lockStep).event == acquired && op.Call > h.lastTrouble {
			calm = min(calm, op.Return)
		}
	}
	judged := slices.DeleteFunc(slices.Clone(h.operations), func(op porcupine.Operation) bool {
		return op.Input.(lockStep).event == refused && op.Return >= h.firstTrouble && op.Call <= calm
	})
	t.Logf("%d of %d lock operations are judged", len(judged), len(h.operations))
	assert.Equal(t, porcupine.Ok, porcupine.CheckOperationsTimeout(mutexModel, judged, patience))
}

func TestTheLockModelRefusesAHolderThatActsTooLate(t *testing.T) {
	h := newLockHistory()
	h.span(lockStep{acquired, 1}, 1, 2)
	h.lose(1)
	h.span(lockStep{acquired, 2}, 3, 4)
	assert.True(t, porcupine.CheckOperations(mutexModel, h.operations))
	h.span(lockStep{acted, 1}, 5, 6)
	assert.False(t, porcupine.CheckOperations(mutexModel, h.operations))
}
