// Package flock is an in-process table of advisory shared and exclusive locks,
// by key, that behave like those of flock(2).
//
// A lock belongs to an [Owner], which stands for an open file, a connection or
// a job, and not to a goroutine. Closing the owner releases all its locks. The
// table keeps nothing for a key that nobody holds.
//
// # Fairness
//
// Waiters are served in the order that they came. A waiting exclusive request
// holds back later shared ones, so readers cannot starve a writer.
//
// # Conversion
//
// Locks do not nest. An owner that locks a key again converts its lock to the
// new mode, and one Unlock releases it. A downgrade is atomic, and so is an
// upgrade by the only holder. A Lock that must wait to upgrade first gives up its
// shared lock, which is why two upgraders cannot deadlock: another owner may hold
// the key in between, and if the wait fails the owner holds nothing. TryLock
// never gives up a lock.
//
// # Contexts
//
// A context bounds waiting and nothing else. A Lock that need not wait never
// consults it, and so succeeds even if the context has ended.
package flock
