// Package vfs turns an application's capabilities into files. Reading a file
// queries a [Provider], writing one performs an action, and listing a folder
// shows what is there.
//
// A [FileSystem] holds a table of mounts, each described by a [MountEntry]. A
// [Client] is that tree as one [Caller] sees it, and has all the operations; the
// FileSystem itself is the client of the tree's owner. Front ends translate
// their protocol to these calls and decide nothing themselves.
//
// # Promises
//
//   - Looking never acts. No stat, listing or read performs an action, and only
//     the unlisted views of a stream take from it.
//   - One open, one snapshot. Opening an api file for reading makes one provider
//     call, and the handle serves exactly those bytes.
//   - One payload, one action, however the writer splits it. A JSON payload
//     commits in the write that completes it, any other in [Handle.Commit].
//   - A failure is an [Error], with a POSIX code and a reason.
//   - Nothing hangs. Each provider call has a deadline, and each wait ends with
//     its context.
//
// # Hazards
//
// An action that has started is not stopped by its caller's context, since it
// may already have happened. The caller gets EINTR, and the outcome is kept for
// it, in the action file and under /sys.
//
// [Handle.Close] commits what was written. A front end whose writer has gone
// away midway must call [Handle.Abort].
//
// # Guidance and skills
//
// The tree explains itself. Each folder on the way to an api file or a stream has
// a generated AGENTS.md, and an api file that takes writes has an unlisted
// NAME.help, which an unused action file also reads as. [SkillMounts] adds
// skills, [DefaultSkill] is one for any tree, and [Client.SkillFolder] renders one
// to be installed. All this text is made for its reader, and calls no provider.
//
// # Reloading
//
// The table is immutable. [FileSystem.Reload] swaps in a whole new one or
// changes nothing, and operations under way finish on the table that they
// started with.
package vfs
