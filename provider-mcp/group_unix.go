//go:build unix

package providermcp

import (
	"os/exec"
	"sync"
	"syscall"
)

// watch ends its own process group when its input ends, which it does however
// this process dies. The kernel's parent-death signal would reach a launcher such
// as npx, but not the server below it.
const watch = `trap '' TERM HUP; read _; kill -TERM 0; sleep 1; kill -KILL 0`

// group is the process group of a server.
type group struct {
	watcher *exec.Cmd // nil on a system with no shell, where the server leads

	mu sync.Mutex
	id int // guarded by mu; zero once the number may be another group's
}

func startInGroup(cmd *exec.Cmd) (*group, error) {
	g := &group{}
	watcher := exec.Command("/bin/sh", "-c", watch)
	watcher.Dir, watcher.SysProcAttr = "/", &syscall.SysProcAttr{Setpgid: true}
	if _, err := watcher.StdinPipe(); err == nil && watcher.Start() == nil {
		g.watcher, g.id = watcher, watcher.Process.Pid
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	if err := cmd.Start(); err != nil {
		g.release()
		return nil, err
	}
	if g.watcher == nil {
		g.id = cmd.Process.Pid
	}
	return g, nil
}

func (g *group) terminate() { g.signal(syscall.SIGTERM) }
func (g *group) kill()      { g.signal(syscall.SIGKILL) }

func (g *group) signal(signal syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.id != 0 {
		_ = syscall.Kill(-g.id, signal) // it fails if all have ended
	}
	if signal == syscall.SIGKILL {
		g.id = 0
	}
}

// release ends whatever is left of the group.
func (g *group) release() {
	g.kill()
	if g.watcher != nil {
		_ = g.watcher.Wait() // it was killed
	}
}
