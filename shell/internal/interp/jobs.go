package interp

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

// job is a statement that runs in the background. Its id is no process's.
type job struct {
	id     int
	cancel context.CancelFunc
	done   chan struct{}
	status int // set before done is closed
}

// start runs child's life on a goroutine of its own, and then done.
func (r *runner) start(child *runner, life func(), done func(status int)) {
	s := r.session
	if s.jobs.Add(1) > int64(s.config.Jobs) {
		r.kill(ErrJobs)
	}
	s.running.Go(func() {
		status := child.live(life)
		s.jobs.Add(-1)
		done(status)
	})
}

// detached returns a subshell that may outlive the present statement. From now
// on it shares what r and its waiting parents have been changing in place.
func (r *runner) detached() *runner {
	child := r.subshell()
	child.parent = nil
	child.ownResults()
	for ; r != nil; r = r.parent {
		r.renew()
	}
	return child
}

func (r *runner) background(s *syntax.Stmt) {
	const weight = 256 // of what is kept for wait
	child := r.detached()
	j := &job{id: int(r.session.lastJob.Add(1)), done: make(chan struct{})}
	if r == r.session.root {
		child.ctx = r.session.background.Load().ctx
	}
	child.ctx, j.cancel = context.WithCancel(child.ctx)
	if child.input(0) == r.session.config.Stdin {
		child.replace(0, &descriptor{in: proc.Text(nil)})
	}
	r.jobs, r.lastJob, r.status = append(r.jobs, j), j.id, 0
	r.charge(weight)
	r.start(child, func() { child.foreground(s) }, func(status int) {
		j.status = status
		close(j.done)
	})
}

func isPipe(cmd syntax.Command) bool {
	b, ok := cmd.(*syntax.BinaryCmd)
	return ok && (b.Op == syntax.Pipe || b.Op == syntax.PipeAll)
}

// pipeline runs each stage in a subshell, from the last to the first.
func (r *runner) pipeline(cmd *syntax.BinaryCmd) {
	stages, joints := []*syntax.Stmt{cmd.Y}, []syntax.BinCmdOperator{cmd.Op}
	for isPipe(cmd.X.Cmd) && !cmd.X.Negated && len(cmd.X.Redirs) == 0 {
		cmd = cmd.X.Cmd.(*syntax.BinaryCmd)
		stages, joints = append(stages, cmd.Y), append(joints, cmd.Op)
	}
	stages = append(stages, cmd.X)
	children := make([]*runner, len(stages))
	for i := range stages {
		children[i] = r.subshell()
		children[i].ownResults()
		if i > 0 {
			reading, writing := newPipe()
			children[i-1].replace(0, reading)
			children[i].replace(1, writing)
			if joints[i-1] == syntax.PipeAll {
				children[i].replace(2, writing.retain())
			}
		}
	}
	statuses := make([]int, len(stages))
	var others sync.WaitGroup
	others.Add(len(stages) - 1)
	for i := 1; i < len(stages); i++ {
		r.start(children[i], func() { children[i].stmt(stages[i]) }, func(status int) {
			statuses[i] = status
			others.Done()
		})
	}
	statuses[0] = children[0].live(func() { children[0].stmt(stages[0]) })
	others.Wait()
	r.status = statuses[0]
	if i := slices.IndexFunc(statuses, func(s int) bool { return s != 0 }); i > 0 && r.has(optPipeFail) {
		r.status = statuses[i]
	}
	slices.Reverse(statuses)
	r.pipeStatus = statuses
}

// substituteProcess starts <(...) or >(...), joined by a pipe in memory.
func (r *runner) substituteProcess(ps *syntax.ProcSubst) string {
	child := r.detached()
	reading, writing := newPipe()
	ours, done := reading, make(chan struct{})
	var status int
	if ps.Op == syntax.CmdIn {
		child.replace(1, writing)
	} else {
		child.replace(0, reading)
		// What >(...) does is part of the command, and may be an action that fails.
		ours = writing
		closePipe := ours.close
		ours.close = func(ctx context.Context, killed bool) error {
			_ = closePipe(ctx, killed)
			if <-done; status != 0 && child.lostWrite {
				return proc.ErrReported
			}
			return nil
		}
	}
	r.start(child, func() { child.stmts(ps.Stmts) }, func(s int) {
		status = s
		close(done)
	})
	n := r.freeDescriptor()
	r.displace(n, ours)
	return "/dev/fd/" + strconv.Itoa(n)
}

func (r *runner) findJob(spec string) (*job, error) {
	text, byPlace := strings.CutPrefix(spec, "%")
	n, _ := strconv.Atoi(text)
	for i, j := range r.jobs {
		if byPlace && n == i+1 || !byPlace && n == j.id {
			return j, nil
		}
	}
	return nil, fmt.Errorf("%s: no such job", spec)
}

var noFlags = flags.New("+")

func (r *runner) wait(p *proc.Proc) error {
	f, err := p.Flags(noFlags)
	if err != nil {
		return err
	}
	if len(f.Operands) == 0 {
		for _, j := range r.jobs {
			j.await(p.Ctx)
		}
		r.jobs = nil
	}
	for _, spec := range f.Operands {
		j, err := r.findJob(spec)
		if err != nil {
			p.Trouble = proc.StatusNotFound
			return err
		}
		p.Status = j.await(p.Ctx)
	}
	return nil
}

func (j *job) await(ctx context.Context) int {
	select {
	case <-j.done:
		return j.status
	case <-ctx.Done():
		return proc.StatusTerminated
	}
}

// killJobs is kill, which knows only this shell's jobs and can only end them.
func (r *runner) killJobs(p *proc.Proc) error {
	specs, signal := p.Args, "TERM"
	if len(specs) > 1 && specs[0] == "-s" {
		specs, signal = specs[2:], specs[1]
	} else if len(specs) > 0 && strings.HasPrefix(specs[0], "-") {
		specs, signal = specs[1:], specs[0][1:]
	}
	if signal != "0" && !proc.IsFatalSignal(signal) {
		return fmt.Errorf("unsupported signal '%s'", signal)
	}
	if err := (flags.Set{Operands: specs}).Need(1, -1); err != nil {
		return err
	}
	for _, spec := range specs {
		j, err := r.findJob(spec)
		if err != nil {
			return err
		}
		select {
		case <-j.done:
			p.Fail(fmt.Errorf("%s: no such job", spec))
		default:
			if signal != "0" {
				j.cancel()
			}
		}
	}
	return nil
}
