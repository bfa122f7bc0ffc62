//go:build linux

package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/cluster/clustertest"
)

// member is one skills-fs process, which may be started again at a new address.
type member struct {
	*site
	address atomic.Pointer[string]
}

func (m *member) serve() { m.address.Store(new(m.listen("serve --config fs.json"))) }

// socket is a WebSocket client that connects again after a failure.
type socket struct {
	to   *member
	conn *websocket.Conn
}

// ask returns the errno of the reply, which is empty for a success.
func (s *socket) ask(ctx context.Context, request map[string]any) string {
	var reply struct{ Errno string }
	var err error
	if s.conn == nil {
		s.conn, _, err = websocket.Dial(ctx, "ws://"+*s.to.address.Load(), nil) //nolint:bodyclose // Dial closes it
	}
	if err == nil {
		err = wsjson.Write(ctx, s.conn, request)
	}
	if err == nil {
		err = wsjson.Read(ctx, s.conn, &reply)
	}
	if err != nil {
		s.close()
		return "disconnected"
	}
	return reply.Errno
}

func (s *socket) close() {
	if s.conn != nil {
		_ = s.conn.CloseNow() // it may be closed already
		s.conn = nil
	}
}

const (
	faultRecords = 10_000
	faultWriters = 8
	retryPause   = 50 * time.Millisecond
)

// traffic is the records of the fault test.
type traffic struct {
	written, repeatedWrites atomic.Int32
	arrived                 [faultRecords]atomic.Int32
	distinct, taken         atomic.Int32
}

func (tr *traffic) write(ctx context.Context, to *member) {
	s := &socket{to: to}
	defer s.close()
	for n := tr.written.Add(1) - 1; n < faultRecords; n = tr.written.Add(1) - 1 {
		for s.ask(ctx, map[string]any{"op": "write", "path": "/jobs", "data": fmt.Sprintln(n)}) != "" && ctx.Err() == nil {
			tr.repeatedWrites.Add(1)
			time.Sleep(retryPause)
		}
	}
}

func (tr *traffic) take(ctx context.Context, from *member, count *atomic.Int32) {
	for ; ctx.Err() == nil; time.Sleep(retryPause) {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+*from.address.Load()+"/jobs.wait", nil) // it is well formed
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			continue
		}
		for lines := bufio.NewScanner(response.Body); response.StatusCode == http.StatusOK && lines.Scan(); {
			n, err := strconv.Atoi(lines.Text())
			if assert.NoError(from, err) && tr.arrived[n].Add(1) == 1 {
				tr.distinct.Add(1)
			}
			tr.taken.Add(1)
			count.Add(1)
		}
		_ = response.Body.Close()
	}
}

// leaderOfAll moves the leadership of the stream and its consumer to the node
// that leads the locks, so that its death stops all three.
func leaderOfAll(s *site, nodes []*clustertest.Node) (leader *clustertest.Node) {
	js := nodes[0].JetStream()
	defer js.Conn().Close()
	s.until("one node leads everything", func() bool {
		ctx, cancel := context.WithTimeout(s.Context(), 2*time.Second)
		defer cancel()
		var locks, stream *jetstream.StreamInfo
		for info := range js.ListStreams(ctx).Info() {
			if strings.HasPrefix(info.Config.Name, "KV_") {
				locks = info
			} else if strings.HasSuffix(info.Config.Description, "/jobs") {
				stream = info
			}
		}
		if locks == nil || stream == nil || locks.Cluster.Leader == "" {
			return false
		}
		consumer, err := js.Consumer(ctx, stream.Config.Name, "readers")
		if err != nil {
			return false
		}
		name, settled := locks.Cluster.Leader, true
		for api, led := range map[string]*jetstream.ClusterInfo{
			"STREAM.LEADER.STEPDOWN." + stream.Config.Name:                stream.Cluster,
			"CONSUMER.LEADER.STEPDOWN." + stream.Config.Name + ".readers": consumer.CachedInfo().Cluster,
		} {
			if led.Leader != name {
				settled = false
				_, _ = js.Conn().RequestWithContext(ctx, jetstream.DefaultAPIPrefix+api, fmt.Appendf(nil, `{"placement": {"preferred": %q}}`, name))
				time.Sleep(retryPause)
			}
		}
		leader = nodes[slices.IndexFunc(nodes, func(n *clustertest.Node) bool { return n.Name == name })]
		return settled
	})
	return leader
}

