package ringbuf

import "sync"

const chunkLen = 64

// entry keeps an item's weight, so that the accounts balance even if the item
// changes while it is stored.
type entry[T any] struct {
	item   T
	weight int64
}

type chunk[T any] struct {
	entries [chunkLen]entry[T]
	next    *chunk[T]
}

// deque is a chain of chunks. Emptied chunks come round again through a pool, so
// a busy buffer allocates nothing, and an idle one gives its memory back.
type deque[T any] struct {
	head, tail *chunk[T]
	first      int // index in head of the oldest entry
	end        int // index in tail after the newest entry
	len        int
	weight     int64
	spare      sync.Pool
}

func (d *deque[T]) newChunk() *chunk[T] {
	if c, ok := d.spare.Get().(*chunk[T]); ok {
		return c
	}
	return new(chunk[T])
}

func (d *deque[T]) pushBack(e entry[T]) {
	if d.tail == nil {
		d.tail = d.newChunk()
		d.head = d.tail
	} else if d.end == chunkLen {
		d.tail.next = d.newChunk()
		d.tail, d.end = d.tail.next, 0
	}
	d.tail.entries[d.end] = e
	d.end++
	d.len++
	d.weight += e.weight
}

func (d *deque[T]) pushFront(e entry[T]) {
	if d.len == 0 {
		d.pushBack(e)
		return
	}
	if d.first == 0 {
		c := d.newChunk()
		c.next = d.head
		d.head, d.first = c, chunkLen
	}
	d.first--
	d.head.entries[d.first] = e
	d.len++
	d.weight += e.weight
}

// frontWeight and popFront need a deque that is not empty.
func (d *deque[T]) frontWeight() int64 { return d.head.entries[d.first].weight }

func (d *deque[T]) popFront() T {
	c := d.head
	e := c.entries[d.first]
	c.entries[d.first] = entry[T]{}
	d.first++
	d.len--
	d.weight -= e.weight
	if d.len == 0 {
		d.first, d.end = 0, 0
	} else if d.first == chunkLen {
		d.head, d.first, c.next = c.next, 0, nil
		d.spare.Put(c)
	}
	return e.item
}

func (d *deque[T]) items() []T {
	items := make([]T, d.len)
	c, at := d.head, d.first
	for i := range items {
		if at == chunkLen {
			c, at = c.next, 0
		}
		items[i] = c.entries[at].item
		at++
	}
	return items
}
