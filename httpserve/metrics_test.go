package httpserve_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/httpserve"
	"github.com/skills-fs/skills-fs/vfs"
)

func TestMetricsAreTheSameInTheTreeAndOverHTTP(t *testing.T) {
	s := newSite(t, nil, httpserve.Options{Metrics: httpserve.NewMetrics()})
	var callers sync.WaitGroup
	for i := range 30 {
		callers.Go(func() {
			_, err := s.fs.WriteFile(t.Context(), fmt.Sprintf("/chat/private%d/send", i), []byte("{}"), vfs.WriteOptions{})
			assert.NoError(t, err)
			_, err = s.fs.OpenRead(fmt.Sprint("/private", i))
			assert.Error(t, err)
		})
	}
	callers.Wait()
	s.record(remote, "GET /private")

	inTree, err := s.fs.OpenRead("/sys/metrics")
	require.NoError(t, err)
	for _, text := range []string{string(inTree), s.record(local, "GET /metrics").Body.String()} {
		for _, line := range []string{
			`skills_fs_operations_total{kind="api",op="action"} 30`,
			`skills_fs_operation_errors_total{errno="ENOENT",op="read"} 30`,
			`skills_fs_operation_errors_total{errno="EACCES",op="request"} 1`,
			`skills_fs_operation_latency_seconds_count{kind="api",op="write"} 30`,
			`skills_fs_provider_calls_total{provider="app"} 30`,
			`skills_fs_http_requests_total{code="403"} 1`,
			`# TYPE skills_fs_cache_hits_total counter`,
			`# TYPE skills_fs_open_handles gauge`,
		} {
			assert.Contains(t, text, line+"\n")
		}
		assert.NotContains(t, text, "private")
		problems, err := promlint.New(strings.NewReader(text)).Lint()
		require.NoError(t, err)
		assert.Empty(t, problems)
	}
}

func TestMetricsExistBeforeTheFilesystem(t *testing.T) {
	var text strings.Builder
	require.NoError(t, httpserve.NewMetrics().WriteText(&text))
	for _, name := range []string{"operations_total", "operation_errors_total", "operation_latency_seconds"} {
		assert.Contains(t, text.String(), "# TYPE skills_fs_"+name)
	}
}

func TestObservingAllocatesNothing(t *testing.T) {
	m := httpserve.NewMetrics()
	assert.Zero(t, testing.AllocsPerRun(100, func() { m.Observe(vfs.Operation{Op: vfs.OpRead, Kind: vfs.KindBlob}) }))
}
