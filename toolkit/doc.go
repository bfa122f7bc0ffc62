// Package toolkit gives an agent fourteen tools over a tree: read, write, edit,
// ls, rm, mkdir, mv, cp, stat, search, shell, status, abort and wait.
//
// [New] puts them on a [vfs.Client] and reaches nothing on the host. [Open] puts
// them on a folder of the host, where the shell also runs real programs.
//
// Each tool is a method with typed input and a typed [Result]. [Toolkit.Call]
// runs one by name with JSON, and [Tools] describes them all. A result is
// bounded by [Options.MaxOutput] and says when it was cut. A failure is an
// [*Error] with a [Code].
//
// # Actions and streams
//
// Only write and shell perform actions, and only read and shell take from a
// stream. The tools and the shell share their results, so an action that one
// performed is read back through the other.
//
// # Jobs
//
// [Toolkit.Shell] waits for a script for a while, and then leaves it running as
// a job. A script that fails is no error: see [Job.Status].
//
// # Host programs
//
// Programs get a scrubbed environment and are confined by Landlock; the calling
// process is not. Landlock does not cover the network, nor the modes, owners and
// times of files. See [Programs].
package toolkit
