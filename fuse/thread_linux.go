package fuse

import (
	"math"
	"runtime"

	"golang.org/x/sys/unix"
)

// isolatedThread makes system calls on this process's own mount. It has a
// descriptor table of its own, without the FUSE device: otherwise a kill that
// found it waiting for an answer would leave the device open, and the thread
// waiting for ever. So what it runs can use none of the process's descriptors.
type isolatedThread struct {
	id    uint32
	calls chan func()
	done  chan error
}

func startIsolatedThread() (*isolatedThread, error) {
	t := &isolatedThread{calls: make(chan func()), done: make(chan error)}
	go t.serve(nil)
	return t, <-t.done
}

func (t *isolatedThread) serve(placed chan<- struct{}) {
	// The thread is changed for good, so it is left locked, to end with this.
	runtime.LockOSThread()
	if placed != nil {
		close(placed)
	}
	// The main thread never ends, and stands for the process in /proc/self.
	if unix.Gettid() == unix.Getpid() {
		defer runtime.UnlockOSThread()
		elsewhere := make(chan struct{})
		go t.serve(elsewhere)
		<-elsewhere
		return
	}
	t.id = uint32(unix.Gettid())
	err := dropDescriptors()
	if t.done <- err; err != nil {
		return
	}
	for call := range t.calls {
		call()
		t.done <- nil
	}
}

func (t *isolatedThread) run(call func()) {
	t.calls <- call
	<-t.done
}

func (t *isolatedThread) stop() { close(t.calls) }

// dropDescriptors keeps only those that the Go runtime may use on any thread.
func dropDescriptors() error {
	keep := map[int]bool{}
	highest := -1
	for fd, target := range descriptors("self") {
		if target == "anon_inode:[eventpoll]" || target == "anon_inode:[eventfd]" {
			keep[fd], highest = true, max(highest, fd)
		}
	}
	if err := unix.CloseRange(uint(highest+1), math.MaxUint32, unix.CLOSE_RANGE_UNSHARE); err != nil {
		return err
	}
	for fd := range highest {
		if !keep[fd] {
			_ = unix.Close(fd) // it need not be open
		}
	}
	return nil
}
