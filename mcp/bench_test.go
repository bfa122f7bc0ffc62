package mcp

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkMCP reads a host file through each server, in a process of its own on stdio.
func BenchmarkMCP(b *testing.B) {
	peer, dir := needPackage(b, "server-filesystem")+"/dist/index.js", b.TempDir()
	for _, row := range []struct {
		name  string
		lines int
	}{{"ReadSmall", 20}, {"ReadLarge", 1200}} {
		file := filepath.Join(dir, row.name)
		require.NoError(b, os.WriteFile(file, []byte(strings.Repeat("\tif err := step(\"name\", 42); err != nil { return }\n", row.lines)+"THE END"), 0o600))
		b.Run(row.name+"/skills-fs", func(b *testing.B) { measure(b, "read", file, exec.Command(os.Args[0], "serve", dir)) })
		b.Run(row.name+"/server-filesystem", func(b *testing.B) { measure(b, "read_text_file", file, exec.Command("node", peer, dir)) })
	}
}

func measure(b *testing.B, tool, file string, cmd *exec.Cmd) {
	in, out := must(cmd.StdinPipe()), bufio.NewReaderSize(must(cmd.StdoutPipe()), 1<<20)
	require.NoError(b, cmd.Start())
	defer func() { _ = in.Close(); _ = cmd.Wait() }()
	id := 0
	ask := func(line string) []byte {
		id++
		must(io.WriteString(in, strings.Replace(line, `"id":1`, `"id":`+strconv.Itoa(id), 1)))
		return must(out.ReadSlice('\n'))
	}
	ask(request("initialize", hello))
	must(io.WriteString(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"))
	line := request("tools/call", `{"name":"`+tool+`","arguments":{"path":`+strconv.Quote(file)+`}}`)
	// Node compiles what runs often.
	for range 500 {
		ask(line)
	}
	for b.Loop() {
		if reply := ask(line); !bytes.Contains(reply, []byte("THE END")) {
			b.Fatalf("%.300s", reply)
		}
	}
}
