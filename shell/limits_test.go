package shell_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/shell"
)

func TestLimitsEndAScript(t *testing.T) {
	small := shell.Limits{Memory: 4 << 20, Output: 1 << 20}
	for want, scripts := range map[error][]string{
		shell.ErrDepth: {
			`f(){ f; }; f`, `f(){ echo $(f); }; f`, `f(){ (f); }; f`, `f(){ : | f; }; f`, `x='eval "$x"'; eval "$x"`, `echo '. /s' > s; . /s`,
			`echo 'sh /s' > s; sh s`, `echo /s > s; chmod +x s; /s`, `export x='xargs sh -c "$x"'; sh -c "$x"`, `x=x; echo $((x))`, `x='x+1'; ((x))`,
			`export x='find / -maxdepth 0 -exec sh -c "$x" \;'; sh -c "$x"`, `$(yes command | head -n 5000)`, `$(yes timeout 9 | head -n 5000) :`,
			`f(){ trap f EXIT; (f); }; f`, `f(){ f & wait; }; f`,
		},
		shell.ErrOutput: {`yes`, `while :; do printf %9999s; done`, `cat /dev/zero >&2`, `seq 1e99`, `jq -n 'repeat(1)'`, `echo | sed ':a;p;ba'`, `yes & yes`},
		shell.ErrMemory: {
			`x=a; while :; do x=$x$x; done`, `x=a; while :; do x+=$x; done`, `a=(a); while :; do a+=("${a[@]}"); done`, `x=$(yes)`, `echo {1..999999999}`,
			`f(){ f "$1$1"; }; f a`, `f(){ f "$@" "$@"; }; f a`, `x=aa; while :; do x=${x//a/$x}; done`, `while :; do printf -v v$((i++)) %9999s; done`,
			`yes | sort`, `yes | tac`, `yes | tail -n 1G`, `grep x /dev/zero`, `yes | tr -d '\n' | read x`, `yes | mapfile`, `yes | sh`, `diff /dev/zero /dev/null`,
			`echo a | sed ':a;s/.*/&&&&/;ba'`, `yes | sed -n H`, `jq -n '[repeat("x" * 999)]'`, `jq -n 'def f: 1 + f; f'`, `yes | grep -B 999999999 x`,
		},
		shell.ErrJobs: {`f(){ f | f & }; f`, `while :; do sleep 99 & done`},
	} {
		for _, script := range scripts {
			t.Run(script, func(t *testing.T) {
				sh := newShell(t, plainTree(t), shell.Options{Limits: small})
				result, err := sh.Exec(t.Context(), shell.Command{Script: script, NoThrow: true})
				require.ErrorIs(t, err, want)
				assert.Equal(t, shell.StatusKilled, result.ExitCode)
				assert.True(t, bytes.HasSuffix(result.Stderr, []byte("sh: stopped: "+want.Error()+"\n")))
				assert.LessOrEqual(t, len(result.Stdout), 1<<20)
				assert.Equal(t, "ok\n", run(t, sh, `echo ok`).Text())
			})
		}
	}
}

func TestDeepSyntaxIsAnErrorAndNoCrash(t *testing.T) {
	sh := newShell(t, plainTree(t), shell.Options{})
	for _, script := range []string{
		strings.Repeat("( ", 1<<20), "echo " + strings.Repeat("${x:-", 1<<20), strings.Repeat(":&&", 60_000) + ":", "((" + strings.Repeat("1+", 60_000) + "1))",
		"echo " + strings.Repeat("{a,", 2000), "jq " + strings.Repeat("[", 1<<17), `yes [ | head -n 20000 | jq .`, `yes '(' | head -n 200000 | { find $(cat); }`,
		`jq -n 'reduce range(20000) as $i (0; [.])' -c > /dev/null`, "grep -E '" + strings.Repeat("(", 5000) + "'",
	} {
		_, err := sh.Run(t.Context(), script)
		assert.Error(t, err, "%.30s", script)
	}
}

func TestJqStopsBuildingADeepValue(t *testing.T) {
	sh := newShell(t, plainTree(t), shell.Options{})
	// Each is far too shallow to overflow the stack if the guard fails.
	for _, program := range []string{
		`reduce range(2e5) as $i (0; [.])`, `reduce range(2e5) as $i (0; {a: .})`, `reduce range(2e5) as $i (0; [., .])`,
		`reduce range(2e5) as $i (0; . as $x | null | .a = $x)`, `[0] as $a | reduce range(2e5) as $i (0; . as $x | $a | map($x))`,
		`setpath([range(2e4) | 0]; 1)`, `getpath([range(2e4) | 0]) |= 1`, `pick(getpath([range(2e4) | 0]))`, `fromstream([[range(2e4) | 0], 1], [[0]])`,
		`[range(9999) | 0] as $p | reduce range(30) as $i (0; . as $x | null | setpath($p; $x))`,
	} {
		result := run(t, sh, "jq -n '"+program+" | length'")
		assert.Contains(t, string(result.Stderr), "nested too deeply", program)
	}
	assert.Equal(t, "true\n2\n", run(t, sh, `jq -n '(reduce range(9999) as $i (0; [.]) | . == .), (reduce range(5000) as $i (0; [., .]) | length)'`).Text())
	assert.Equal(t, `[{"a":[1,9]},{"a":[1]},{"a":[0,2]},2]`+"\n",
		run(t, sh, `jq -nc '{a: [1, 2]} | [((.a[] | select(. > 1)) |= 9), (.a[1] |= empty), (.a[:1] = map(0)), [1, 2][1]]'`).Text())
}

func TestBusyScriptsCanBeStopped(t *testing.T) {
	sh := newShell(t, plainTree(t), shell.Options{Limits: shell.Limits{Time: 20 * time.Millisecond}})
	for _, script := range []string{
		`while :; do :; done`, `for ((;;)); do ((1)); done`, `yes > /dev/null`, `wc /dev/zero`, `jq -n 'last(repeat(1))'`, `echo | sed ':a;ba'`, `echo | sed 'G;D'`,
		`trap 'while :; do :; done' EXIT`, `sleep 99 &`, `x=$(sleep 99 &)`, `touch f; tail -f f`, `: > >(sleep 99)`, `yes | xargs -P3 -n1 true`,
	} {
		result, err := sh.Run(t.Context(), script)
		assert.ErrorIs(t, err, shell.ErrTime, script)
		assert.Equal(t, shell.StatusTimedOut, result.ExitCode, script)
	}
}

func TestEndlessFileIsAnError(t *testing.T) {
	sh := newShell(t, plainTree(t), shell.Options{Limits: shell.Limits{File: 1 << 20}})
	result := run(t, sh, `yes > f`)
	assert.Equal(t, 1, result.ExitCode)
	assert.Contains(t, string(result.Stderr), "yes: /f: File too large")
}

func TestFiltersStream(t *testing.T) {
	sh := newShell(t, plainTree(t), shell.Options{Limits: shell.Limits{Memory: 1 << 20}})
	result := run(t, sh, `seq 1e99 | cat -n | grep 7 | sed s/7/8/ | cut -f2 | tr 8 9 | uniq | tee /dev/null | jq -c . | tail -n +2 | head -n2
		head -c 20M /dev/zero | base64 | tail -n1 | wc -l`)
	assert.Equal(t, "17\n27\n1\n", result.Text())
}
