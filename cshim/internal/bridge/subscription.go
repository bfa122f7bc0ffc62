package bridge

import (
	"slices"
	"sync"

	"github.com/skills-fs/skills-fs/vfs"
)

type subscription struct {
	life
	events *vfs.Subscription

	mu       sync.Mutex
	returned []vfs.Event // taken by calls that were then cancelled
}

func (f *filesystem) subscribe(c *call, a struct {
	at
	Buffer int
}) (any, error) {
	events, err := f.tree.Subscribe(c, a.path(), vfs.SubscribeOptions{Buffer: a.Buffer})
	if err != nil {
		return nil, err
	}
	return c.give(&subscription{life: newLife(), events: events})
}

var subscriptionMethods = methods[*subscription]{"next": (*subscription).next}

func (s *subscription) operation(name string) operation { return subscriptionMethods.bind(s, name) }

func (s *subscription) next(c *call) (any, error) {
	event, err := s.take(c)
	if err != nil {
		return nil, errStale // or else the call was cancelled, and nobody hears this
	}
	c.undo = func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.returned = slices.Insert(s.returned, 0, event)
	}
	return map[string]any{"path": text(event.Path), "kind": event.Kind, "isDir": event.IsDir, "origin": event.Origin}, nil
}

func (s *subscription) take(c *call) (event vfs.Event, err error) {
	s.mu.Lock()
	if len(s.returned) == 0 {
		s.mu.Unlock()
		return s.events.Next(c)
	}
	defer s.mu.Unlock()
	event, s.returned = s.returned[0], s.returned[1:]
	return event, nil
}

func (s *subscription) release() {
	s.life.release()
	s.events.Close()
}
