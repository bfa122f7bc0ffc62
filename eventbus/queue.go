package eventbus

// slot is a queued event. A gap is recorded on the event that follows it, so
// overflow markers need no room of their own.
type slot[T any] struct {
	path       string
	value      T
	weight     int64
	lostBefore uint64
}

// queue is a ring that grows to the longest backlog that it has had.
type queue[T any] struct {
	slots     []slot[T]
	head, len int
	weight    int64
	lost      uint64 // since the newest slot
}

func (q *queue[T]) empty() bool {
	return q.len == 0 && q.lost == 0
}

// push needs q.len to be under limit.
func (q *queue[T]) push(path string, value T, weight int64, limit int) {
	if q.len == len(q.slots) {
		grown := make([]slot[T], min(max(2*q.len, 4), limit))
		n := copy(grown, q.slots[q.head:])
		copy(grown[n:], q.slots[:q.head])
		q.slots, q.head = grown, 0
	}
	q.slots[q.index(q.len)] = slot[T]{path, value, weight, q.lost}
	q.len++
	q.weight += weight
	q.lost = 0
}

// pop needs a queue that is not empty.
func (q *queue[T]) pop(prefix string) Event[T] {
	gap := &q.lost
	if q.len > 0 {
		gap = &q.slots[q.head].lostBefore
	}
	if lost := *gap; lost > 0 {
		*gap = 0
		return Event[T]{Path: prefix, Lost: lost}
	}
	s := q.slots[q.head]
	q.slots[q.head] = slot[T]{}
	q.head = q.index(1)
	q.len--
	q.weight -= s.weight
	return Event[T]{Path: s.path, Value: s.value}
}

// index returns where the slot is that comes offset after the oldest.
func (q *queue[T]) index(offset int) int {
	i := q.head + offset
	if i >= len(q.slots) {
		i -= len(q.slots)
	}
	return i
}
