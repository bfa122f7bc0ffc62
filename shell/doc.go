// Package shell runs bash scripts over a [vfs.Client], inside the process. It
// gives an agent with no mount and no sandbox ls, cat, echo > and some eighty
// other commands, and reaches nothing on the host: no file, program, user or
// environment variable.
//
// A [Shell] keeps a working directory, variables and functions from one script
// to the next. [Shell.Run] runs a script and collects its output, [Shell.Exec]
// also takes input and streams to writers, and [Shell.Interact] reads commands
// from a user.
//
// # Arguments
//
// Never build a script from text that you did not write. Pass it as an argument,
// which is $1, $2 and so on and is never split or globbed, or use [Template].
//
// # Actions
//
// Writing to a file may perform an action, so the shell is stricter than bash:
//
//   - An error in writing or closing a redirection fails the command, with the
//     provider's reason on standard error.
//   - A command that is killed or times out performs no action with the part of a
//     payload that it had written, even through a pipeline.
//   - A script with a syntax error does not run at all.
//   - Commands that walk a tree never take from a stream.
//
// Each shell is its own results session, and so is each of its background jobs:
// reading an action file gives the result of its own last write.
//
// # Limits
//
// [Limits] bounds time, output, memory and recursion. A script that passes one
// is ended, and the error says which.
package shell
