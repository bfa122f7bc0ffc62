package vfs

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/skills-fs/skills-fs/eventbus"
)

// EventKind is what happened.
type EventKind string

// The kinds of event. A rename is a remove and a create.
const (
	EventCreate EventKind = "create"
	EventWrite  EventKind = "write"
	EventRemove EventKind = "remove"
	// EventOverflow stands where a slow subscriber lost events. Its path is the
	// prefix of the subscription.
	EventOverflow EventKind = "overflow"
)

// Event is a change of the tree.
type Event struct {
	Path  string
	Kind  EventKind
	IsDir bool
	// Origin is that of the caller that made the change; empty for a reload or a feed.
	Origin string
}

// SubscribeOptions configures a subscription. The zero value is right for most.
type SubscribeOptions struct {
	// Buffer is how many events can wait. Default 1024.
	Buffer int
	// SkipOwnOrigin leaves out the changes made through the subscriber's own front end.
	SkipOwnOrigin bool
}

// Subscription is a queue of events.
type Subscription struct {
	queue  *eventbus.Subscription[Event]
	member *member
}

// Subscribe returns the events at prefix and below, from now on, that the
// caller's profile lets it see. The prefix need not exist yet.
func (c Client) Subscribe(ctx context.Context, prefix string, opts SubscribeOptions) (*Subscription, error) {
	normal, _, err := normalize(prefix, c.fs.config.Limits.Path)
	if err != nil {
		return nil, located("subscribe", prefix, err)
	}
	if at, err := c.resolve(ctx, normal, true); err == nil {
		normal = at.subject()
	}
	normal = path.Clean(normal)
	filter := func(_ string, e Event) bool {
		if e.Kind == EventOverflow {
			return e.Path == normal
		}
		return (!opts.SkipOwnOrigin || e.Origin != c.who.Origin) && (!c.who.limited || c.seesPath(e.Path, e.IsDir))
	}
	queue := c.fs.events.Subscribe(normal, eventbus.Options[Event]{Buffer: opts.Buffer, Filter: filter})
	return c.fs.member.track(normal, &Subscription{queue: queue}), nil
}

// Next waits for the next event. It fails with EBADF once the subscription or
// the filesystem is closed.
func (s *Subscription) Next(ctx context.Context) (Event, error) {
	e, err := s.queue.Next(ctx)
	switch {
	case err != nil && ctx.Err() == nil:
		return Event{}, located("subscribe", "", errClosed)
	case err != nil:
		return Event{}, located("subscribe", "", err)
	case e.Lost > 0:
		return Event{Path: e.Path, Kind: EventOverflow}, nil
	}
	return e.Value, nil
}

// Close ends the subscription.
func (s *Subscription) Close() {
	s.member.untrack(s)
	s.queue.Close()
}

func (c Client) publishHere(kind EventKind, path string, isDir bool) {
	c.fs.events.Publish(path, Event{Path: path, Kind: kind, IsDir: isDir, Origin: c.who.Origin})
}

// announce publishes what a new table has changed.
func (f *FileSystem) announce(old *table, d *draft) {
	if f.events.Subscribers() == 0 {
		return
	}
	for _, e := range slices.Backward(newPaths(d.removed, d.table)) {
		f.publishHere(EventRemove, e.Path, e.IsDir)
	}
	for _, e := range newPaths(d.added, old) {
		f.publishHere(EventCreate, e.Path, e.IsDir)
	}
	for _, m := range d.added {
		previous, ok := old.routes.Get(m.pattern)
		if ok && m.announced() && !m.perms.mode.IsDir() && previous.id != m.id && m.entry.Kind != KindRendered {
			f.publishHere(EventWrite, m.pattern.String(), false)
		}
	}
}

func (m *mount) announced() bool { return m.pattern.Fixed() && m.content != ContentFlow }

// newPaths returns the paths of mounts, and of their folders, that other lacks
// or has as another type. A folder comes before its content.
func newPaths(mounts []*mount, other *table) (paths []Event) {
	seen := map[string]bool{"/": true}
	var visit func(path string, isDir bool)
	visit = func(path string, isDir bool) {
		if seen[path] {
			return
		}
		seen[path] = true
		cursor := place{path: path, table: other}.cursor()
		if there := other.at(&cursor); there == nil || there.perms.mode.IsDir() != isDir {
			visit(dirOf(path), true)
			paths = append(paths, Event{Path: path, IsDir: isDir})
		}
	}
	for _, m := range mounts {
		if m.announced() {
			visit(m.pattern.String(), m.perms.mode.IsDir())
		} else if fixed, _, hasParam := strings.Cut(wildcarded(m.pattern), "/"+anyName); hasParam && fixed != "" {
			visit(fixed, true)
		}
	}
	return paths
}
