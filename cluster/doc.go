// Package cluster makes one tree of filesystems on many hosts, on NATS
// JetStream. It has no consensus, replication or membership of its own.
//
// Make a [Cluster] with [New] and put it in [vfs.Config]. It connects when the
// filesystem is made, and disconnects when that is closed.
//
// # Streams
//
// A mount with [vfs.MountEntry.Shared] is a JetStream work queue with one
// consumer, from which all hosts pull. Nothing is fetched ahead of a reader. A
// write returns once it is stored. A record is acknowledged when its reader
// reads again or closes the file, so a host that dies loses none, and the one
// that it was handing over may come twice.
//
// # Leases
//
// Each host keeps one lease in a key-value bucket, and renews it ten times in
// [Options.Lease]. A lock is a key that lists claims in order, each under its
// host's lease, and changes only by compare-and-set. A host stops trusting its
// lease three quarters of that time after it sent the last renewal that was
// stored. Others revoke it once they have seen it unchanged for the whole time.
// No two clocks are ever compared.
//
// # Events
//
// Events and cache invalidations are plain NATS messages, numbered by their
// sender. A host that may have missed one drops its cache and gives its
// subscribers an overflow event.
//
// # Outages
//
// With no connection, operations fail at once with EHOSTDOWN. With one, they
// wait for as long as NATS may need to elect a leader. All recovers by itself.
package cluster
