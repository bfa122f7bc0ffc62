//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/fuse"
	"github.com/skills-fs/skills-fs/shell"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/websocket"
)

// weigh reports a size. It is taken before the loop, which only keeps the testing
// package from asking again.
func weigh(b *testing.B, name string, kib func(*testing.B) float64) {
	b.Run(name, func(b *testing.B) {
		size := kib(b)
		for b.Loop() {
			time.Sleep(turn)
		}
		b.ReportMetric(size, "KiB")
		b.ReportMetric(0, "ns/op")
	})
}

// oneMore gives the KiB of heap and stack that each of many holds.
func oneMore(add func() any) float64 {
	inUse := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.GC() // which empties the pools
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc + m.StackInuse)
	}
	kept, before := make([]any, 400), inUse()
	for i := range kept {
		kept[i] = add()
	}
	defer runtime.KeepAlive(kept)
	return (inUse() - before) / float64(len(kept)) / 1024
}

// Each has read one file before it is weighed.
func BenchmarkFootprint(b *testing.B) {
	fs := treeOf(b, vfs.MountEntry{Path: "/f", Kind: vfs.KindBlob, BlobData: []byte(strings.Repeat("x", small))})
	weigh(b, "shell", func(*testing.B) float64 {
		return oneMore(func() any {
			sh := must(shell.New(bg, fs.Client, shell.Options{}))
			must(sh.Run(bg, "cat /f"))
			return sh
		})
	})
	weigh(b, "websocket", func(b *testing.B) float64 {
		server := httptest.NewServer(websocket.New(fs, websocket.Options{}))
		defer server.Close()
		return oneMore(func() any { return idleSocket(b, server.Listener.Addr().String()) })
	})
	weigh(b, "daemon", idleDaemon)
}

// idleSocket is a plain one, so that nearly all of the memory is the server's.
func idleSocket(b *testing.B, address string) net.Conn {
	const request = `{"op":"read","id":1,"path":"/f"}`
	c := must(net.Dial("tcp", address))
	b.Cleanup(func() { _ = c.Close() })
	fmt.Fprintf(c, "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Extensions: permessage-deflate\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s==\r\n\r\n", strings.Repeat("A", 22))
	in := bufio.NewReader(c)
	must(0, must(http.ReadResponse(in, nil)).Body.Close()) //nolint:bodyclose // it is closed here
	fmt.Fprintf(c, "\x81%s\x00\x00\x00\x00%s", []byte{0x80 | byte(len(request))}, request)
	require.Contains(b, must(in.ReadString('}')), `"code":200`)
	return c
}

// idleDaemon gives the resident KiB of the released command, serving its demo through every front end.
func idleDaemon(b *testing.B) float64 {
	if !available(b, fuse.Available) {
		b.Skip(fuse.Available())
	}
	out, err := exec.Command("make", "-C", "..", "build").CombinedOutput()
	require.NoError(b, err, "%s", out)
	dir := b.TempDir()
	cmd := exec.Command("../bin/skills-fs", "serve", "--mountpoint", dir, "--addr", "127.0.0.1:0")
	require.NoError(b, cmd.Start())
	defer func() { _, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait() }()
	require.Eventually(b, func() bool { _, err := os.ReadFile(dir + "/AGENTS.md"); return err == nil }, time.Minute, 10*time.Millisecond)
	time.Sleep(time.Second)
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)))
	return must(strconv.ParseFloat(string(regexp.MustCompile(`VmRSS:\s*(\d+) kB`).FindSubmatch(status)[1]), 64))
}
