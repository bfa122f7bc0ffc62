package memory

import (
	"sync/atomic"
	"syscall"
)

// What the bookkeeping of an entry takes from the heap, rounded up.
const (
	nodeCost   = 256
	folderCost = 256 // beside nodeCost
	nameCost   = 160 // beside the name's bytes
)

// quota counts the bytes in use.
type quota struct {
	capacity, used atomic.Int64
}

// take claims n bytes, or returns -n of them, which never fails.
func (q *quota) take(n int64) error {
	for n != 0 {
		used := q.used.Load()
		if n > 0 && n > q.capacity.Load()-used {
			return syscall.ENOSPC
		}
		if q.used.CompareAndSwap(used, used+n) {
			break
		}
	}
	return nil
}

func (q *quota) give(n int64) { q.used.Add(-n) }

func costOfName(base string) int64 { return nameCost + int64(len(base)) }
