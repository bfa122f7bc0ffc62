//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/skills-fs/skills-fs/shell"
)

var shellFace = face{name: "Shell", lacks: []string{"lock", "event"}, sides: []*side{
	{name: ours, start: func(st *stage) runner {
		fs := st.filesystem()
		st.Cleanup(func() { _ = fs.Close() })
		return scripted(goroutines(func(testing.TB, int) client {
			sh := must(shell.New(bg, fs.Client, shell.Options{}))
			return func(s step) op {
				return func() ([]byte, error) { result, err := sh.Run(bg, s.Path); return result.Stdout, err }
			}
		}))
	}},
	{name: "bash", needs: program("jq"), start: func(st *stage) runner {
		return scripted(goroutines(func(tb testing.TB, _ int) client { return bash(tb, st.dir) }))
	}},
	{name: "just-bash", needs: file(nodeModules + "just-bash"), start: func(st *stage) runner {
		return scripted(worker(st, exec.Command("node", "testdata/worker.mjs", "just-bash", st.dir)))
	}},
}}

// scripted turns each job into one script. Its paths are relative, to suit any root.
func scripted(ready runner) runner {
	return func(tb testing.TB, jobs [][]step) func(int) ([]byte, error) {
		for caller, steps := range jobs {
			script := steps[0].command()
			for _, s := range steps[1:] {
				script += " && " + s.command()
			}
			jobs[caller] = []step{{Op: "sh", Path: script}}
		}
		return ready(tb, jobs)
	}
}

func (s step) command() string {
	return strings.NewReplacer("PATH", "."+s.Path, "FROM", "."+s.From, "SCRIPT", s.Path).Replace(map[string]string{
		"stat": "stat -c %s PATH", "list": "ls -l PATH", "read": "cat PATH", "write": "cat FROM > PATH",
		"call": "cat FROM > PATH && cat PATH", "search": "grep -rl '" + needle + "' PATH", "sh": "SCRIPT",
	}[s.Op])
}

// bash is already running, so only the start of its commands is measured.
func bash(tb testing.TB, dir string) client {
	cmd := exec.Command("bash")
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C.UTF-8", "TZ=UTC"}
	p := start(tb, cmd)
	return func(s step) op {
		return func() ([]byte, error) {
			must(io.WriteString(p.in, "{ "+s.Path+"; } < /dev/null; printf '%d\\0' $((!!$?))\n"))
			output, succeeded := bytes.CutSuffix(must(p.out.ReadBytes(0)), []byte("0\x00"))
			if !succeeded {
				return nil, fmt.Errorf("bash failed in %s", s.Path)
			}
			return output, nil
		}
	}
}
