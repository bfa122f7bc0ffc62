package toolkit

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/skills-fs/skills-fs/shell"
	"github.com/skills-fs/skills-fs/vfs"
)

// Options configures a toolkit. The zero value is right for most uses.
type Options struct {
	// MaxOutput is the bytes of content in one result. Default 64 KiB.
	MaxOutput int
	// StreamWait is how long read waits for a stream's first record. Default 5 s.
	StreamWait time.Duration
	// Block is how long shell waits before its script becomes a job. Default 15 s.
	Block time.Duration
	// JobTimeout ends a job that sets no timeout of its own. Default 10 minutes.
	JobTimeout time.Duration
	// MaxJobs is how many jobs may run at once. Default 16.
	MaxJobs int
	// History is how many finished jobs are remembered. Default 64.
	History int
	// Env holds more variables for the shell and its programs.
	Env map[string]string

	// Programs says whether a workspace runs host programs. [New] never does.
	Programs Programs
	// Readable lists more host files and folders that programs may read.
	Readable []string
}

func (o Options) withDefaults() (Options, error) {
	if min(o.MaxOutput, o.MaxJobs, o.History) < 0 || min(o.StreamWait, o.Block, o.JobTimeout) < 0 {
		return o, errorf(InvalidInput, "a limit in the options is negative; leave it zero for the default")
	}
	o.MaxOutput = cmp.Or(o.MaxOutput, 64<<10)
	o.StreamWait = cmp.Or(o.StreamWait, 5*time.Second)
	o.Block = cmp.Or(o.Block, 15*time.Second)
	o.JobTimeout = cmp.Or(o.JobTimeout, 10*time.Minute)
	o.MaxJobs = cmp.Or(o.MaxJobs, 16)
	o.History = cmp.Or(o.History, 64)
	return o, nil
}

// Toolkit is one agent's tools, shell and jobs. It is safe for concurrent use.
type Toolkit struct {
	client vfs.Client
	opts   Options
	shell  *shell.Shell
	jobs   jobTable
	root   string     // where relative paths start, and what no path leaves
	host   *workspace // nil unless opened on a host folder
	close  func() error
}

// New returns the tools over the tree as client sees it. Relative paths start at
// its root.
func New(ctx context.Context, client vfs.Client, opts Options) (*Toolkit, error) {
	return assemble(ctx, client, opts, shell.Options{Dir: "/", Env: opts.Env}, nil)
}

func assemble(ctx context.Context, client vfs.Client, opts Options, setup shell.Options, host *workspace) (*Toolkit, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	caller := client.Caller()
	caller.Origin = cmp.Or(caller.Origin, "toolkit")
	sh, err := shell.New(ctx, client.FileSystem().As(caller), setup)
	if err != nil {
		return nil, coded(err)
	}
	// With any other client, the shell would prefer its own older result to a tool's.
	t := &Toolkit{client: sh.Client(), opts: opts, shell: sh, root: setup.Dir, host: host}
	t.close = sync.OnceValue(func() error {
		t.jobs.close()
		if host == nil {
			return nil
		}
		return host.close()
	})
	return t, nil
}

// Client returns the tree as the tools see it, with their results.
func (t *Toolkit) Client() vfs.Client { return t.client }

// Close aborts the jobs, waits for them, and removes a workspace's temp folder.
func (t *Toolkit) Close() error { return t.close() }
