package ringbuf

import "context"

// waiter is a blocked Put or Take. Whoever makes it possible completes the call
// on its behalf, so that no newcomer can get in between.
type waiter[T any] struct {
	ready chan struct{} // receives once, after the call is settled

	// Guarded by Buffer.mu until the call is settled.
	entry      entry[T] // what a Put brings, or a Take receives
	err        error
	settled    bool
	prev, next *waiter[T]
}

// line is a queue of waiters that any of them can leave.
type line[T any] struct{ head, tail *waiter[T] }

func (l *line[T]) push(w *waiter[T]) {
	w.prev, w.next = l.tail, nil
	if l.tail == nil {
		l.head = w
	} else {
		l.tail.next = w
	}
	l.tail = w
}

func (l *line[T]) remove(w *waiter[T]) {
	if w.prev == nil {
		l.head = w.next
	} else {
		w.prev.next = w.next
	}
	if w.next == nil {
		l.tail = w.prev
	} else {
		w.next.prev = w.prev
	}
}

// wait joins l and returns the outcome. It is entered with b.mu held, and
// releases it.
func (b *Buffer[T]) wait(ctx context.Context, l *line[T], e entry[T]) (T, error) {
	w, ok := b.waiters.Get().(*waiter[T])
	if !ok {
		w = &waiter[T]{ready: make(chan struct{}, 1)}
	}
	w.entry = e
	l.push(w)
	b.mu.Unlock()

	if done := ctx.Done(); done == nil {
		<-w.ready
	} else {
		select {
		case <-w.ready:
		case <-done:
			b.cancel(l, w, ctx.Err())
			<-w.ready
		}
	}
	item, err := w.entry.item, w.err
	*w = waiter[T]{ready: w.ready}
	b.waiters.Put(w)
	return item, err
}

// cancel fails w, unless its call has already been completed.
func (b *Buffer[T]) cancel(l *line[T], w *waiter[T], err error) {
	b.lock()
	defer b.unlock()
	if !w.settled {
		b.settle(l, w, err)
		b.admitWriters() // smaller items may have waited behind this one
	}
}

// settle ends w's call with err. The waiter wakes at unlock.
func (b *Buffer[T]) settle(l *line[T], w *waiter[T], err error) {
	l.remove(w)
	w.err, w.settled = err, true
	b.waking.push(w)
}

// unlock releases b.mu and only then wakes the settled waiters, since waking a
// goroutine can cost a system call.
func (b *Buffer[T]) unlock() {
	w := b.waking.head
	if w != nil {
		b.waking = line[T]{}
	}
	b.mu.Unlock()
	for w != nil {
		next := w.next
		w.ready <- struct{}{}
		w = next
	}
}
