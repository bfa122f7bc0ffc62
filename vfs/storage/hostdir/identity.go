//go:build unix

package hostdir

import "sync"

const inodeBits = 48

// identities folds a device and an inode number into one ID. The low bits of
// the inode stay, and the rest is numbered in the order that it is met.
type identities struct {
	home uint64 // the root's device, whose usual inodes are their own IDs

	mu     sync.Mutex
	ranges map[[2]uint64]uint64 // by device and high bits; guarded by mu
}

// of gives zero, no identity, rather than one that another file may have.
func (ids *identities) of(device, inode uint64) uint64 {
	key := [2]uint64{device, inode >> inodeBits}
	if key == [2]uint64{ids.home, 0} {
		return inode
	}
	ids.mu.Lock()
	defer ids.mu.Unlock()
	number, ok := ids.ranges[key]
	if !ok {
		number = uint64(len(ids.ranges)) + 1
		if number >= 1<<(64-inodeBits) {
			return 0
		}
		if ids.ranges == nil {
			ids.ranges = map[[2]uint64]uint64{}
		}
		ids.ranges[key] = number
	}
	return number<<inodeBits | inode&(1<<inodeBits-1)
}
