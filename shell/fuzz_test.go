package shell_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/shell"
)

// survive runs a script under tight limits. It may fail, but not by a panic.
func survive(t *testing.T, script string, args ...string) {
	sh := newShell(t, plainTree(t), shell.Options{Limits: shell.Limits{Time: 20 * time.Millisecond, Memory: 4 << 20, Output: 1 << 16, File: 1 << 16, Depth: 20, Jobs: 20}})
	_, err := sh.Run(t.Context(), "mkdir src; printf 'alpha\\nbeta 2\\n\\né' | tee a.txt dups > src/x\n"+script, args...)
	if err != nil {
		require.NotContains(t, err.Error(), "internal error")
	}
}

func FuzzScript(f *testing.F) {
	for _, script := range scripts(f) {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) { survive(t, script) })
}

func FuzzSed(f *testing.F) {
	for _, script := range []string{`1~2,+1!{s,\(a\)\|[,],\U\1&\n,2gIp;y/ab/\n,/}`, ":a;$!N;/^$/,\\%x%Mba;P;D", "0,/a/c\\\n x\\\ny\n$r dups\n2q5", `s/a/b/w out`, `x;G;l;=;n;T;z`} {
		f.Add(script, false)
		f.Add(script, true)
	}
	f.Fuzz(func(t *testing.T, script string, extended bool) {
		survive(t, `sed $1 -e $2 a.txt`, map[bool]string{true: "-E", false: "-s"}[extended], script)
	})
}

func FuzzArguments(f *testing.F) {
	names := shell.Commands()
	for i := range names {
		f.Add(uint8(i), "-n 1 a.txt src")
	}
	f.Fuzz(func(t *testing.T, command uint8, args string) {
		survive(t, `$@ < a.txt`, append([]string{names[int(command)%len(names)]}, strings.Split(args, " ")...)...)
	})
}
