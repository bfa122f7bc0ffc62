//go:build unix

package toolkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func need(t *testing.T, err error) {
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	require.NoError(t, err)
}

func withPrograms(t *testing.T) *Toolkit {
	t.Parallel()
	k, _ := onFolder(t, Options{Programs: ProgramsAlways, Block: time.Minute})
	return k
}

func output(t *testing.T, k *Toolkit, command string) string {
	t.Helper()
	job, err := k.Shell(t.Context(), ShellInput{Command: command})
	require.NoError(t, err)
	require.Equal(t, Completed, job.Status, "%s\n%s", command, job.Output)
	return job.Output
}

func TestAProgramTakesOnlyTheInputThatItReads(t *testing.T) {
	k := withPrograms(t)
	for command, want := range map[string]string{
		`seq 3 > f; while read x; do /bin/echo "<$x>"; done < f`:                                     "<1>\n<2>\n<3>\n",
		`seq 3 | while read x; do /bin/echo "<$x>"; done`:                                            "<1>\n<2>\n<3>\n",
		`seq 4 | while read x; do /bin/sh -c 'read y; echo $0 $y' $x; done`:                          "1 2\n3 4\n",
		`seq 200000 > f; { /bin/sh -c 'read y; echo $y'; /usr/bin/env true; cat; } < f > g; cmp f g`: "",
		`seq 200000 | /bin/cat | tail -n1`:                                                           "200000\n",
		`/bin/echo endless < /dev/zero`:                                                              "endless\n",
	} {
		assert.Equal(t, want, output(t, k, command), command)
	}
}

func TestASlowReaderGetsAllThatAProgramWrote(t *testing.T) {
	k := withPrograms(t)
	// Of these sizes, some end while their last bytes still wait in the kernel's pipe.
	assert.Empty(t, output(t, k, `head -c 600000 /dev/zero > f
		for n in $(seq 50000 25000 600000); do
			/usr/bin/head -c $n f | { sleep 1.5; got=$(wc -c); [ $got = $n ] || echo "$got of $n"; } &
		done`))
}

func TestOutputAndErrorsOfAProgramKeepTheirOrder(t *testing.T) {
	k := withPrograms(t)
	const both = `/bin/sh -c 'for n in 1 2 3 4 5 6 7 8; do echo a; echo b >&2; done'`
	assert.Equal(t, strings.Repeat("a\nb\n", 8), output(t, k, both))
	assert.Equal(t, strings.Repeat("a\nb\n", 8), output(t, k, both+" > log 2>&1; cat log"))
	assert.Equal(t, strings.Repeat("a\n", 8)+strings.Repeat("b\n", 8), output(t, k, both+" 2> log; cat log"))
}

func TestAChildThatIsLeftBehindHoldsNothingUp(t *testing.T) {
	k := withPrograms(t)
	// It has the program's input and output, and the loop still gets each line.
	pids := strings.Fields(output(t, k, `seq 2 | while read x; do /bin/sh -c 'exec 3<&0; sleep 1000 <&3 & echo $!'; done`))
	require.Len(t, pids, 2)

	_, err := exec.LookPath("setsid")
	need(t, err)
	for _, child := range []string{"sleep 1000", "yes"} {
		output(t, k, `yes | /bin/sh -c 'exec 3<&0; setsid sh -c "echo \$\$ > pid; exec `+child+`" <&3 & until [ -s pid ]; do sleep 0.01; done' > /dev/null`)
		_ = syscall.Kill(must(strconv.Atoi(strings.TrimSpace(output(t, k, "cat pid; rm pid")))), syscall.SIGKILL) // yes has died of SIGPIPE
	}
}

func TestHowAProgramEnds(t *testing.T) {
	k := withPrograms(t)
	require.NoError(t, os.WriteFile(filepath.Join(k.host.dir, "run"), []byte("#!/bin/sh\necho ran $1\n"), 0o755))
	play(t, k, `
		shell {"command":"./run a; PATH=$PWD:$PATH run b"} => <ran a\nran b\n>
		shell {"command":"echo 'echo plain' > plain; chmod +x plain; ./plain"} => <plain\n>
		shell {"command":"(PATH=$PWD; which run; command -v run; type run; type -t run) | sed s,$PWD,,"} => </run\n/run\nrun is /run\nfile\n>
		shell {"command":"which no-such-program"} => <[FAILED, exit code 1]>
		shell {"command":"PATH=:$PATH run"} => exit code 127
		shell {"command":"/bin/sh -c 'exit 3'"} => <[FAILED, exit code 3]>
		shell {"command":"/bin/sh -c 'kill -9 $$'"} => exit code 137
		shell {"command":"/usr/bin/yes | head -n1"} => <y\n>
		shell {"command":"/bin/sleep 100","timeout":0.05} => TIMEOUT
		shell {"command":"/usr/bin/yes"} => [FAILED, exit code 137]`)
}
