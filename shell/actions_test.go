package shell_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/shell"
	"github.com/skills-fs/skills-fs/vfs"
)

// app is a tree with one file of each kind, and a record of its actions.
type app struct {
	*vfs.FileSystem
	sh *shell.Shell

	mu      sync.Mutex
	actions []string // guarded by mu
}

func newApp(t *testing.T, opts shell.Options) *app {
	tree, err := vfs.NewFileSystem(vfs.Config{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = tree.Close() })
	a := &app{FileSystem: tree}
	require.NoError(t, tree.AddProvider("p", a))
	for _, m := range []vfs.MountEntry{
		{Path: "/app/send", Kind: vfs.KindAPI, Provider: "p", Write: "send"},
		{Path: "/app/raw", Kind: vfs.KindAPI, Provider: "p", Write: "raw", WriteParams: vfs.WriteRaw},
		{Path: "/app/binary", Kind: vfs.KindAPI, Provider: "p", Write: "binary", WriteParams: vfs.WriteBase64},
		{Path: "/app/both", Kind: vfs.KindAPI, Provider: "p", Read: "both", Write: "both"},
		{Path: "/app/status", Kind: vfs.KindAPI, Provider: "p", Read: "status"},
		{Path: "/app/jobs", Kind: vfs.KindStream},
		{Path: "/app/next", Kind: vfs.KindLink, Link: "/app/jobs"},
		{Path: "/down", Kind: vfs.KindDynamicDir, Provider: "p", Read: "list"},
		{Path: "/tmp", Kind: vfs.KindMemory},
		{Path: "/other", Kind: vfs.KindMemory},
	} {
		require.NoError(t, tree.Mount(m))
	}
	opts.Dir = "/app"
	a.sh = newShell(t, tree, opts)
	return a
}

func (a *app) Call(_ context.Context, req vfs.Request) ([]byte, error) {
	switch {
	case req.Intent == vfs.IntentList:
		return nil, vfs.Errorf(syscall.EHOSTDOWN, "no route")
	case req.Intent == vfs.IntentRead && req.Action == "status":
		return []byte("up\n"), nil
	case bytes.Contains(req.Params, []byte("bad")):
		return nil, errors.New("the room is closed")
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.actions = append(a.actions, string(req.Params))
	return req.Params, nil
}

func (a *app) performed() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.actions)
}

// eachScript runs check in virtual time, with a new app for each script.
func eachScript(t *testing.T, scripts []string, check func(t *testing.T, a *app, script string)) {
	for _, script := range scripts {
		t.Run(script, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { check(t, newApp(t, shell.Options{}), script) })
		})
	}
}

func TestOnePayloadIsOneAction(t *testing.T) {
	eachScript(t, []string{
		`printf 'a\nb\n' > raw`,
		`{ echo a; /bin/echo b; } > raw`,
		`{ echo a; (sleep 1; echo b) & } > raw`,
		`exec 3> raw; echo a >&3; echo b >&3`,
		`printf 'a\nb' | tee raw`,
		`printf 'a\nb' > /tmp/f; cp /tmp/f raw`,
		`printf 'b\na' | sort -o raw`,
		`printf 'a\nb' | sed -n 'w raw'`,
		`printf 'a\nb' > >(cat > raw)`,
		"cat > send <<EOF\n{\n  \"_payload\": \"a\\\\nb\"\n}\nEOF",
		`jq -n '{_payload: "a\nb"}' > send`,
	}, func(t *testing.T, a *app, script string) {
		assert.Zero(t, run(t, a.sh, script).ExitCode)
		require.Len(t, a.performed(), 1)
		assert.JSONEq(t, `{"_payload": "a\nb"}`, a.performed()[0])
	})
}

func TestFailedActionFailsItsCommand(t *testing.T) {
	var scripts []string
	for _, file := range []string{"send", "raw"} {
		for _, script := range []string{
			`echo $p > F`, `printf %s $p >> F`, `cat <<< $p > F`, `{ echo $p; true; } > F`, `f() { echo $p; return 0; }; f > F`,
			`(echo $p; exit 0) > F`, `echo $p | tee F`, `echo $p > /tmp/f; cp /tmp/f F`, `echo $p | sort -o F`, `echo $p | sed 'w F'`,
			`exec 3> F; echo $p >&3; true`, `set -e; echo $p > F; exit 0`, `echo $p > F && exit 0`, `echo $p > F & wait $!`,
			`echo $p | xargs -0 sh -c 'echo $0 > F'`, `x=$(echo $p > F)`, `echo $p | tee >(cat > F)`, `echo $p > F 2>&1`,
			`echo $p &> F`, `for i in 1; do echo $p; done > F`,
		} {
			scripts = append(scripts, strings.ReplaceAll(script, "F", file))
		}
	}
	eachScript(t, scripts, func(t *testing.T, a *app, script string) {
		result := run(t, a.sh, `p='{"x":"bad"}'; `+script)
		assert.NotZero(t, result.ExitCode)
		assert.Equal(t, 1, bytes.Count(result.Stderr, []byte(": Input/output error: the room is closed\n")), "%s", result.Stderr)
		assert.Contains(t, run(t, a.sh, `cat /sys/error`).Text(), "the room is closed")
	})
}

