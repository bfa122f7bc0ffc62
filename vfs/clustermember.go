package vfs

import (
	"context"
	"sync"
)

// OriginCluster is the origin of an event from another host.
const OriginCluster = "cluster"

// member is a filesystem's part in its [Cluster]. It is nil where there is none.
type member struct {
	Cluster
	fs    *FileSystem
	leave func()
	// serving ends when the filesystem begins to shut down.
	serving context.Context
	stop    context.CancelFunc

	lockers       sync.Map // each *Locker that may hold a lock
	subscriptions sync.Map // each *Subscription, to its prefix
}

func (f *FileSystem) join() {
	if f.config.Cluster != nil {
		f.member = &member{Cluster: f.config.Cluster, fs: f}
		f.member.serving, f.member.stop = context.WithCancel(context.Background())
		f.member.leave = f.member.Join(f.member)
	}
}

// depart ends every wait for a lock or a turn. What is held stays so until the
// function that it returns is called, so that running actions keep it.
func (m *member) depart() (finish func()) {
	if m == nil {
		return func() {}
	}
	m.stop()
	return m.leave
}

// wait runs a wait that a shutdown ends too.
func (m *member) wait(ctx context.Context, ended error, wait func(context.Context) error) error {
	if m.serving.Err() != nil {
		return ended
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.serving, cancel)()
	err := wait(ctx)
	if err != nil && m.serving.Err() != nil {
		return ended
	}
	return err
}

func (m *member) Config() Config { return m.fs.config }

func (m *member) Changed(e Event) {
	e.Origin = OriginCluster
	m.fs.events.Publish(e.Path, e)
}

func (m *member) Invalidate(provider string) {
	if p := m.fs.table.Load().providers[provider]; p != nil {
		p.state.generation.Add(1)
	}
}

func (m *member) Missed() {
	for id := range m.fs.table.Load().providers {
		m.Invalidate(id)
	}
	told := map[any]bool{}
	for _, prefix := range m.subscriptions.Range {
		if !told[prefix] {
			told[prefix] = true
			m.Changed(Event{Path: prefix.(string), Kind: EventOverflow})
		}
	}
}

// track lets a subscription be told that it has missed events of other hosts.
func (m *member) track(prefix string, s *Subscription) *Subscription {
	if s.member = m; m != nil {
		m.subscriptions.Store(s, prefix)
	}
	return s
}

func (m *member) untrack(s *Subscription) {
	if m != nil {
		m.subscriptions.Delete(s)
	}
}

// publish tells every host of a change.
func (c Client) publish(kind EventKind, path string, isDir bool) {
	c.publishHere(kind, path, isDir)
	if m := c.fs.member; m != nil {
		m.Announce(Event{Path: path, Kind: kind, IsDir: isDir})
	}
}

// withStatus adds the cluster, if there is one, to the sections of /sys/status.
func (m *member) withStatus(sections map[string]any) map[string]any {
	if m != nil {
		status := struct {
			Status string `json:"status"`
			Reason string `json:"reason,omitempty"`
		}{Status: "ok"}
		if err := m.Health(); err != nil {
			status.Status, status.Reason = "down", reasonOf(err)
		}
		sections["cluster"] = status
	}
	return sections
}
