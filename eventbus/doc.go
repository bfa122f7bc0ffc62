// Package eventbus is in-process publish and subscribe by path prefix.
//
// # Prefixes
//
// A path is segments separated by slashes, and a prefix matches whole segments:
// "/a" matches "/a" and "/a/b", but not "/ab". Empty segments do not count, so
// "a", "/a" and "/a/" are one prefix, and "" and "/" match everything. No segment
// is special, not even "." or "..".
//
// # Slow subscribers
//
// A publisher never waits for a subscriber. Each subscription has a bounded
// queue; an event that does not fit is lost to that subscription alone, which
// finds an overflow marker ([Event.Lost]) in its place. So a subscriber always
// knows whether it has seen everything, and from where on it has not.
//
// # Order
//
// If one Publish returns before another begins, every subscriber sees them in
// that order. Concurrent ones may reach different subscribers in different orders.
//
// The bus starts no goroutines.
package eventbus
