// Package assemble turns a configuration into a running filesystem, with its
// providers, metrics, audit log and skills. It is all that the command line and
// the language bindings share; they add only their front ends.
//
// # Life
//
// [Open] gives an [Instance], whose FS is handed to front ends. Once they are
// serving, [Instance.WriteSkills] tells agents where. [Instance.Reload] reads the
// configuration again, and changes nothing if it is broken. [Instance.Shutdown]
// lets started actions finish and closes the providers.
//
// # Kernel mounts
//
// A process that enters its own mount can wait for itself for ever. So with
// [Options.MountPoint] set, a configuration that names anything there is refused,
// at the start and at each reload, before the path is touched. The exception is
// skillsRoot, which [Instance.HoldSkillsRoot] opens before the mount covers it.
package assemble
