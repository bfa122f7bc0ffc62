package httpserve

import (
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/common/expfmt"

	"github.com/skills-fs/skills-fs/vfs"
)

// Metrics holds the Prometheus figures of one filesystem and of its servers.
// No label is ever a path or a user, so their number is bounded.
//
// Make it first, put it in [vfs.Config.Observers] and its [Metrics.WriteText] in
// [vfs.Config.WriteMetrics], and then let it [Metrics.Watch] the filesystem.
type Metrics struct {
	registry *prometheus.Registry
	watched  atomic.Pointer[vfs.FileSystem]

	operations  *prometheus.CounterVec
	failures    *prometheus.CounterVec
	latency     *prometheus.HistogramVec
	requests    *prometheus.CounterVec
	connections prometheus.Gauge

	byOperation children[operationKey, operationSeries]
	byFailure   children[failureKey, prometheus.Counter]
	byStatus    children[int, prometheus.Counter]
}

var _ vfs.Observer = (*Metrics)(nil)

type operationKey struct {
	op   vfs.Op
	kind vfs.Kind
}

type operationSeries struct {
	count   prometheus.Counter
	latency prometheus.Observer
}

type failureKey struct {
	op   vfs.Op
	code syscall.Errno
}

// latencyBuckets reach from a lookup in memory to a provider's deadline.
var latencyBuckets = []float64{1e-5, 1e-4, 1e-3, .005, .025, .1, .5, 2.5, 15}

// NewMetrics returns figures that are all zero, in a registry of their own.
func NewMetrics() *Metrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m := &Metrics{
		registry:   prometheus.NewRegistry(),
		operations: counter("skills_fs_operations_total", "Operations, by the kind of their mount.", "op", "kind"),
		failures:   counter("skills_fs_operation_errors_total", "Operations that failed.", "op", "errno"),
		requests:   counter("skills_fs_http_requests_total", "HTTP requests that have ended, by their status.", "code"),
		latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "skills_fs_operation_latency_seconds", Help: "How long operations took.", Buckets: latencyBuckets,
		}, []string{"op", "kind"}),
		connections: prometheus.NewGauge(prometheus.GaugeOpts{Name: "skills_fs_http_connections", Help: "Open connections, WebSockets among them."}),
	}
	m.registry.MustRegister(m.operations, m.failures, m.latency, m.requests, m.connections,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	// An alert on failed actions needs their series to be there before the first.
	m.seriesOf(operationKey{vfs.OpAction, vfs.KindAPI})
	m.failuresOf(failureKey{vfs.OpAction, syscall.EIO})
	return m
}

// Watch adds the figures of [vfs.Client.Stats], read at each scrape. [New] calls it too.
func (m *Metrics) Watch(fs *vfs.FileSystem) { m.watched.Store(fs) }

// Observe counts an operation. It takes no lock and allocates nothing.
func (m *Metrics) Observe(op vfs.Operation) {
	series := m.seriesOf(operationKey{op.Op, op.Kind})
	series.count.Inc()
	series.latency.Observe(op.Duration.Seconds())
	if op.Err != nil {
		m.failuresOf(failureKey{op.Op, vfs.Code(op.Err)}).Inc()
	}
}

func (m *Metrics) seriesOf(key operationKey) operationSeries {
	return m.byOperation.get(key, func() operationSeries {
		op, kind := string(key.op), string(key.kind)
		return operationSeries{m.operations.WithLabelValues(op, kind), m.latency.WithLabelValues(op, kind)}
	})
}

func (m *Metrics) failuresOf(key failureKey) prometheus.Counter {
	return m.byFailure.get(key, func() prometheus.Counter {
		return m.failures.WithLabelValues(string(key.op), vfs.CodeName(key.code))
	})
}

func (m *Metrics) countRequest(status int) {
	m.byStatus.get(status, func() prometheus.Counter { return m.requests.WithLabelValues(strconv.Itoa(status)) }).Inc()
}

// WriteText writes every figure in the Prometheus text format.
func (m *Metrics) WriteText(w io.Writer) error {
	families, err := m.ofOwner().Gather()
	for i := 0; err == nil && i < len(families); i++ {
		_, err = expfmt.MetricFamilyToText(w, families[i])
	}
	return err
}

// ServeHTTP answers a scrape, from anyone.
func (m *Metrics) ServeHTTP(w http.ResponseWriter, r *http.Request) { scrape(w, r, m.ofOwner()) }

func scrape(w http.ResponseWriter, r *http.Request, figures prometheus.Gatherer) {
	promhttp.HandlerFor(figures, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

func (m *Metrics) ofOwner() prometheus.Gatherer {
	if fs := m.watched.Load(); fs != nil {
		return m.of(fs.Client)
	}
	return m.registry
}

// of gives the figures without those of what a profile hides from client.
func (m *Metrics) of(client vfs.Client) prometheus.Gatherer {
	own := prometheus.NewRegistry()
	own.MustRegister(statsCollector{client})
	return prometheus.Gatherers{m.registry, own}
}

// children remembers the series of a vector, whose own lookup takes a lock that
// every operation on every core would share.
type children[K comparable, V any] struct {
	adding sync.Mutex
	known  atomic.Pointer[map[K]V] // never changed, only replaced
}

func (c *children[K, V]) get(key K, create func() V) V {
	if known := c.known.Load(); known != nil {
		if child, ok := (*known)[key]; ok {
			return child
		}
	}
	c.adding.Lock()
	defer c.adding.Unlock()
	grown := map[K]V{key: create()}
	if known := c.known.Load(); known != nil {
		maps.Copy(grown, *known)
	}
	c.known.Store(&grown)
	return grown[key]
}

// statsCollector describes nothing beforehand, since providers come and go.
type statsCollector struct{ client vfs.Client }

func (statsCollector) Describe(chan<- *prometheus.Desc) {}

func (c statsCollector) Collect(out chan<- prometheus.Metric) {
	for _, sample := range c.client.Stats() {
		kind, labels := prometheus.GaugeValue, prometheus.Labels{}
		if sample.Counter {
			kind = prometheus.CounterValue
		}
		if sample.Provider != "" {
			labels["provider"] = strings.ToValidUTF8(sample.Provider, "\uFFFD")
		}
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(sample.Name, sample.Help, nil, labels), kind, sample.Value)
	}
}
