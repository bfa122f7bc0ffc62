//go:build unix

package providerlocal_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	providerlocal "github.com/skills-fs/skills-fs/provider-local"
	"github.com/skills-fs/skills-fs/vfs"
)

type config = providerlocal.CommandConfig

func command(t *testing.T, cfg config) *providerlocal.Command {
	c, err := providerlocal.NewCommand(cfg)
	require.NoError(t, err)
	return c
}

func sh(script string) []string { return []string{"sh", "-c", script} }

func run(t *testing.T, cfg config, req vfs.Request) (string, error) {
	result, err := command(t, cfg).Call(t.Context(), req)
	return string(result), err
}

func TestBadCommandIsRefusedWithoutQuotingSecrets(t *testing.T) {
	for want, cfg := range map[string]config{
		"name a program": {},
		"NUL":            {Argv: []string{"a", "hunter2\x00"}},
		"timeout":        {Argv: sh(""), Timeout: -1},
		"env name":       {Argv: sh(""), Env: map[string]string{"A=hunter2": ""}},
		"env A":          {Argv: sh(""), Env: map[string]string{"A": "hunter2\x00"}},
	} {
		_, err := providerlocal.NewCommand(cfg)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestRequestIsOnStdinAndResultOnStdout(t *testing.T) {
	req := vfs.Request{Action: "a", Params: []byte(`{"text":"$(x) ` + strings.Repeat("é", 1<<19) + `"}`)}
	got, err := run(t, config{Argv: sh(`echo noise >&2; cat; printf '\000\377'`)}, req)
	require.NoError(t, err)
	assert.True(t, got == string(req.Body())+"\n\x00\xff")

	_, err = run(t, config{Argv: []string{"true"}}, req)
	assert.NoError(t, err, "a program need not read its input")
}

func TestArgumentsEnvironmentAndDirectory(t *testing.T) {
	t.Setenv("KEPT", "kept")
	t.Setenv("CHANGED", "old")
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "file"), []byte("here"), 0o600))
	cfg := config{Argv: append(sh(`echo "$0" $KEPT $CHANGED; cat file`), "$KEPT; *"), Env: map[string]string{"CHANGED": "new"}, Dir: dir}
	got, err := run(t, cfg, vfs.Request{})
	require.NoError(t, err)
	assert.Equal(t, "$KEPT; * kept new\nhere", got)
	assert.Equal(t, 15*time.Second, command(t, cfg).Timeout())
}

func TestProgramThatCannotStartIsEHOSTDOWN(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "crlf"), []byte("#!/bin/sh\r\ntrue\r\n"), 0o755))
	for want, cfg := range map[string]config{
		"check its #! line":               {Argv: []string{"./crlf"}, Dir: dir},
		"cannot start gone: no such file": {Argv: []string{filepath.Join(dir, "gone")}},
		"not found":                       {Argv: []string{"skills-fs-no-such-program"}},
		"working directory":               {Argv: sh(""), Dir: filepath.Join(dir, "gone")},
	} {
		_, err := run(t, cfg, vfs.Request{})
		require.ErrorContains(t, err, want)
		assert.ErrorIs(t, err, syscall.EHOSTDOWN)
		assert.NotErrorIs(t, err, os.ErrNotExist)
		assert.NotContains(t, err.Error(), dir)
	}
}

func TestFailureGivesTheEndOfStderr(t *testing.T) {
	for script, want := range map[string]string{
		`echo half; printf 'no\n\tway\377\n' >&2; exit 3`:         "\\(exit status 3\\): no way\uFFFD$",
		`yes noise | head -c 20000000 >&2; echo cause >&2; false`: `: \.\.\..{900,1000}.{0,24}cause$`,
		`echo half; kill -9 $$`:                                   `killed\) and wrote nothing`,
		`sleep 2 & echo cause >&2; exit 1`:                        `cause$`,
	} {
		got, err := run(t, config{Argv: sh(script)}, vfs.Request{})
		require.ErrorIs(t, err, syscall.EIO, script)
		assert.Regexp(t, want, err.Error())
		assert.Empty(t, got)
	}
}

func TestSecretsStayOutOfErrors(t *testing.T) {
	t.Setenv("APP_TOKEN", "ZEBRA-inherited")
	t.Setenv("APP_DB", "db://me:ZEBRA-password@db.invalid")
	env := map[string]string{"A": "ZEBRA-own-ZEBRA", "PEM": "ZEBRA-1\nZEBRA-2", "DEBUG": "1"}
	for script, want := range map[string]string{
		`echo 1 $A $PEM $APP_TOKEN ZEBRA-password`: "1 *** *** *** *** ***",
		`printf '%s%01018d' $A 0`:                  "...***000",
	} {
		_, err := run(t, config{Argv: sh(script + " >&2; false"), Env: env}, vfs.Request{})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "BRA")
	}
}

