package websocket

import (
	"cmp"
	"context"
	"strconv"
	"sync"
	"syscall"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skills-fs/skills-fs/vfs"
)

// subscriptions are the sources that push to one connection.
type subscriptions struct {
	pumps sync.WaitGroup

	mu     sync.Mutex
	byID   map[string]*subscription // guarded by mu; the key is the sub_id as JSON
	lastID int                      // guarded by mu
}

type subscription struct {
	id  jsontext.Value
	end context.CancelFunc
}

// add gives sub an id if it has none.
func (s *subscriptions) add(sub *subscription, limit int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.byID[string(sub.id)] != nil:
		return vfs.Errorf(syscall.EEXIST, "this sub_id is in use; pick another, or leave it out")
	case len(s.byID) >= limit:
		return vfs.Errorf(syscall.EMFILE, "a connection has at most %d subscriptions; unsubscribe from some, or use a wider prefix", limit)
	case s.byID == nil:
		s.byID = map[string]*subscription{}
	}
	for sub.id == nil || s.byID[string(sub.id)] != nil {
		s.lastID++
		sub.id = jsontext.Value(`"s` + strconv.Itoa(s.lastID) + `"`)
	}
	s.byID[string(sub.id)] = sub
	return nil
}

// remove forgets the subscription with this id and returns it. With only set it
// leaves any other, which has taken over the id.
func (s *subscriptions) remove(id jsontext.Value, only *subscription) *subscription {
	s.mu.Lock()
	defer s.mu.Unlock()
	sub := s.byID[string(id)]
	if only == nil || sub == only {
		delete(s.byID, string(id))
	}
	return sub
}

// startPushing sends what next returns, from when the reply has gone out until the
// subscription ends. Then, or if it cannot start, it calls release.
func (c *conn) startPushing(req *request, r *reply, release func(), next func(context.Context) (*reply, error)) error {
	ctx, end := context.WithCancel(c.waits)
	sub := &subscription{req.SubID, end}
	if err := c.subs.add(sub, c.opts.MaxSubscriptions); err != nil {
		end()
		release()
		return err
	}
	r.subID = sub.id
	r.settle = func(bool) {
		c.subs.pumps.Go(func() {
			defer end()
			err := c.pump(ctx, sub, next)
			release()
			c.subs.remove(sub.id, sub)
			c.send(ctx, &reply{op: "end", subID: sub.id, pushed: true, err: err})
		})
	}
	return nil
}

func (c *conn) pump(ctx context.Context, sub *subscription, next func(context.Context) (*reply, error)) error {
	for {
		push, err := next(ctx)
		if err != nil {
			return err
		}
		if push.subID, push.pushed = sub.id, true; !c.send(ctx, push) {
			return errGone
		}
	}
}

func (c *conn) subscribe(req *request, r *reply) error {
	r.path = cmp.Or(req.Prefix, req.Path, "/")
	events, err := c.client.Subscribe(c.reads, r.path, vfs.SubscribeOptions{})
	if err != nil {
		return err
	}
	return c.startPushing(req, r, events.Close, func(ctx context.Context) (*reply, error) {
		event, err := events.Next(ctx)
		if err != nil {
			return nil, vfs.Errorf(syscall.ESHUTDOWN, "the filesystem has shut down")
		}
		return &reply{op: "event", event: &event}, nil
	})
}

func (c *conn) unsubscribe(req *request, _ *reply) error {
	if req.SubID == nil {
		return invalid("unsubscribe needs the sub_id that subscribe or follow replied with")
	}
	sub := c.subs.remove(req.SubID, nil)
	if sub == nil {
		return vfs.Errorf(syscall.ENOENT, "this connection has no subscription with this sub_id")
	}
	sub.end()
	return nil
}