func TestReasonFollowsStandardError(t *testing.T) {
	a := newApp(t, shell.Options{})
	result := run(t, a.sh, `x=$(echo bad 2>&1 > raw); echo "$? $x"; ! echo bad > raw 2> /dev/null`)
	assert.Equal(t, shell.Result{Stdout: []byte("1 sh: /app/raw: Input/output error: the room is closed\n")}, result)
}

func TestFailureWithoutAction(t *testing.T) {
	eachScript(t, []string{
		`echo '{bad' > send`, `echo '{"a":' > send`, `echo x > sned`, `rm send`, `rm -rf /app`, `mv send x`, `mv send /tmp`, `sed -i s/a/b/ send`,
		`echo {} > /tmp/f; mv /tmp/f send`, `echo {} > /tmp/send; cp -r /tmp/. /app`, `ln -sf /tmp send`, `mkdir new`,
		`echo $((1/0)) > raw`, `set -u; { echo a; echo $unset; } > raw`, `echo a > raw; if`, `cat missing > raw`,
		`echo /down/* > raw`, `[ -e /down/.x ] || [ $? = 1 ]`,
	}, func(t *testing.T, a *app, script string) {
		result := run(t, a.sh, script)
		assert.NotZero(t, result.ExitCode)
		assert.NotEmpty(t, result.Stderr)
		assert.Empty(t, a.performed())
	})
}

func TestKilledWriterPerformsNoAction(t *testing.T) {
	const slow = `sh -c 'echo part; sleep 9; echo rest'`
	eachScript(t, []string{
		`timeout 1 ` + slow + ` > raw`,
		`timeout 1 ` + slow + ` | cat | sort > raw`,
		`{ timeout 1 ` + slow + ` | cat; } > raw`,
		`timeout 1 ` + slow + ` | tee raw`,
		`timeout 1 ` + slow + ` | jq -Rs '{text: .}' > send`,
		`timeout 1 ` + slow + ` | jq -Rs '{text: .}' | cat | tee send`,
		`cat <(timeout 1 ` + slow + `) > raw`,
		`timeout 1 sh -c '{ echo part; sleep 9; } > raw'`,
		`timeout 1 sh -c 'echo part >&3; sleep 9' 3> raw`,
		`timeout 1 sh -c 'printf part; sleep 9' | xargs -I{} sh -c 'echo {} > raw'`,
		slow + ` > raw & sleep 1; kill $!; wait $!`,
		`{ echo part >&3; while :; do echo; done; } 3> raw | head -n1; exit ${PIPESTATUS[0]}`,
		`{ echo part; sleep 1h; } > raw`,
		`exec > raw; echo part; f() { f; }; f`,
		`{ echo part; sleep 1h; } | tee raw &`,
	}, func(t *testing.T, a *app, script string) {
		_, err := a.sh.Run(t.Context(), script)
		assert.Error(t, err)
		assert.Empty(t, a.performed())
	})
}

func TestLookingNeverActsOrTakes(t *testing.T) {
	eachScript(t, []string{
		`grep -r job .`, `grep -R job .`, `grep -r job *`, `grep -r job jobs jobs.wait next`, `find . -empty -o -printf '%s\n'`, `tree -a`,
		`cp -r . /tmp/copy`, `cp -r * /tmp`, `cp -a jobs.wait /tmp`, `ls -lRL`, `du`, `stat *`, `diff -r . .`, `touch send raw; : > send; > raw`,
		`shopt -s globstar; echo **`, `exec 3< jobs; true < jobs; head -n0 jobs`, `head -c1 jobs`,
	}, func(t *testing.T, a *app, script string) {
		run(t, a.sh, `seq -f job%g 3 > jobs`)
		run(t, a.sh, script)
		assert.Empty(t, a.performed())
		assert.Equal(t, "job1\njob2\njob3\n", run(t, a.sh, `cat jobs`).Text())
	})
}

func TestTakesOnlyTheRecordsItUses(t *testing.T) {
	eachScript(t, []string{
		`head -n1 jobs`, `head -n1 < jobs.wait`, `read x < jobs; echo $x`, `sed 1q jobs`, `grep -m1 . jobs.wait`, `mapfile -n1 < jobs; echo $MAPFILE`,
		`jq -n input jobs`, `while read x; do echo $x; break; done < jobs.wait`,
	}, func(t *testing.T, a *app, script string) {
		assert.Equal(t, "1\n-\n2\n3\n", run(t, a.sh, "seq 3 > jobs; "+script+"; echo -; cat jobs").Text())
	})
}

func TestWaitingReaderEndsWithItsPipeline(t *testing.T) {
	eachScript(t, []string{`cat jobs.wait`, `tail -f jobs.wait`}, func(t *testing.T, a *app, reader string) {
		result := run(t, a.sh, `{ sleep 1; echo a > jobs; sleep 1; echo b > jobs; } & `+reader+` | head -n1; wait; cat jobs.peek`)
		assert.Equal(t, "a\nb\n", result.Text())
	})
}

