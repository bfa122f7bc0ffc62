package providermcp

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// patience is how long a server gets to end after its input has, and again
	// after SIGTERM.
	patience = time.Second
	// linger is how long what a server left behind may hold its pipes.
	linger = 250 * time.Millisecond
)

// process is one run of a server, and all that it starts.
type process struct {
	name          string
	cmd           *exec.Cmd
	stdin, stdout *os.File
	stderr        *tail
	group         *group
	stop          func() // returns when it has ended

	signalled atomic.Bool
	exited    chan struct{}
}

func startProcess(cfg Config) (*process, error) {
	cmd := exec.Command(cfg.Command[0], cfg.Command[1:]...)
	p := &process{name: filepath.Base(cfg.Command[0]), cmd: cmd, stderr: &tail{}, exited: make(chan struct{})}
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = cfg.Dir, p.stderr, linger
	cmd.Env = cmd.Environ()
	for name, value := range cfg.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	// The pipes are ours, since exec would close its own before the last answer is read.
	childIn, stdin, inErr := os.Pipe()
	stdout, childOut, outErr := os.Pipe()
	defer childIn.Close()
	defer childOut.Close()
	cmd.Stdin, cmd.Stdout, p.stdin, p.stdout = childIn, childOut, stdin, stdout
	err := cmp.Or(inErr, outErr)
	if err == nil {
		p.group, err = startInGroup(cmd)
	}
	if err != nil {
		_, _ = stdin.Close(), stdout.Close()
		if _, dirErr := os.Stat(cfg.Dir); cfg.Dir != "" && dirErr != nil {
			err = errors.New("its working directory does not exist") // exec blames the program
		}
		return nil, fmt.Errorf("cannot start %s: %w", p.name, cmp.Or(errors.Unwrap(err), err))
	}
	p.stop = sync.OnceFunc(p.shutDown)
	go func() {
		_ = cmd.Wait() // ProcessState tells the rest
		p.group.release()
		_ = stdout.SetReadDeadline(time.Now().Add(patience)) // a child may have left the group with it
		close(p.exited)
	}()
	return p, nil
}

// shutDown takes the steps that the protocol asks for.
func (p *process) shutDown() {
	defer p.stdout.Close()
	_ = p.stdin.Close()
	for _, signal := range []func(){p.group.terminate, p.group.kill, func() {}} {
		if p.endsWithin(patience) {
			return
		}
		p.signalled.Store(true)
		signal()
	}
}

func (p *process) endsWithin(d time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(d):
		return false
	}
}

// exit describes how the program ended, if it has or is about to without a signal from us.
func (p *process) exit() (status string, byItself bool) {
	if !p.endsWithin(2*linger) || p.signalled.Load() {
		return "", false
	}
	return p.cmd.ProcessState.String(), true
}
