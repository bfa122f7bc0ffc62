//go:build linux

package fuse_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/skills-fs/skills-fs/fuse"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/require"
)

func TestARawPayloadIsOneActionThatIsDoneWhenItsCommandIs(t *testing.T) {
	needTools(t, "python3", "node", "dash")
	m := mount(t)
	for _, script := range []string{
		`printf 'a\nb\nc\n' > raw`,
		`printf 'a\nb\nc\n' >> raw`,
		`{ echo a; /bin/echo b; echo c; } > raw`,
		`{ /bin/echo a; /bin/true; (echo b); /bin/echo c; } > raw`,
		`exec 3> raw; echo a >&3; /bin/echo b >&3; echo c >&3; exec 3>&-`,
		`printf 'a\nb\nc\n' | cat > raw`,
		`printf 'a\nb\nc\n' | tee raw > /dev/null`,
		`printf 'a\nb\nc\n' > $OUT/f; cp $OUT/f raw`,
		`printf 'a\nb\nc\n' > scratch/f; cp scratch/f raw`,
		`dash -c '{ /bin/echo a; echo b; /bin/echo c; } > raw'`,
		`python3 -c 'import os; f = open("raw", "a"); f.write("a\nb\n"); f.flush(); os.fsync(f.fileno()); os.system("true"); f.write("c"); f.close()'`,
		`python3 -c 'import subprocess as s; f = open("raw", "w"); p = s.Popen("/bin/echo a; /bin/echo b; /bin/echo c; :", shell=True, stdout=f); f.close(); p.wait()'`,
		`python3 -c 'import subprocess as s; f = open("raw", "w"); p = s.Popen("/bin/echo a; echo >&2; read x; /bin/echo b; /bin/echo c; :", shell=True, stdin=s.PIPE, stdout=f, stderr=s.PIPE); p.stderr.readline(); f.close(); p.communicate()'`,
		`node -e 'fs.promises.writeFile("raw", ["a\n", "b\n", "c\n"])'`,
	} {
		before := len(m.calls("raw"))
		m.on("raw", func(context.Context, vfs.Request) ([]byte, error) {
			time.Sleep(5 * time.Millisecond) // long enough for an action left to the release to be missed
			return []byte(script), nil
		})
		require.Equal(t, script, m.sh(script+"\ncat raw"))
		m.settle()
		require.Equal(t, []string{payload("a\nb\nc")}, m.calls("raw")[before:], script)
	}
}

func TestJSONIsOneActionHoweverItArrives(t *testing.T) {
	m := mount(t)
	long := strings.Repeat("x", 300_000)
	m.sh(`echo '{
		"n": 1
	}' > send
	cat > send <<END
{
  "n": 2
}
END
	{ printf '{\n "text": "'; head -c 300000 /dev/zero | tr '\0' x; printf '"\n}\n'; } > $OUT/f; cat $OUT/f > send
	echo '{"id": 9007199254740993}' > send
	{ printf '{"n":3}'; /bin/true; echo; echo '{"n":4} {"n":5}'; } > send
	echo > send`)
	m.settle()
	require.Equal(t, []string{`{"n":1}`, `{"n":2}`, `{"text":"` + long + `"}`, `{"id":9007199254740993}`, `{"n":3}`, `{"n":4}`, `{"n":5}`, `{}`}, m.calls("send"))
}

func TestAnyBytesReachABase64File(t *testing.T) {
	m := mount(t)
	want := m.sh(`head -c 3000000 /dev/urandom > $OUT/f; cp $OUT/f upload; cat $OUT/f`)
	require.Equal(t, []string{`{"_payload_base64":"` + base64.StdEncoding.EncodeToString([]byte(want)) + `"}`}, m.calls("upload"))
}

func TestAFailedActionFailsItsCommandAndLeavesTheReason(t *testing.T) {
	m := mount(t)
	require.Contains(t, m.fails(`echo '{bad' > send || { cat sys/error; false; }`), "not valid JSON")
	require.Contains(t, m.fails(`/bin/echo '{"cut": 1' > send || { cat sys/error; false; }`), "ends before")
	require.Contains(t, m.fails(`echo '{"group_id": 999}' > groups/123/kick`), "Invalid argument")
	require.Zero(t, m.actions())

	for _, action := range []string{"send", "raw", "log"} {
		m.on(action, func(context.Context, vfs.Request) ([]byte, error) {
			return nil, vfs.Errorf(syscall.EIO, "%s is broken", action)
		})
	}
	require.Contains(t, m.fails(`echo '{}' > send || { cat sys/error; false; }`), "send is broken")
	require.Contains(t, m.fails(`/bin/echo hi > raw || { cat raw; false; }`), "raw is broken")
	require.Contains(t, m.fails(`echo hi > log`), "Input/output error")
	needTools(t, "python3")
	m.fails(`python3 -c 'f = open("send", "w"); print("{}", file=f); f.close()'`)
	m.settle()
	require.Equal(t, 4, m.actions())
}

func TestNoBytesAreNoAction(t *testing.T) {
	m := mount(t)
	m.sh(`for f in send raw upload log; do touch $f; : > $f; : >> $f; truncate -s 0 $f; cat /dev/null > $f; done`)
	m.settle()
	require.Zero(t, m.actions())
}

func TestNamesCannotBeMadeRemovedOrChanged(t *testing.T) {
	m := mount(t)
	for script, want := range map[string]string{
		`echo x > sned`: "No such file", `rm -f send`: "not permitted", `mv send x`: "not permitted", `mkdir new`: "not permitted",
		`rmdir dir`: "not permitted", `ln -s a b`: "not permitted", `chmod 777 send`: "not permitted", `echo x > hello`: "Permission denied",
		`sed -i s/a/b/ send`: "temporary file", `sed -i s/a/b/ groups/1/kick`: "not permitted", `mkfifo scratch/p`: "not permitted",
	} {
		require.Contains(t, m.fails(script), want, script)
	}
	require.Zero(t, m.actions())
}

