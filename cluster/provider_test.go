package cluster_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/cluster"
	"github.com/skills-fs/skills-fs/cluster/clustertest"
	providerhttp "github.com/skills-fs/skills-fs/provider-http"
	"github.com/skills-fs/skills-fs/vfs"
)

func startWorker(t *testing.T, node *clustertest.Node, handle func(micro.Request)) {
	conn := node.JetStream().Conn()
	service, err := micro.AddService(conn, micro.Config{
		Name: "worker", Version: "1.0.0", Endpoint: &micro.EndpointConfig{Subject: "work", Handler: micro.HandlerFunc(handle)},
	})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, service.Stop()) })
	require.NoError(t, conn.Flush())
}

func workersAt(t *testing.T, url string) *cluster.Provider {
	p, err := join(t, cluster.Options{URL: url}).cluster.NewProvider(cluster.ProviderConfig{Subject: "work", Retry: quickly})
	require.NoError(t, err)
	return p
}

var (
	quickly = providerhttp.Retry{BaseDelay: time.Millisecond}
	action  = vfs.Request{Action: "act", Intent: vfs.IntentWrite}
)

func TestWorkersGiveTheResultsAndErrorsOfHTTP(t *testing.T) {
	t.Parallel()
	type answer struct {
		Status int
		Body   string
	}
	type seen struct {
		body   string
		hasKey bool
	}
	// Both sides answer as the request's parameters say.
	decide := func(log chan<- seen, body []byte, key string) answer {
		log <- seen{string(body), key != ""}
		var req struct{ Params answer }
		assert.NoError(t, json.Unmarshal(body, &req))
		return req.Params
	}
	overHTTP, overNATS := make(chan seen, 10), make(chan seen, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a := decide(overHTTP, must(io.ReadAll(r.Body)), r.Header.Get("Idempotency-Key"))
		w.WriteHeader(a.Status)
		_, _ = io.WriteString(w, a.Body)
	}))
	defer server.Close()
	node := clustertest.NewNode(t, "")
	startWorker(t, node, func(r micro.Request) {
		if a := decide(overNATS, r.Data(), r.Headers().Get("Idempotency-Key")); a.Status == http.StatusOK {
			assert.NoError(t, r.Respond([]byte(a.Body)))
		} else {
			assert.NoError(t, r.Error(strconv.Itoa(a.Status), a.Body, nil))
		}
	})
	reference := must(providerhttp.New(providerhttp.Config{URL: server.URL, Retry: quickly}))
	defer reference.Close()
	workers := workersAt(t, node.URL())
	assert.Equal(t, reference.Timeout(), workers.Timeout())

	answers := []answer{{200, ""}, {200, "\x00二\n"}, {200, `{"error":"no such room"}`}, {200, strings.Repeat("x", 101)}}
	for _, status := range []int{400, 401, 403, 404, 408, 409, 410, 413, 418, 422, 429, 500, 503} {
		answers = append(answers, answer{status, "because"})
	}
	for _, a := range answers {
		for _, intent := range []vfs.Intent{vfs.IntentRead, vfs.IntentList, vfs.IntentWrite} {
			req := vfs.Request{Action: "a", Params: must(json.Marshal(a)), Intent: intent, MaxResponse: 100}
			want, wantErr := reference.Call(t.Context(), req)
			got, gotErr := workers.Call(t.Context(), req)
			assert.Equal(t, want, got, a)
			assert.Equal(t, wantErr, gotErr, a)
			require.Len(t, overNATS, len(overHTTP), "tries of %v", a)
			for len(overHTTP) > 0 {
				assert.Equal(t, <-overHTTP, <-overNATS)
			}
		}
	}
}

func TestEachActionGoesToOneWorker(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	var calls [2]atomic.Int32
	for i := range calls {
		startWorker(t, node, func(r micro.Request) {
			calls[i].Add(1)
			assert.NoError(t, r.Respond(nil))
		})
	}
	workers := workersAt(t, node.URL())
	for range 100 {
		require.NoError(t, errorOf(workers.Call(t.Context(), action)))
	}
	assert.EqualValues(t, 100, calls[0].Load()+calls[1].Load())
	assert.Positive(t, min(calls[0].Load(), calls[1].Load()))
}

func TestAFailedActionSaysWhetherItWasSent(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	wire := newCable(t, node.Address)
	workers := workersAt(t, wire.url())
	fails := func(ctx context.Context, req vfs.Request, code syscall.Errno, reason string) {
		t.Helper()
		_, err := workers.Call(ctx, req)
		requireCode(t, code, err)
		assert.ErrorContains(t, err, reason)
	}
	fails(t.Context(), action, syscall.EHOSTDOWN, "no worker listens on work; the action was not sent")
	fails(t.Context(), vfs.Request{Params: make([]byte, 2<<20), Intent: vfs.IntentWrite}, syscall.EFBIG, "was not sent")

	conn := node.JetStream().Conn()
	requests := must(conn.SubscribeSync("work"))
	require.NoError(t, conn.Flush())
	go func() {
		assert.NoError(t, must(requests.NextMsg(patience)).RespondMsg(&nats.Msg{Header: nats.Header{micro.ErrorCodeHeader: {"200"}}}))
	}()
	fails(t.Context(), action, syscall.EIO, "500")

	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	fails(ctx, action, syscall.ETIMEDOUT, "the outcome is unknown")
	must(requests.NextMsg(patience))

	go func() { must(requests.NextMsg(patience)); wire.cut() }()
	fails(t.Context(), action, syscall.EIO, "the outcome is unknown")
	requireCode(t, syscall.EHOSTDOWN, workers.Health())
}