func TestOutputLimit(t *testing.T) {
	got, err := run(t, config{Argv: sh("printf 1234")}, vfs.Request{MaxResponse: 4})
	require.NoError(t, err)
	assert.Equal(t, "1234", got)
	for _, script := range []string{"printf 12345", "yes"} {
		_, err = run(t, config{Argv: sh(script)}, vfs.Request{MaxResponse: 4})
		assert.ErrorIs(t, err, syscall.EFBIG)
	}
}

func TestOutputThatAChildFinishesIsWhole(t *testing.T) {
	got, err := run(t, config{Argv: sh("echo early; (sleep 1; echo late) &")}, vfs.Request{})
	require.NoError(t, err)
	assert.Equal(t, "early\nlate\n", got)
}

func TestChildWithRedirectedOutputLivesOn(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "fifo"), 0o600))
	_, err := run(t, config{Argv: sh("(echo alive > fifo) > /dev/null &"), Dir: dir}, vfs.Request{})
	require.NoError(t, err)
	got, err := os.ReadFile(filepath.Join(dir, "fifo"))
	require.NoError(t, err)
	assert.Equal(t, "alive\n", string(got))
}

func TestDeadline(t *testing.T) {
	for script, want := range map[string]string{
		"sleep 600":           "did not finish in time",
		"exec >&-; sleep 600": "did not finish in time",
		"sleep 600 &":         "kept its standard output open",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			_, err := run(t, config{Argv: sh(script), Timeout: time.Second}, vfs.Request{Intent: vfs.IntentWrite})
			require.ErrorIs(t, err, syscall.ETIMEDOUT)
			assert.Regexp(t, want+".*outcome is unknown", err.Error())
		})
	}
}

// A FIFO reaches its end only when every process that holds it has gone.
func TestCancellingKillsTheWholeGroup(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "fifo"), 0o600))
	c := command(t, config{Argv: sh(`trap '' TERM INT HUP; exec 3> fifo; (sleep 600 & echo >&3; wait) & wait`), Dir: dir})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error)
	go func() {
		_, err := c.Call(ctx, vfs.Request{})
		done <- err
	}()
	fifo, err := os.Open(filepath.Join(dir, "fifo"))
	require.NoError(t, err)
	defer fifo.Close()
	_, err = fifo.Read(make([]byte, 1))
	require.NoError(t, err)

	cancel()
	assert.ErrorIs(t, <-done, syscall.EINTR)
	_ = fifo.SetReadDeadline(time.Now().Add(20 * time.Second)) // where it can, so that a survivor fails the test
	_, err = fifo.Read(make([]byte, 1))
	assert.ErrorIs(t, err, io.EOF)

	_, err = c.Call(ctx, vfs.Request{})
	assert.ErrorContains(t, err, "not started")
}

func TestCommandFeed(t *testing.T) {
	for _, c := range []struct {
		script string
		want   []string
		code   syscall.Errno
	}{
		{`printf 'a\r\n\nb'`, []string{"a", "", "b"}, 0},
		{`printf '%050000d\n' 0`, []string{strings.Repeat("0", 50_000)}, 0},
		{`printf 'a\nhal'; false`, []string{"a"}, syscall.EIO},
		{`printf 'a\n%050001d\n' 0`, []string{"a"}, syscall.EFBIG},
		{`cat /dev/zero`, nil, syscall.EFBIG},
	} {
		records, err := feed(t, command(t, config{Argv: sh(c.script), Timeout: time.Nanosecond}), 50_000)
		assert.Equal(t, c.code, vfs.Code(err), c.script)
		assert.Equal(t, c.want, records)
	}
}

func TestFeedEndsWhenEmitFails(t *testing.T) {
	full := errors.New("full")
	c := command(t, config{Argv: sh("echo a; sleep 600")})
	assert.Same(t, full, c.Feed(t.Context(), vfs.Request{}, func([]byte) error { return full }))
}

func TestFeedThatIsHeldUpLosesNothing(t *testing.T) {
	records := 0
	err := command(t, config{Argv: sh("yes | head -n 25000; false")}).Feed(t.Context(), vfs.Request{}, func([]byte) error {
		if records++; records == 1 {
			time.Sleep(time.Second) // until well after the exit
		}
		return nil
	})
	assert.ErrorIs(t, err, syscall.EIO)
	assert.Equal(t, 25_000, records)
}
