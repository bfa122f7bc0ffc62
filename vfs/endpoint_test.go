package vfs_test

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

type patientSpy struct{ *spy }

func (patientSpy) Timeout() time.Duration { return time.Minute }

func TestEveryCallHasADeadline(t *testing.T) {
	bubble(t, "though the provider ignores it", func(t *testing.T) {
		r := newRig(t, queryAt("/get"), listAt("/dir"), with(serial(actionAt("/send")), func(e *mountEntry) { e.Timeout = time.Second }))
		require.NoError(t, r.fs.AddProvider("patient", patientSpy{r.spy}))
		require.NoError(t, r.fs.Mount(with(queryAt("/slow"), func(e *mountEntry) { e.Provider = "patient" })))
		never := make(chan struct{})
		defer close(never)
		r.does(func(context.Context, vfs.Request) ([]byte, error) { <-never; return nil, nil })
		takes := func(want time.Duration, words string, do func() error) {
			start := time.Now()
			r.fails(syscall.ETIMEDOUT, do(), words)
			assert.Equal(t, want, time.Since(start))
		}
		takes(vfs.DefaultTimeout, "try again", func() error { return r.readErr("/get") })
		takes(vfs.DefaultTimeout, "try again", func() error { return storedErr(r.ReadDir(bg, "/dir")) })
		takes(time.Minute, "patient", func() error { return r.readErr("/slow") })
		takes(time.Second, "may or may not", func() error { return r.put("/send", "{}") })

		r.fails(syscall.EINTR, r.session(1).beginWrite("/send", "{}").interrupt())
		time.Sleep(2 * time.Second)
		assert.Contains(t, r.session(1).text("/send"), "ETIMEDOUT")
	})
	bubble(t, "and a read ends with its reader", func(t *testing.T) {
		r := newRig(t, serial(queryAt("/get")))
		r.stalls()
		first := r.beginRead("/get")
		r.fails(syscall.EINTR, r.beginRead("/get").interrupt())
		r.fails(syscall.EINTR, first.interrupt())
		r.does(nil)
		start := time.Now()
		r.reads("/get", "{}")
		assert.Zero(t, time.Since(start))
		assert.Contains(t, r.text("/sys/status"), `"failures": 0`)
	})
}

func TestHowAProviderFails(t *testing.T) {
	r := rigWith(t, vfs.Config{Limits: vfs.Limits{Response: 4}}, queryAt("/get"), actionAt("/send"))
	check := func(code syscall.Errno, words string) {
		t.Helper()
		before := len(r.seen())
		for _, err := range []error{r.readErr("/get"), r.put("/send", "{}"), push(bg, r.writer("/send"), "{}")} {
			r.fails(code, err, words)
			assert.NotErrorIs(t, err, syscall.EINTR)
			assert.NotErrorIs(t, err, syscall.EAGAIN)
		}
		assert.Len(t, r.seen(), before+3)
	}
	r.failsWith(fmt.Errorf("wrapped: %w", vfs.Errorf(syscall.ENOENT, "no such user")))
	check(syscall.ENOENT, "no such user")
	for _, err := range []error{
		vfs.Errorf(syscall.EINTR, "x"), vfs.Errorf(syscall.EAGAIN, "x"), vfs.Errorf(syscall.ESTALE, "x"), vfs.Errorf(0, "x"),
		syscall.EINTR, syscall.EAGAIN, context.Canceled, os.ErrNotExist,
	} {
		r.failsWith(err)
		check(syscall.EIO, err.Error())
	}
	r.failsWith((*vfs.Error)(nil))
	check(syscall.EIO, "nil")
	r.does(func(context.Context, vfs.Request) ([]byte, error) { panic("oops") })
	check(syscall.EIO, "crashed: oops")
	r.does(func(context.Context, vfs.Request) ([]byte, error) { runtime.Goexit(); return nil, nil })
	check(syscall.EIO, "without an answer")
	r.says("12345")
	check(syscall.EFBIG, "limit of 4")
	assert.Contains(t, r.text("/sys/error"), "the action was performed")
}

func TestACallerThatYieldsKeepsDeadlinesAndInterruptions(t *testing.T) {
	bubble(t, "", func(t *testing.T) {
		r := newRig(t, queryAt("/status"))
		caller := r.fs.Owner()
		caller.Yields = true
		r = r.by(caller)

		var kept context.Context
		r.does(func(ctx context.Context, _ vfs.Request) ([]byte, error) { kept = ctx; return []byte("quick"), nil })
		r.reads("/status", "quick")
		synctest.Wait()
		deadline, _ := kept.Deadline()
		require.Equal(t, vfs.DefaultTimeout, time.Until(deadline))
		require.ErrorIs(t, kept.Err(), context.Canceled, "a context that is first asked after its call has ended")

		deaf := make(chan struct{})
		defer close(deaf)
		r.does(func(context.Context, vfs.Request) ([]byte, error) { <-deaf; return nil, nil })
		r.fails(syscall.EINTR, r.beginRead("/status").interrupt())
		r.fails(syscall.ETIMEDOUT, r.readErr("/status"))
	})
}
