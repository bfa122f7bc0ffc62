package vfs

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	sysResult = "/sys/result"
	sysError  = "/sys/error"
)

func sysEntries() []MountEntry {
	return []MountEntry{
		{Path: sysResult, Kind: KindRendered, Render: renderResult, Description: "The result of your last action, or its failure"},
		{Path: sysError, Kind: KindRendered, Render: renderError, Description: "Why your last failure happened"},
		{Path: "/sys/status", Kind: KindRendered, Render: renderStatus, Description: "The health of each provider"},
		{Path: "/sys/metrics", Kind: KindRendered, Render: renderMetrics, Description: "Counters, as Prometheus text"},
	}
}

func renderResult(_ context.Context, c Client, _ string) ([]byte, error) {
	if last := c.fs.results.find(c, sysResult); last != nil {
		return last.content(), nil
	}
	return nil, nil
}

func renderError(_ context.Context, c Client, _ string) ([]byte, error) {
	action, failure := c.fs.results.nearest(c)
	if failure == nil {
		return nil, nil
	}
	text := fmt.Appendf(nil, "%v\n", failure.err)
	// Without this an agent could take an old failure for a new one, and act twice.
	if action != nil && action.err == nil && !action.when.Before(failure.when) {
		text = fmt.Appendf(text, "That was at %s. Your latest action, on %s, came later and succeeded.\n",
			failure.when.UTC().Format(time.RFC3339), action.path)
	}
	return text, nil
}

type providerStatus struct {
	Status   string `json:"status"`
	Reason   string `json:"reason,omitempty"`
	Calls    uint64 `json:"calls"`
	Failures uint64 `json:"failures"`
}

func (p *provider) status() providerStatus {
	s := providerStatus{Status: "ok", Calls: p.state.calls.Load(), Failures: p.state.failures.Load()}
	if err := p.health(); err != nil {
		s.Status, s.Reason = "down", reasonOf(err)
	} else if outage := p.state.outage.Load(); outage != nil {
		s.Status, s.Reason = "failing", outage.Message()
	}
	return s
}

func renderStatus(_ context.Context, c Client, _ string) ([]byte, error) {
	providers := map[string]providerStatus{}
	for _, p := range c.visibleProviders() {
		providers[p.id] = p.status()
	}
	text, err := json.MarshalIndent(c.fs.member.withStatus(map[string]any{"providers": providers}), "", "  ")
	return append(text, '\n'), err
}

// visibleProviders leaves out those that serve only what a profile hides.
func (c Client) visibleProviders() (visible []*provider) {
	t := c.fs.table.Load()
	used := map[string]bool{}
	all := c.readsAll()
	if !all {
		for route := range t.routes.All() {
			id := route.Value.entry.Provider
			used[id] = used[id] || c.seesMount(route.Value)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(t.providers)) {
		if all || used[id] {
			visible = append(visible, t.providers[id])
		}
	}
	return visible
}

func (c Client) seesMount(m *mount) bool {
	return c.seesPath(wildcarded(m.pattern), m.perms.mode.IsDir())
}

func renderMetrics(_ context.Context, c Client, _ string) ([]byte, error) {
	var text bytes.Buffer
	if write := c.fs.config.WriteMetrics; write != nil && c.readsAll() {
		err := write(&text)
		return text.Bytes(), err
	}
	writeSamples(&text, c.Stats())
	return text.Bytes(), nil
}
