package cluster

import "slices"

// claim is one owner's place in the line for a key.
type claim struct {
	ID     string `json:"id"`
	Lease  string `json:"lease"` // the key of its host's lease
	Shared bool   `json:"shared,omitempty"`
}

// claims is a line. Who holds the key follows from the order alone, so a
// release grants without a word to anyone, and no change takes a grant away.
type claims []claim

// holders is how many at the front hold the key. Slots is 1 for a lock.
func (cs claims) holders(slots int) int {
	shared := slices.IndexFunc(cs, func(c claim) bool { return !c.Shared })
	if shared < 0 {
		return len(cs)
	}
	return min(len(cs), max(shared, slots))
}

func (cs claims) index(id string) int {
	return slices.IndexFunc(cs, func(c claim) bool { return c.ID == id })
}

func (cs claims) grants(id string, slots int) bool {
	i := cs.index(id)
	return i >= 0 && i < cs.holders(slots)
}

func (cs claims) without(id string) claims {
	return slices.DeleteFunc(slices.Clone(cs), func(c claim) bool { return c.ID == id })
}

// admit returns the line with c in it, in place of the claim held, if there is
// one. It changes nothing if c is there already, or would have to wait and may not.
func (cs claims) admit(c claim, held string, slots int, wait bool) (next claims, changed bool) {
	if cs.index(c.ID) >= 0 {
		return cs, false
	}
	if i := cs.index(held); i >= 0 && (c.Shared || cs.holders(slots) == 1) {
		return slices.Replace(slices.Clone(cs), i, i+1, c), true
	}
	// An upgrade that waits gives up its lock, or two would wait for each other.
	if next = append(cs.without(held), c); wait || next.grants(c.ID, slots) {
		return next, true
	}
	return cs, false
}
