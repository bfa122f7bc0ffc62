package shell_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skills-fs/skills-fs/shell"
)

func TestStatePersists(t *testing.T) {
	sh := newShell(t, plainTree(t), shell.Options{Env: map[string]string{"A": "1"}})
	run(t, sh, `mkdir -p d/e; cd d; x=(a b); f() { echo $A ${x[1]} $PWD; }; set -e; exit 3`)
	assert.Equal(t, "1 b /d\n", run(t, sh, `false; f`).Text())
	assert.Equal(t, "/d", sh.Dir())

	result, err := sh.Exec(t.Context(), shell.Command{Script: `f; y=2`, Dir: "e", Env: map[string]string{"A": "once"}})
	require.NoError(t, err)
	assert.Equal(t, "once b /d/e\n", result.Text())
	assert.Equal(t, "1 b /d\n", run(t, sh, `f`).Text())
	y, set := sh.Var("y")
	assert.True(t, set)
	assert.Equal(t, "2", y)

	_, err = sh.Exec(t.Context(), shell.Command{Script: `rm -r *`, Dir: "missing"})
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestScriptsRunSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sh := newShell(t, plainTree(t), shell.Options{})
		run(t, sh, `mkdir d; gone=1 a=(0)`)
		var slow sync.WaitGroup
		slow.Go(func() { run(t, sh, `a[0]=slow; unset gone; sleep 5`) })
		synctest.Wait()
		assert.Equal(t, "0\n", run(t, sh, `echo $a; cd d; b=quick`).Text())
		slow.Wait()
		assert.Equal(t, "slow quick /d\n", run(t, sh, `echo $a $b $gone $PWD`).Text())
	})
}

func TestResultAndError(t *testing.T) {
	sh := newShell(t, plainTree(t), shell.Options{})
	result, err := sh.Run(t.Context(), `printf '[1,\r\n2]\n'; echo oops >&2; exit 3`)
	failure, ok := errors.AsType[*shell.ShellError](err)
	require.True(t, ok)
	assert.Equal(t, result, failure.Result)
	assert.EqualError(t, err, "exit status 3: oops")
	assert.Equal(t, []string{"[1,", "2]"}, result.Lines())
	var numbers []int
	require.NoError(t, result.JSON(&numbers))
	assert.Equal(t, []int{1, 2}, numbers)
}

