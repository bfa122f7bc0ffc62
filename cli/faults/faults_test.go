//go:build linux

package faults

import (
	"cmp"
	"context"
	"maps"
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

type try struct {
	client  string
	outcome outcome
}

type trial struct {
	t        *testing.T
	seed     uint64
	length   time.Duration
	provider *provider
	daemon   *daemon
	random   *rand.Rand
	upsets   map[string]int

	mu    sync.Mutex
	tries []try // by id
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
	return &trial{t: t, seed: seed, length: length, provider: p, daemon: newDaemon(t, server.URL), random: rand.New(rand.NewPCG(seed, 1)), upsets: map[string]int{}}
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
	for end := time.Now().Add(length); time.Now().Before(end); {
		for _, i := range tr.random.Perm(len(upsets)) {
			time.Sleep(time.Duration(100+tr.random.IntN(400)) * time.Millisecond)
			tr.upset(upsets[i])
		}
	}
}

func (tr *trial) attempt(name string, do client) {
	tr.mu.Lock()
	id := len(tr.tries)
	tr.tries = append(tr.tries, try{client: name})
	tr.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	got := do(ctx, tr.daemon, int64(id))
	assert.NoError(tr.t, ctx.Err(), "%s hung", name)
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.tries[id].outcome = got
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
	tr.daemon.end(syscall.SIGTERM)
	p.mu.Lock()
	defer p.mu.Unlock()
	require.Empty(t, p.damaged)
	acknowledgedBy := map[string]int{}
	for id, try := range tr.tries {
		ran := p.ran[int64(id)]
		switch try.outcome {
		case acknowledged:
			acknowledgedBy[try.client]++
			require.Equal(t, 1, ran, "%s: an acknowledged action", try.client)
		case unknown:
			require.LessOrEqual(t, ran, 1, "%s: a failed action", try.client)
		case unsent:
			require.Zero(t, ran, "%s: an action that was never sent", try.client)
		case wrong:
			t.Fatalf("%s got wrong bytes", try.client)
		}
	}
	t.Logf("seed %d: %d tries, %d actions ran, acknowledged %v, provider faults %v, upsets %v", tr.seed, len(tr.tries), len(p.ran), acknowledgedBy, p.faults, tr.upsets)
	require.ElementsMatch(t, writers, slices.Collect(maps.Keys(acknowledgedBy)), "some client never got through")
}

var writers = []string{"mount: JSON", "mount: raw", "WebDAV: PUT", "WebDAV: POST", "WebSocket: write"}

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

	// The slack is for pooled connections and bounded stores that are still filling.
	slack := map[string]float64{
		"go_goroutines": 40, "process_open_fds": 20, "go_memstats_heap_alloc_bytes": 16 << 20,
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
