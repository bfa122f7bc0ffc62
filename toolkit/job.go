package toolkit

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/skills-fs/skills-fs/shell"
)

// Status is the state of a job.
type Status string

// The states.
const (
	Running   Status = "RUNNING"
	Completed Status = "COMPLETED"
	Failed    Status = "FAILED"
	Aborted   Status = "ABORTED"
	Timeout   Status = "TIMEOUT"
)

// Job is a script as it is now.
type Job struct {
	JobID  string `json:"jobId"`
	Status Status `json:"status"`
	// Output is standard output and error together, or if Truncated their end.
	Output    string `json:"output"`
	Truncated bool   `json:"truncated"`
	// ExitCode is nil while the job runs.
	ExitCode *int `json:"exitCode"`
}

// Text is the output, and the status unless that is plain success.
func (j Job) Text() string {
	text := j.Output
	if j.Truncated {
		text = "[earlier output is cut]\n" + text
	}
	switch {
	case j.ExitCode == nil:
		return remark(text, "%s as jobId %s; use wait, status or abort", j.Status, j.JobID)
	case j.Status != Completed || text == "":
		return remark(text, "%s, exit code %d", j.Status, *j.ExitCode)
	}
	return text
}

// ShellInput is a script in bash syntax.
type ShellInput struct {
	Command string `json:"command"`
	// Timeout is the seconds after which the job is ended. Default [Options.JobTimeout].
	Timeout float64 `json:"timeout,omitempty"`
	// Background returns at once.
	Background bool `json:"background,omitempty"`
}

// Shell runs a script, and waits for it for [Options.Block]. The working directory
// and variables persist. If ctx ends during the wait, the script is aborted.
func (t *Toolkit) Shell(ctx context.Context, in ShellInput) (Job, error) {
	timeout, err := seconds(in.Timeout, t.opts.JobTimeout)
	switch {
	case err != nil:
		return Job{}, err
	case strings.TrimSpace(in.Command) == "":
		return Job{}, errorf(InvalidInput, "command is empty")
	case ctx.Err() != nil:
		return Job{}, coded(ctx.Err())
	case t.host != nil:
		if err := t.host.guard.script(in.Command, t.shell.Dir(), t.shell.Var); err != nil {
			return Job{}, err
		}
	}
	j, err := t.jobs.start(context.WithoutCancel(ctx), t.opts, func(ctx context.Context, out *tail) (Status, int) {
		result, err := t.shell.Exec(ctx, shell.Command{Script: in.Command, Timeout: timeout, Stdout: out, Stderr: out})
		switch {
		case err == nil:
			return Completed, 0
		case errors.Is(err, shell.ErrTime):
			return Timeout, result.ExitCode
		case errors.Is(err, context.Canceled):
			return Aborted, result.ExitCode
		}
		return Failed, result.ExitCode
	})
	if err != nil {
		return Job{}, err
	}
	if !in.Background && j.wait(ctx, t.opts.Block) != nil {
		j.abort()
		<-j.done
	}
	return j.now(), nil
}

// JobInput names a job.
type JobInput struct {
	JobID string `json:"jobId"`
}

// Status returns a job as it is now.
func (t *Toolkit) Status(_ context.Context, in JobInput) (Job, error) {
	j, err := t.jobs.find(in.JobID)
	if err != nil {
		return Job{}, err
	}
	return j.now(), nil
}

// Abort ends a job with the process groups of its programs, and waits for that.
// A job that has finished stays as it is.
func (t *Toolkit) Abort(ctx context.Context, in JobInput) (Job, error) {
	if j, err := t.jobs.find(in.JobID); err == nil {
		j.abort()
	}
	return t.Wait(ctx, WaitInput{JobID: in.JobID})
}

// WaitInput names a job to wait for.
type WaitInput struct {
	JobID string `json:"jobId"`
	// Timeout is the seconds to wait. Default [Options.Block].
	Timeout float64 `json:"timeout,omitempty"`
}

// Wait returns a job when it finishes, or still running when the time is up.
func (t *Toolkit) Wait(ctx context.Context, in WaitInput) (Job, error) {
	timeout, err := seconds(in.Timeout, t.opts.Block)
	if err != nil {
		return Job{}, err
	}
	j, err := t.jobs.find(in.JobID)
	if err == nil {
		err = j.wait(ctx, timeout)
	}
	if err != nil {
		return Job{}, coded(err)
	}
	return j.now(), nil
}

func seconds(n float64, otherwise time.Duration) (time.Duration, error) {
	const week = 7 * 24 * 60 * 60
	if n >= 0 && n <= week {
		return cmp.Or(time.Duration(n*float64(time.Second)), otherwise), nil
	}
	return 0, errorf(InvalidInput, "timeout is in seconds, from 0 to %d", week)
}