func TestEachOfManyShellsReadsItsOwnResult(t *testing.T) {
	m := mount(t)
	// Every write is in flight at once, so no writer can be waiting behind another.
	var arrived sync.WaitGroup
	arrived.Add(40)
	m.on("send", func(_ context.Context, req vfs.Request) ([]byte, error) {
		arrived.Done()
		arrived.Wait()
		return req.Params, nil
	})
	require.Equal(t, "40\n", m.sh(`for i in $(seq 40); do (
		echo "{\"n\": $i}" > send; /bin/echo $i > raw
		[ "$(cat send)" = "{\"n\":$i}" ] && [ "$(cat raw)" = "{\"_payload\":\"$i\"}" ] && echo own
	) & done | grep -c own`))
}

func TestADescriptorReadsItsOwnResult(t *testing.T) {
	m := mount(t)
	require.Equal(t, `{"n":1}`+"\n"+`{"n":3}`+"\n",
		m.sh(`exec 3<> send; echo '{"n":1}' >&3; echo '{"n":2}' > send; cat <&3; echo '{"n":3}' >&3; cat <&3`))
}

func init() {
	roles["signalled"] = func() {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGUSR1)
		go func() {
			for ; ; time.Sleep(50 * time.Microsecond) {
				tasks, _ := os.ReadDir("/proc/self/task")
				for i, task := range tasks {
					var tid int
					_, _ = fmt.Sscan(task.Name(), &tid)
					_ = syscall.Tgkill(os.Getpid(), tid, []syscall.Signal{syscall.SIGURG, syscall.SIGUSR1}[i%2])
				}
			}
		}()
		var wg sync.WaitGroup
		var count int
		_, _ = fmt.Sscan(os.Getenv("COUNT"), &count)
		for worker := range 4 {
			wg.Go(func() {
				for i := worker; i < count; i += 4 {
					text := fmt.Appendf(nil, `{"n":%d}`, i)
					_, read := os.ReadFile("data")
					if send, raw := os.WriteFile("send", text, 0), os.WriteFile("raw", text, 0); read != nil || send != nil {
						log.Fatal(read, send)
					} else if (raw != nil) != (i%10 == 0) {
						log.Fatal("the close of ", i, " gave ", raw)
					}
				}
			})
		}
		wg.Wait()
	}
}

func TestSignalsNeitherRepeatNorLoseACall(t *testing.T) {
	m := mount(t)
	slowly := func(_ context.Context, req vfs.Request) ([]byte, error) {
		if strings.Contains(string(req.Params), "77") {
			time.Sleep(40 * time.Millisecond)
		}
		if req.Action == "raw" && strings.HasSuffix(string(req.Params), `0}"}`) {
			return nil, fmt.Errorf("every tenth fails")
		}
		return nil, nil
	}
	m.on("send", slowly)
	m.on("raw", slowly)
	m.sh(fmt.Sprint(`FUSE_TEST_ROLE=signalled COUNT=`, scaled(1000), ` $SELF`))
	m.settle()
	for _, action := range []string{"send", "raw"} {
		distinct := map[string]bool{}
		for _, params := range m.calls(action) {
			distinct[params] = true
		}
		require.Len(t, distinct, scaled(1000))
		require.Len(t, m.calls(action), scaled(1000))
	}
	require.Len(t, m.calls("data"), scaled(1000))
}

func TestAKilledWriterOrAnOversizedPayloadIsNoAction(t *testing.T) {
	m := mountWith(t, vfs.Config{Limits: vfs.Limits{Payload: 100_000}}, fuse.Options{})
	for _, script := range []string{
		`exec 3> raw; echo half >&3; echo ready; while :; do :; done`,
		`exec 3> send; echo '{"half":' >&3; echo ready; while :; do :; done`,
		`exec 3> send; echo >&3; echo ready; while :; do :; done`,
		`exec 3> raw; /bin/echo half >&3; echo ready; sleep 100; :`,
		`exec 3> raw; /bin/echo half >&3; for i in 1 2 3 4; do sleep 100 & done; echo ready; wait`,
		`(exec 3> raw; { /bin/echo half >&3; echo ready; sleep 100; :; } & wait) & wait`,
	} {
		for _, signal := range slices.Repeat([]syscall.Signal{syscall.SIGKILL, syscall.SIGTERM}, 10) {
			writer := m.start(script)
			writer.line()
			writer.stop(signal)
			m.settle()
			require.Zero(t, m.actions(), script)
		}
	}
	m.sh(`{ bash -c 'echo half; kill -9 $$' || :; } > raw`)
	require.Contains(t, m.fails(`head -c 200000 /dev/zero | tr '\0' x > raw`), "File too large")
	m.settle()
	require.Zero(t, m.actions())
}

func TestAPayloadCommitsWhenAnUnseenHolderLetsGo(t *testing.T) {
	m := mount(t)
	m.sh(`{ echo a; echo b > /dev/stdout; } > raw`)
	eventually(t, func() bool { return len(m.calls("raw")) == 2 })
	require.ElementsMatch(t, []string{payload("a"), payload("b")}, m.calls("raw"))
}

func TestALogSendsEachLineAsItComes(t *testing.T) {
	m := mount(t)
	m.start(`exec 3> log; printf 'one ' >&3; printf 'line\nrest' >&3; echo ready; sleep 100`).line()
	require.Equal(t, []string{payload("one line")}, m.calls("log"))
}