func TestArgumentsStayText(t *testing.T) {
	sh := newShell(t, plainTree(t), shell.Options{})
	run(t, sh, `touch file`)
	pieces := rapid.SampledFrom([]string{" ", "\n", "*", "$x", "$(ls)", "`ls`", `"`, "'", `\`, ";", "{a,b}", "~", "EOF", "\xff", "é", "#", "\ufdd00\ufdd1"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		for _, c := range []shell.Command{
			{Script: `printf '<%s>' $1`, Args: []string{text}},
			{Script: `printf '<%s>' $@`, Args: []string{text}},
			shell.Template([]string{`printf '<%s>' `}, []string{text}),
			shell.Template([]string{`printf %s "<`, `>"`}, []string{text}),
			shell.Template([]string{`printf %s '<`, `>'`}, []string{text}),
			shell.Template([]string{`printf %s `, ""}, []string{"<", text, ">"}),
			shell.Template([]string{"head -c -1 <<EOF\n<", ">\nEOF"}, []string{text}),
			shell.Template([]string{"head -c -1 <<'EOF'\n<", ">\nEOF"}, []string{text}),
		} {
			result, err := sh.Exec(context.Background(), c)
			require.NoError(t, err)
			require.Equal(t, "<"+text+">", result.Text(), c.Script)
		}
	})
	_, err := sh.Exec(t.Context(), shell.Template([]string{`rm file # `}, []string{"x"}))
	assert.ErrorContains(t, err, "where text cannot")
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestOutputStreamsAndContextCancels(t *testing.T) {
	sh := newShell(t, plainTree(t), shell.Options{})
	stdin, feed := io.Pipe()
	defer feed.Close()
	ctx, cancel := context.WithCancel(t.Context())
	var got []byte
	result, err := sh.Exec(ctx, shell.Command{Script: `echo a; cat; echo b`, Stdin: stdin, Stdout: writerFunc(func(p []byte) (int, error) {
		got = append(got, p...)
		cancel()
		return len(p), nil
	})})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, "a\n", string(got))
	assert.Equal(t, shell.StatusInterrupted, result.ExitCode)
	assert.Empty(t, result.Stdout)

	_, err = sh.Exec(t.Context(), shell.Command{Script: `yes`, Stdout: writerFunc(func([]byte) (int, error) { return 0, io.ErrClosedPipe })})
	assert.ErrorIs(t, err, io.ErrClosedPipe)
}

func TestExternalCommands(t *testing.T) {
	a := newApp(t, shell.Options{External: func(_ context.Context, call shell.Call) (int, error) {
		switch call.Args[0] {
		case "./show":
			fmt.Fprintln(call.Stdout, call.Args, call.Dir, call.Env)
			_, err := io.Copy(call.Stderr, call.Stdin)
			return 3, err
		case "flood":
			_, err := io.Copy(call.Stdout, rand.Reader)
			return 1, err
		case "say":
			fmt.Fprint(call.Stdout, call.Args[1])
			return strconv.Atoi(call.Args[2])
		}
		return 0, shell.ErrNotFound
	}})
	result := run(t, a.sh, `hidden=1; echo in | A=1 ./show 'a b'`)
	assert.Equal(t, shell.Result{Stdout: []byte("[./show a b] /app [A=1 PWD=/app]\n"), Stderr: []byte("in\n"), ExitCode: 3}, result)
	result = run(t, a.sh, `flood | head -c0; echo ${PIPESTATUS[0]}; nope; echo $?; say '' x; echo $?; say {bad 0 > send; echo $?; say part 137 > raw; echo $?`)
	assert.Equal(t, "141\n127\n126\n1\n137\n", result.Text())
	assert.Empty(t, a.performed())
}

func TestInteract(t *testing.T) {
	for input, want := range map[string]string{
		"cd /tmp\nfor i in 1 2\ndo echo $i \\\nx; done\n\nread a\ntyped\necho $a; exit 4\necho no\n": "/app $ /tmp $ > > 1 x\n2 x\n/tmp $ /tmp $ /tmp $ typed\n4",
		"cat <<E\na\nE\nfalse":        "/app $ > > a\n/app $ \n1",
		"f(){ f; }; f\necho on\n":     "/app $ sh: stopped: recursion limit exceeded\n/app $ on\n/app $ \n0",
		"sleep 999 &\n)\n":            "/app $ /app $ sh: syntax error: 1:1: `)` can only be used to close a subshell\n/app $ \n2",
		"sleep 0.01 &\nwait $!; exit": "/app $ /app $ \n0",
	} {
		var out strings.Builder
		status, err := newApp(t, shell.Options{}).sh.Interact(t.Context(), shell.Terminal{Stdin: strings.NewReader(input), Stdout: &out, Stderr: &out, Prompt: true})
		require.NoError(t, err)
		assert.Equal(t, want, out.String()+strconv.Itoa(status))
	}
}

func TestInterruptStopsOneCommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newApp(t, shell.Options{})
		stdin, user := io.Pipe()
		interrupts := make(chan os.Signal)
		go func() {
			defer user.Close()
			for _, typed := range []string{"{ echo part; sleep 1h; } > raw\n", "echo 'unfinished\n"} {
				fmt.Fprint(user, typed)
				time.Sleep(time.Second)
				interrupts <- os.Interrupt
				time.Sleep(time.Second)
			}
			fmt.Fprint(user, "echo alive\n")
		}()
		var out strings.Builder
		status, err := a.sh.Interact(t.Context(), shell.Terminal{Stdin: stdin, Stdout: &out, Stderr: io.Discard, Prompt: true, Interrupts: interrupts})
		require.NoError(t, err)
		assert.Zero(t, status)
		assert.Equal(t, "alive\n", out.String())
		assert.Empty(t, a.performed())
	})
}

func TestManualListsEveryCommand(t *testing.T) {
	page, err := os.ReadFile("../docs/shell.md")
	need(t, err)
	_, table, _ := strings.Cut(string(page), "| For | Commands |")
	table, _, _ = strings.Cut(table, "\n\n")
	var listed []string
	for i, text := range strings.Split(table, "`") {
		if i%2 == 1 {
			listed = append(listed, text)
		}
	}
	assert.ElementsMatch(t, shell.Commands(), listed)
}