func TestRecordsAndLocksOutliveTheDeathOfANodeAndOfAHost(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts six servers")
	}
	t.Parallel()
	nodes, history := clustertest.NewNodes(t, 3), newLockHistory()
	guarded := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var call struct{ Params struct{ Tenure int } }
		if json.NewDecoder(r.Body).Decode(&call) == nil {
			history.add(lockStep{acted, call.Params.Tenure}, history.now())
			time.Sleep(10 * time.Millisecond) // so that others meet the lock held
		}
	}))
	defer guarded.Close()
	var members []*member
	for range 3 {
		m := &member{site: newSite(t)}
		m.write("fs.json", fmt.Sprintf(`{
			"cluster": {"url": "%s,%s,%s", "lease": "8s"},
			"providers": [{"id": "guarded", "url": %q}],
			"mounts": [
				{"path": "/jobs", "kind": "stream", "shared": true},
				{"path": "/lock", "kind": "blob", "data": ""},
				{"path": "/act", "kind": "api", "provider": "guarded", "write": "act"},
			]}`, nodes[0].URL(), nodes[1].URL(), nodes[2].URL(), guarded.URL))
		m.serve()
		members = append(members, m)
	}
	writer, victim := members[0], members[2]
	leader := leaderOfAll(writer.site, nodes)

	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	var records traffic
	var takenThrough, lockedThrough [3]atomic.Int32
	for range faultWriters {
		clients.Go(func() { records.write(ctx, writer) })
	}
	for i, m := range members {
		if m != writer {
			clients.Go(func() { records.take(ctx, m, &takenThrough[i]) })
		}
		clients.Go(func() { history.contend(ctx, m, &lockedThrough[i]) })
	}
	await := func(what string, holds func() bool) {
		require.Eventually(t, holds, 3*patience, time.Millisecond, what)
	}

	await("a fifth have arrived", func() bool { return records.distinct.Load() >= faultRecords/5 })
	doomed := &socket{to: victim}
	defer doomed.close()
	var tenure int
	await("the victim holds the lock", func() (held bool) { tenure, held = history.lock(ctx, doomed, false); return held })
	history.trouble(history.now())
	history.lose(tenure)
	leader.Kill()
	victim.kill()
	arrivedBefore := records.distinct.Load()
	victim.serve()
	for i := range lockedThrough {
		lockedThrough[i].Store(0)
	}

	// In steps, so that a stall fails the test and a slow machine does not.
	for n := int32(faultRecords / 10); n <= faultRecords; n += faultRecords / 10 {
		await(fmt.Sprint(n, " records arrive"), func() bool { return records.distinct.Load() >= n })
	}
	await("every host locks again", func() bool {
		return min(lockedThrough[0].Load(), lockedThrough[1].Load(), lockedThrough[2].Load()) >= 10
	})
	stop()
	clients.Wait()

	twice := records.taken.Load() - faultRecords
	t.Logf("%d had arrived at the faults; %d came twice; %d writes were repeated", arrivedBefore, twice, records.repeatedWrites.Load())
	assert.Less(t, arrivedBefore, int32(faultRecords), "the faults came too late to matter")
	assert.Positive(t, min(takenThrough[1].Load(), takenThrough[2].Load()))
	// A new leader may not know of the last acknowledgements that the old one was sent.
	assert.LessOrEqual(t, twice, records.repeatedWrites.Load()+20)
	history.check(t)
}
