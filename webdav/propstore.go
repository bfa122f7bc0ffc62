package webdav

import (
	"context"
	"encoding/xml"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// maxResourceProps bounds, in bytes, what one user stores on one resource.
const maxResourceProps = 64 << 10

// property is a stored ("dead") property.
type property struct {
	name xml.Name
	xml  string // the whole element
}

func findProperty(props []property, name xml.Name) int {
	return slices.IndexFunc(props, func(p property) bool { return p.name == name })
}

// propStore keeps stored properties by real path. Each user has its own, so they
// carry nothing from one profile to another, and one user cannot use up the room
// of the rest.
type propStore struct {
	tree  vfs.Client
	limit int
	used  atomic.Bool // something has been stored; until then nothing needs doing

	mu     sync.Mutex
	byPath map[string]map[principal][]property // guarded by mu, as are the rest; a slice never changes
	sizes  map[principal]int
	// events tells what other front ends remove. It is read whenever the store
	// is, and not by a goroutine, whose lateness could cost a new file its properties.
	events *vfs.Subscription
}

func newPropStore(tree vfs.Client, limit int) *propStore {
	return &propStore{tree: tree, limit: limit, byPath: map[string]map[principal][]property{}, sizes: map[principal]int{}}
}

func (s *propStore) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.events != nil {
		s.events.Close()
	}
}

func sizeOf(props []property) (size int) {
	const overhead = 64
	for _, p := range props {
		size += overhead + len(p.name.Space) + len(p.name.Local) + len(p.xml)
	}
	return size
}

// costOf counts the path too.
func costOf(path string, props []property) int {
	const overhead = 256
	if len(props) == 0 {
		return 0
	}
	return overhead + len(path) + sizeOf(props)
}

// set needs s.mu.
func (s *propStore) set(who principal, path string, props []property) {
	owners := s.byPath[path]
	s.sizes[who] += costOf(path, props) - costOf(path, owners[who])
	switch {
	case len(props) == 0:
		if delete(owners, who); len(owners) == 0 {
			delete(s.byPath, path)
		}
	case owners == nil:
		s.byPath[path] = map[principal][]property{who: props}
	default:
		owners[who] = props
	}
}

// paths returns those with properties among root and, if deep, below it. It needs s.mu.
func (s *propStore) paths(root string, deep bool) (paths []string) {
	if !deep {
		return []string{root}
	}
	for path := range s.byPath {
		if within(path, root) {
			paths = append(paths, path)
		}
	}
	return paths
}

// forget needs s.mu.
func (s *propStore) forget(root string, deep bool) {
	for _, path := range s.paths(root, deep) {
		for who := range s.byPath[path] {
			s.set(who, path, nil)
		}
	}
}

// catchUp forgets what other front ends have removed.
func (s *propStore) catchUp(ctx context.Context) {
	if !s.used.Load() {
		return
	}
	noWait, cancel := context.WithCancel(ctx)
	cancel()
	missed := false
	s.mu.Lock()
	for event, err := s.events.Next(noWait); err == nil; event, err = s.events.Next(noWait) {
		if missed = missed || event.Kind == vfs.EventOverflow; event.Kind == vfs.EventRemove {
			s.forget(event.Path, event.IsDir)
		}
	}
	s.mu.Unlock()
	if missed {
		s.sweep(ctx, "/")
	}
}

// sweep forgets the paths at and below root that are gone.
func (s *propStore) sweep(ctx context.Context, root string) {
	s.mu.Lock()
	paths := s.paths(root, true)
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, path := range paths {
		if exists, err := s.tree.Exists(ctx, path); err == nil && !exists {
			s.drop(path, false)
		}
	}
}

// has reports whether who has any. Call it before get.
func (s *propStore) has(ctx context.Context, who principal) bool {
	s.catchUp(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sizes[who] > 0
}

func (s *propStore) get(who principal, path string) []property {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byPath[path][who]
}

var errPropsFull = vfs.Errorf(syscall.EDQUOT, "there is no room for more stored properties; remove some")

// patch applies all the changes or none.
func (s *propStore) patch(ctx context.Context, who principal, path string, changes []property) error {
	next := func() []property {
		props := slices.Clone(s.byPath[path][who])
		for _, change := range changes {
			if i := findProperty(props, change.name); i >= 0 {
				props = slices.Delete(props, i, i+1)
			}
			if change.xml != "" {
				props = append(props, change)
			}
		}
		return props
	}
	err := s.update(ctx, who, path, next)
	if err == error(errPropsFull) { //nolint:errorlint // errors.Is would compare the codes
		s.sweep(ctx, "/") // nothing tells of files that are removed on the host
		err = s.update(ctx, who, path, next)
	}
	return err
}

// copy gives to the properties that who has on from, in place of all that it had.
func (s *propStore) copy(ctx context.Context, who principal, from, to string) error {
	if !s.used.Load() || from == to {
		return nil
	}
	s.drop(to, false)
	return s.update(ctx, who, to, func() []property { return s.byPath[from][who] })
}

// update stores what next returns, which runs under s.mu.
func (s *propStore) update(ctx context.Context, who principal, path string, next func() []property) (err error) {
	s.catchUp(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.events == nil {
		if s.events, err = s.tree.Subscribe(ctx, "/", vfs.SubscribeOptions{Buffer: 1 << 14, SkipOwnOrigin: true}); err != nil {
			return err
		}
		s.used.Store(true)
	}
	props := next()
	if sizeOf(props) > maxResourceProps {
		return vfs.Errorf(syscall.EDQUOT, "the stored properties of one file can take %d bytes", maxResourceProps)
	}
	if growth := costOf(path, props) - costOf(path, s.byPath[path][who]); growth > 0 && s.sizes[who]+growth > s.limit {
		return errPropsFull
	}
	s.set(who, path, props)
	return nil
}

func (s *propStore) drop(root string, deep bool) {
	if s.used.Load() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.forget(root, deep)
	}
}

// move carries everyone's properties along, in place of those at to.
func (s *propStore) move(ctx context.Context, from, to string, deep bool) {
	s.catchUp(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forget(to, deep)
	for _, path := range s.paths(from, deep) {
		for who, props := range maps.Clone(s.byPath[path]) {
			s.set(who, path, nil)
			s.set(who, to+path[len(from):], props)
		}
	}
}