func TestResultsBelongToTheirWriter(t *testing.T) {
	a := newApp(t, shell.Options{})
	other := newShell(t, a.FileSystem, shell.Options{})
	run(t, a.sh, `echo '{"n":1}' > send`)
	run(t, other, `echo '{"n":2}' > /app/send`)
	assert.Equal(t, `{"n":1}{"n":1}`, run(t, a.sh, `cat send; cat /sys/result | cat`).Text())

	own, err := a.sh.Client().ReadFile(t.Context(), "/app/send")
	require.NoError(t, err)
	assert.Equal(t, `{"n":1}`, string(own))

	result := run(t, a.sh, `for i in {1..40}; do (echo "{\"n\":$i}" > send; sleep 0.01; echo $i $(jq .n send)) & done`)
	require.Len(t, result.Lines(), 40)
	for _, line := range result.Lines() {
		wrote, read, _ := strings.Cut(line, " ")
		assert.Equal(t, wrote, read)
	}
	assert.Equal(t, `{"n":3}`, run(t, a.sh, `exec 3<> send; echo '{"n":3}' >&3; cat <&3`).Text())
}

func TestBytesPassUnchanged(t *testing.T) {
	data := []byte("你好，世界\n")
	for b := range 256 {
		data = append(data, byte(b))
	}
	data = bytes.Repeat(append(data, '\n'), 1000)
	a := newApp(t, shell.Options{})
	result, err := a.sh.Exec(t.Context(), shell.Command{Stdin: bytes.NewReader(data), Script: `cat | tee binary | base64 | base64 -d |
		head -c 1M | tail -n +1 | tr -d '' | sed '' | grep -a '' | cut -b1- | tac | tac`})
	require.NoError(t, err)
	assert.True(t, bytes.Equal(data, result.Stdout))
	assert.Equal(t, []string{`{"_payload_base64":"` + base64.StdEncoding.EncodeToString(data) + `"}`}, a.performed())
	assert.Equal(t, "9007199254740993\n", run(t, a.sh, `echo '{"id": 9007199254740993}' | jq . > send; jq .id send`).Text())
}

func TestFilesystemErrorsAreFixedMessages(t *testing.T) {
	a := newApp(t, shell.Options{})
	for script, want := range map[string]string{
		`cd /; cat missing.txt`: "cat: /missing.txt: No such file or directory\n",
		`cat /tmp`:              "cat: /tmp: Is a directory\n",
		`ls /app/status/x`:      "ls: /app/status/x: Not a directory\n",
		`mkdir /tmp/d /tmp/d`:   "mkdir: /tmp/d: File exists\n",
		`ls /down`:              "ls: /down: Host is down: no route\n",
		`rm -r ""`:              "rm: '': No such file or directory\n",
		`wc < /tmp/../nope`:     "sh: /nope: No such file or directory\n",
		`cat -Z`:                "cat: unsupported option '-Z' (supported: -n -b -s -E -T -v -A -e -t -u)\n",
		`echo a >&-`:            "echo: Bad file descriptor\n",
		`TZ=Europe/Oslo date`:   "date: unsupported time zone 'Europe/Oslo'; only UTC is known\n",
		`coproc cat`:            "sh: coproc is not supported\n",
		`x='a[$(ls)]'; let y=x`: "sh: a[$(ls)]: syntax error in expression\n",
	} {
		result := run(t, a.sh, script)
		assert.Equal(t, want, string(result.Stderr), script)
		assert.NotZero(t, result.ExitCode, script)
	}
}

func TestEveryCommandRefusesAnUnknownFlag(t *testing.T) {
	a := newApp(t, shell.Options{})
	takeAnything := strings.Fields(": true false echo test [ eval . source help break continue exit return shift getopts")
	for _, name := range shell.Commands() {
		if !slices.Contains(takeAnything, name) {
			result := run(t, a.sh, `f() { "$1" -@ x; }; f $1`, name)
			assert.Contains(t, string(result.Stderr), "unsupported", name)
			assert.NotZero(t, result.ExitCode, name)
		}
	}
	assert.Contains(t, run(t, a.sh, `head --help; help`).Text(), "head supports: -n -c")
}

func TestMoveBetweenMounts(t *testing.T) {
	a := newApp(t, shell.Options{})
	result := run(t, a.sh, `cd /tmp; mkdir -p d/e; echo x > d/e/f; ln -s e/f d/l; chmod 600 d/e/f; mv d /other; cat /other/d/l; stat -c %a /other/d/e/f; ls`)
	assert.Equal(t, shell.Result{Stdout: []byte("x\n600\n")}, result)

	require.NoError(t, a.Mount(vfs.MountEntry{Path: "/small", Kind: vfs.KindMemory, Capacity: 8 << 10}))
	assert.Equal(t, "1\n100000\n", run(t, a.sh, `seq 100000 > big; mv big /small; echo $?; wc -l < big`).Text())
}
