package fuse

import (
	"bytes"

	"golang.org/x/sys/unix"
)

// huntsForFreeName reports whether the caller is trying name after name to make
// a temporary file, as sed -i does. Beside a parameter every name exists, so
// the kernel would answer each try with EEXIST, and the C library tries 238,328
// times. A lookup does not say what it is for, so now and then /proc is asked.
func (r *request) huntsForFreeName() bool {
	const every = 32
	if r.freshNames.Add(1)%every != 0 {
		return false
	}
	call := bytes.Fields(readProc(r.Pid, "syscall"))
	if len(call) < 4 {
		return false
	}
	const exclusive = unix.O_CREAT | unix.O_EXCL
	return number(call[0], 10) == unix.SYS_OPENAT && number(call[3], 0)&exclusive == exclusive
}
