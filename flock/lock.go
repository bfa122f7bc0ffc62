package flock

import "container/list"

// lock is the state of one key. Who holds it is recorded by the owners.
type lock[K comparable] struct {
	mode    Mode
	holders int
	queue   *list.List // of *request[K]; nil until somebody waits
}

// request is an owner's place in the queue of a key. All its waiting calls for
// that key share it, so an owner never queues behind itself, nor holds a key
// while it waits for it. The mutex of the key's shard guards the fields.
type request[K comparable] struct {
	owner *Owner[K]
	calls [Exclusive + 1]int // waiting calls, by mode
	place *list.Element      // nil once settled
	err   error
	done  chan struct{} // closed once settled
}

// mode is the strongest that any of the calls asks for.
func (r *request[K]) mode() Mode {
	if r.calls[Exclusive] > 0 {
		return Exclusive
	}
	return Shared
}

func (l *lock[K]) allows(mode Mode) bool {
	return l.holders == 0 || (l.mode == Shared && mode == Shared)
}

func (l *lock[K]) first() *request[K] {
	if l.queue == nil || l.queue.Len() == 0 {
		return nil
	}
	return l.queue.Front().Value.(*request[K])
}

func (l *lock[K]) enqueue(o *Owner[K]) *request[K] {
	if l.queue == nil {
		l.queue = list.New()
	}
	r := &request[K]{owner: o, done: make(chan struct{})}
	r.place = l.queue.PushBack(r)
	return r
}

// settle ends a request with err, or grants it if err is nil and it has not been
// overtaken by a Close.
func (l *lock[K]) settle(key K, r *request[K], err error) {
	o := r.owner
	o.mu.Lock()
	if err == nil && o.isClosed() {
		err = ErrClosed
	}
	if err == nil {
		o.claims.set(key, nil)
		l.mode = r.mode()
		l.holders++
	} else {
		o.claims.delete(key)
	}
	o.mu.Unlock()
	l.queue.Remove(r.place)
	r.place, r.err = nil, err
	close(r.done)
}
