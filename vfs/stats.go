package vfs

import (
	"bytes"
	"fmt"
	"strings"
)

// Sample is one figure of the filesystem, named as a Prometheus metric.
type Sample struct {
	Name, Help string
	Counter    bool   // it only grows; otherwise it is a gauge
	Provider   string // the value of the label "provider", if it has that
	Value      float64
}

// Stats returns the current figures, with those of one name together. None is
// labelled by a path. Mounts, streams and providers that a profile hides from the
// caller are left out; the other figures are totals of all callers.
func (c Client) Stats() (samples []Sample) {
	add := func(name, help, provider string, value uint64) {
		samples = append(samples, Sample{"skills_fs_" + name, help, strings.HasSuffix(name, "_total"), provider, float64(value)})
	}
	f := c.fs
	t := f.table.Load()
	var mounts, hits, records, held, dropped uint64
	for i := range f.cache.hits {
		hits += f.cache.hits[i].Load()
	}
	all := c.readsAll()
	for route := range t.routes.All() {
		if !all && !c.seesMount(route.Value) {
			continue
		}
		mounts++
		if s, ok := route.Value.node.(*stream); ok {
			usage := s.queue.records.Usage()
			records += usage.Records
			held += usage.Bytes
			dropped += usage.Dropped + s.queue.refused.Load()
		}
	}
	add("mounts", "Mounts in the tree.", "", mounts)
	add("open_handles", "Open files.", "", uint64(f.handles.open.Load()))
	add("locks", "Paths that are locked.", "", uint64(len(f.locks.Keys())))
	add("cache_hits_total", "Reads answered from the cache.", "", hits)
	add("cache_misses_total", "Cacheable reads that called a provider.", "", f.cache.misses.Load())
	add("cache_bytes", "Size of the cache.", "", f.cache.answers.WeightedSize())
	add("stream_records", "Records waiting in streams.", "", records)
	add("stream_bytes", "Bytes waiting in streams.", "", held)
	add("stream_dropped_total", "Records that full streams discarded.", "", dropped)
	add("event_subscribers", "Open subscriptions.", "", uint64(f.events.Subscribers()))
	add("events_dropped_total", "Events that slow subscribers lost.", "", f.events.Dropped())

	providers := c.visibleProviders()
	each := func(name, help string, value func(*provider) uint64) {
		for _, p := range providers {
			add(name, help, p.id, value(p))
		}
	}
	each("provider_calls_total", "Provider calls.", func(p *provider) uint64 { return p.state.calls.Load() })
	each("provider_errors_total", "Provider calls that failed.", func(p *provider) uint64 { return p.state.failures.Load() })
	each("provider_breaker_open", "1 while calls to the provider are refused.", func(p *provider) uint64 {
		if p.health() != nil {
			return 1
		}
		return 0
	})
	return samples
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func writeSamples(w *bytes.Buffer, samples []Sample) {
	for i, s := range samples {
		if i == 0 || samples[i-1].Name != s.Name {
			kind := map[bool]string{true: "counter", false: "gauge"}[s.Counter]
			fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", s.Name, s.Help, kind)
		}
		label := ""
		if s.Provider != "" {
			label = `{provider="` + labelEscapes.Replace(s.Provider) + `"}`
		}
		fmt.Fprintf(w, "%s%s %.0f\n", s.Name, label, s.Value)
	}
}
