//go:build linux

package faults

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience only turns a hang into a failure.
const patience = 2 * time.Minute

type try struct {
	client  string
	outcome outcome
}

type trial struct {
	t        *testing.T
	seed     uint64
	length   time.Duration
	provider *provider
	server   *httptest.Server // of the provider
	daemon   *daemon
	random   *rand.Rand
	upsets   map[string]int

	mu        sync.Mutex
	tries     []try          // by id
	succeeded map[string]int // by client
}

func newTrial(t *testing.T) *trial {
	if testing.Short() {
		t.Skip("runs a daemon for some seconds")
	}
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("FAULT_SEED"), "1"), 10, 64)
	require.NoError(t, err)
	length, err := time.ParseDuration(cmp.Or(os.Getenv("FAULT_TIME"), "6s"))
	require.NoError(t, err)
	p := &provider{random: rand.New(rand.NewPCG(seed, 0)), ran: map[int64]int{}, faults: map[string]int{}}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	return &trial{t: t, seed: seed, length: length, provider: p, server: server, daemon: newDaemon(t, server.URL), random: rand.New(rand.NewPCG(seed, 1)), upsets: map[string]int{}, succeeded: map[string]int{}}
}

// work runs every client at once for a while, and upsets the daemon in each of
// the given ways, again and again.
func (tr *trial) work(length time.Duration, upsets ...string) {
	stop := make(chan struct{})
	var wg sync.WaitGroup
	defer wg.Wait()
	defer close(stop)
	for name, do := range clients {
		wg.Go(func() {
			for {
				select {
				case <-stop:
					return
				case <-time.After(5 * time.Millisecond):
					tr.attempt(name, do)
				}
			}
		})
	}
	// A busy machine may need longer to try everything.
	for start := time.Now(); time.Since(start) < length || tr.untried() != nil && time.Since(start) < length+patience; {
		for _, i := range tr.random.Perm(len(upsets)) {
			time.Sleep(time.Duration(100+tr.random.IntN(400)) * time.Millisecond)
			tr.upset(upsets[i])
		}
	}
}

// untried names the faults that have not happened, and the clients that have never got through.
func (tr *trial) untried() (names []string) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.provider.mu.Lock()
	defer tr.provider.mu.Unlock()
	for _, name := range slices.Concat(faultNames, succeeding) {
		if tr.succeeded[name]+tr.provider.faults[name] == 0 {
			names = append(names, name)
		}
	}
	return names
}

func (tr *trial) attempt(name string, do client) {
	tr.mu.Lock()
	id := len(tr.tries)
	tr.tries = append(tr.tries, try{client: name})
	tr.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	defer time.AfterFunc(2*patience, func() { panic(name + " cannot be killed") }).Stop()
	got := do(ctx, tr.daemon, int64(id))
	assert.NoError(tr.t, ctx.Err(), "%s hung", name)
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.tries[id].outcome = got
	if got == acknowledged || got == answered {
		tr.succeeded[name]++
	}
}

func (tr *trial) upset(how string) {
	d := tr.daemon
	tr.upsets[how]++
	switch how {
	case "reload":
		d.configure(tr.upsets[how])
		d.reload()
	case "broken reload":
		require.NoError(tr.t, os.WriteFile(d.config, []byte(`{"mounts": [`), 0o644))
		d.reload()
	default:
		d.end(map[string]syscall.Signal{"stop": syscall.SIGTERM, "kill": syscall.SIGKILL}[how])
		d.configure(0)
		d.start()
	}
}

func (tr *trial) audit() {
	t, p := tr.t, tr.provider
	require.Eventually(t, func() bool { return len(tr.daemon.survivors()) == 0 }, patience, 10*time.Millisecond, "a killed client lives on")
	tr.daemon.end(syscall.SIGTERM)
	require.Empty(t, tr.untried())
	p.mu.Lock()
	defer p.mu.Unlock()
	require.Empty(t, p.damaged)
	for id, try := range tr.tries {
		ran := p.ran[int64(id)]
		switch try.outcome {
		case acknowledged:
			require.Equal(t, 1, ran, "%s: an acknowledged action", try.client)
		case unknown:
			require.LessOrEqual(t, ran, 1, "%s: a failed action", try.client)
		case unsent, answered:
			require.Zero(t, ran, "%s: an action that was never sent", try.client)
		case wrong:
			t.Fatalf("%s got wrong bytes", try.client)
		}
	}
	t.Logf("seed %d: %d tries, %d actions ran, succeeded %v, provider faults %v, upsets %v", tr.seed, len(tr.tries), len(p.ran), tr.succeeded, p.faults, tr.upsets)
}

// succeeding are the clients that do not cut themselves short.
var succeeding = []string{
	"mount: JSON", "mount: raw", "mount: read", "WebDAV: PUT", "WebDAV: POST", "WebDAV: read", "WebSocket: write",
	"shell: JSON", "MCP: write", "MCP: script", "MCP: read",
}

func TestNoFaultRepeatsCutsOrLosesAnAction(t *testing.T) {
	tr := newTrial(t)
	tr.work(tr.length, "reload", "reload", "broken reload", "stop", "kill")
	tr.audit()
}

func TestTheDaemonDoesNotGrow(t *testing.T) {
	tr := newTrial(t)
	// quiet is the figures once the last request has drained.
	quiet := func(settled func(map[string]float64) bool) (figures map[string]float64) {
		for range 300 {
			tr.server.CloseClientConnections() // how many are pooled is chance
			if figures = tr.daemon.figures(); figures["skills_fs_open_handles"] == 0 && settled(figures) {
				break
			}
			time.Sleep(100 * time.Millisecond)
		}
		return figures
	}
	tr.work(tr.length/3, "reload", "broken reload")
	before := quiet(func(map[string]float64) bool { return true })
	tr.work(tr.length*2/3, "reload", "broken reload")

	// The slack is for idle workers, and bounded stores that are still filling.
	slack := map[string]float64{
		"go_goroutines": 40, "process_open_fds": 8, "go_memstats_heap_alloc_bytes": 16 << 20,
		"skills_fs_open_handles": 0, "skills_fs_event_subscribers": 0, "skills_fs_locks": 0,
	}
	flat := func(after map[string]float64) bool {
		for name, more := range slack {
			if after[name] > before[name]+more {
				return false
			}
		}
		return true
	}
	after := quiet(flat)
	for name := range slack {
		require.Contains(t, after, name)
		t.Logf("%s: %.0f, then %.0f", name, before[name], after[name])
	}
	require.True(t, flat(after))
	tr.audit()
}
