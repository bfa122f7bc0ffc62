package shell_test

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/shell"
	"github.com/skills-fs/skills-fs/vfs"
)

// benchFiles are the same on every run, and in every shell.
func benchFiles() map[string]string {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	line := func() string {
		return fmt.Sprintf("2026-03-%02dT%02d:%02d:%02dZ %s %s /api/v1/%s/%d status=%d took=%dms\n", 1+random.IntN(28), random.IntN(24), random.IntN(60), random.IntN(60),
			pick("INFO", "INFO", "INFO", "DEBUG", "WARN", "ERROR"), pick("auth", "billing", "search", "mail"), pick("users", "orders", "items"), random.IntN(500), 200+random.IntN(304), random.IntN(2000))
	}
	text := func(size int) string {
		var out strings.Builder
		for out.Len() < size {
			out.WriteString(line())
		}
		return out.String()
	}
	all := map[string]string{"app.log": text(4 << 20)}
	for i := range 1000 {
		all[fmt.Sprintf("tree/d%02d/f%03d.txt", i%40, i)] = text(2<<10) + pick("a needle\n", "", "", "", "", "", "", "", "", "")
	}
	var users []string
	for i := range 10_000 {
		users = append(users, fmt.Sprintf(`{"id":%d,"name":"user%d","active":%s,"score":%d,"tags":["%s","b"],"home":{"city":"%s"}}`,
			i, random.IntN(1e6), pick("true", "false"), random.IntN(100), pick("x", "y"), pick("Oslo", "Lima")))
	}
	all["users.json"] = "[" + strings.Join(users, ",\n") + "]"
	return all
}

// server is a shell that is already running. It is told how often to run the
// script, and answers with an empty line, so starting it is not measured.
func server(b *testing.B, cmd *exec.Cmd) (repeat func(n int)) {
	stdin, errIn := cmd.StdinPipe()
	stdout, errOut := cmd.StdoutPipe()
	cmd.Stderr = os.Stderr
	need(b, errors.Join(errIn, errOut, cmd.Start()))
	b.Cleanup(func() { _, _ = stdin.Close(), cmd.Wait() })
	answers := bufio.NewReader(stdout)
	return func(n int) {
		fmt.Fprintln(stdin, n)
		_, err := answers.ReadString('\n')
		require.NoError(b, err)
	}
}

// benchmark compares with bash and, if all is set, with just-bash, which takes
// seconds over the other rows.
func benchmark(b *testing.B, all bool, script string) {
	needGNU(b)
	dir, err := os.MkdirTemp("/dev/shm", "shell-bench")
	need(b, err)
	b.Cleanup(func() { _ = os.RemoveAll(dir) })
	tree := plainTree(b)
	for name, content := range benchFiles() {
		require.NoError(b, tree.MkdirAll(b.Context(), path.Dir(name), 0o755))
		_, err := tree.WriteFile(b.Context(), name, []byte(content), vfs.WriteOptions{})
		require.NoError(b, errors.Join(err, os.MkdirAll(path.Join(dir, path.Dir(name)), 0o755), os.WriteFile(path.Join(dir, name), []byte(content), 0o644)))
	}
	// The order of a folder is the filesystem's own, and just-bash pads counts its own way.
	lines := func(out []byte) []string { return slices.Sorted(strings.FieldsSeq(string(out))) }
	want, err := bashCommand(dir, script).Output()
	require.NoError(b, err)
	require.NotEmpty(b, want)
	measure := func(name string, start func(b *testing.B) (repeat func(int))) {
		b.Run(name, func(b *testing.B) {
			repeat := start(b)
			repeat(3) // which lets a JIT settle
			out, err := os.ReadFile(dir + "/out")
			require.NoError(b, err)
			require.True(b, slices.Equal(lines(want), lines(out)), "%.200s", out)
			require.NoError(b, os.Remove(dir+"/out"))
			b.ResetTimer()
			repeat(b.N)
			b.StopTimer()
		})
	}

	b.Run("skills-fs", func(b *testing.B) {
		sh := newShell(b, tree, shell.Options{})
		require.Equal(b, lines(want), lines(run(b, sh, script).Stdout))
		for b.Loop() {
			if _, err := sh.Run(b.Context(), script); err != nil {
				b.Fatal(err)
			}
		}
	})
	measure("bash", func(b *testing.B) func(int) {
		return server(b, bashCommand(dir, `while read n; do for ((; n > 0; n--)); do { `+script+`; } > out < /dev/null; done; echo; done`))
	})
	if !all {
		return
	}
	measure("just-bash", func(b *testing.B) func(int) {
		_, err := os.Stat("../.ci/node_modules/just-bash")
		need(b, err)
		return server(b, exec.Command("node", "testdata/just-bash.mjs", dir, script))
	})
}

func BenchmarkEchoCat(b *testing.B) { benchmark(b, true, `echo hi | cat`) }

func BenchmarkLogPipeline(b *testing.B) {
	benchmark(b, true, `grep ERROR app.log | cut -d' ' -f4 | sort | uniq -c`)
}

func BenchmarkGrepRecursive(b *testing.B) { benchmark(b, true, `grep -rl needle tree`) }

func BenchmarkJq(b *testing.B) {
	benchmark(b, true, `jq -c '.[] | select(.active and .score > 50) | {id, city: .home.city}' users.json`)
}

func BenchmarkGrepRegex(b *testing.B) {
	benchmark(b, false, `grep -ciE '(warn|error) .*took=1[0-9]{3}ms' app.log`)
}

func BenchmarkSortKeys(b *testing.B) { benchmark(b, false, `sort -t= -k3,3nr app.log | head -n5`) }

func BenchmarkSed(b *testing.B) {
	benchmark(b, false, `sed -E 's/status=([0-9]+)/\1/' app.log | tail -n5`)
}

func BenchmarkLoop(b *testing.B) {
	benchmark(b, false, `s=0; for ((i = 0; i < 2000; i++)); do [ $i -gt 5 ] && s=$((s + i)); done; echo $s`)
}

// BenchmarkNew shows what one more shell on a shared tree costs.
func BenchmarkNew(b *testing.B) {
	tree := plainTree(b)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := shell.New(b.Context(), tree.Client, shell.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
