package cluster_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"io"
	"log/slog"
	"net"
	"os"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skills-fs/skills-fs/cluster"
	"github.com/skills-fs/skills-fs/vfs"
)

func TestMain(m *testing.M) {
	// These tests mostly wait for leases to run out, so more of them than there are cores can run at once.
	_ = flag.Set("test.parallel", "8") // the command line may still override it
	goleak.VerifyTestMain(m)
}

const (
	// patience only turns a hang into a failure.
	patience = 40 * time.Second
	// shortLease is for a host that a test cuts off.
	shortLease = 3 * time.Second
)

var (
	jobs     = vfs.MountEntry{Path: "/jobs", Kind: vfs.KindStream, Shared: true}
	lockFile = vfs.MountEntry{Path: "/lock", Kind: vfs.KindBlob}
	scratch  = vfs.MountEntry{Path: "/tmp", Kind: vfs.KindMemory}
	noWait   = vfs.LockOptions{NoWait: true}
)

// host is a filesystem in a cluster.
type host struct {
	*vfs.FileSystem
	cluster *cluster.Cluster
	t       testing.TB
	ctx     context.Context
}

func join(t testing.TB, opts cluster.Options, mounts ...vfs.MountEntry) *host {
	return joinWith(t, vfs.Config{}, opts, mounts...)
}

func joinWith(t testing.TB, config vfs.Config, opts cluster.Options, mounts ...vfs.MountEntry) *host {
	t.Helper()
	c, err := cluster.New(opts)
	require.NoError(t, err)
	config.Cluster, config.Logger = c, slog.New(slog.DiscardHandler)
	fsys, err := vfs.NewFileSystem(config)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, fsys.Close()) })
	require.NoError(t, fsys.Mount(mounts...))
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	t.Cleanup(cancel)
	return &host{fsys, c, t, ctx}
}

func (h *host) put(path, text string) error {
	_, err := h.WriteFile(h.ctx, path, []byte(text), vfs.WriteOptions{})
	return err
}

func (h *host) write(path, text string) {
	h.t.Helper()
	require.NoError(h.t, h.put(path, text))
}

func (h *host) read(path string) string {
	h.t.Helper()
	data, err := h.ReadFile(h.ctx, path)
	require.NoError(h.t, err)
	return string(data)
}

func (h *host) open(path string) *vfs.Handle {
	h.t.Helper()
	handle, err := h.Open(h.ctx, path, os.O_RDONLY, 0)
	require.NoError(h.t, err)
	h.t.Cleanup(handle.Abort)
	return handle
}

func (h *host) next(handle *vfs.Handle) (string, error) {
	p := make([]byte, 256)
	n, err := handle.ReadAt(h.ctx, p, 0)
	return string(p[:n]), err
}

func (h *host) takes(handle *vfs.Handle, want string) {
	h.t.Helper()
	got, err := h.next(handle)
	require.NoError(h.t, err)
	require.Equal(h.t, want, got)
}

// provide mounts an api file that call serves.
func (h *host) provide(entry vfs.MountEntry, call vfs.ProviderFunc) {
	entry.Kind, entry.Provider = vfs.KindAPI, "p"
	require.NoError(h.t, h.AddProvider("p", call))
	require.NoError(h.t, h.Mount(entry))
}

// becomes waits until /sys/status shows a status, and returns the reason.
func (h *host) becomes(status string) string {
	h.t.Helper()
	var shown struct {
		Cluster struct{ Status, Reason string }
	}
	until(h.t, "the cluster is "+status, func() bool {
		return json.Unmarshal([]byte(h.read("/sys/status")), &shown) == nil && shown.Cluster.Status == status
	})
	return shown.Cluster.Reason
}

// connected waits until the host has been answered by JetStream.
func (h *host) connected() *host {
	h.t.Helper()
	until(h.t, "the host is connected", func() bool {
		_, _, err := h.cluster.Held(h.ctx, "/")
		return err == nil
	})
	return h
}

func until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		require.Less(t, time.Since(began), patience, "gave up waiting until "+what)
	}
}

func requireCode(t testing.TB, code syscall.Errno, err error) {
	t.Helper()
	require.Equal(t, vfs.CodeName(code), vfs.CodeName(vfs.Code(err)), "%v", err)
}

func errorOf[T any](_ T, err error) error { return err }

func later(run func() error) <-chan error {
	outcome := make(chan error, 1)
	go func() { outcome <- run() }()
	return outcome
}

// cable is the network between one host and a server. A direction that is cut
// loses what is sent, and tells nobody.
type cable struct {
	listener net.Listener

	mu                     sync.Mutex
	toServerCut, toHostCut bool
	conns                  []net.Conn
	slow                   string // the next bytes that hold it come late
}

func newCable(t testing.TB, server string) *cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	c := &cable{listener: listener}
	t.Cleanup(func() { _ = listener.Close(); c.mend() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", server)
			if err != nil {
				_ = near.Close()
				continue
			}
			c.mu.Lock()
			c.conns = append(c.conns, near, far)
			c.mu.Unlock()
			go c.carry(near, far, &c.toServerCut)
			go c.carry(far, near, &c.toHostCut)
		}
	}()
	return c
}

func (c *cable) url() string { return "nats://" + c.listener.Addr().String() }

func (c *cable) carry(from io.Reader, to net.Conn, cut *bool) {
	defer to.Close()
	for p := make([]byte, 32<<10); ; {
		n, err := from.Read(p)
		if err != nil {
			return
		}
		c.mu.Lock()
		lost, late := *cut, c.slow != "" && bytes.Contains(p[:n], []byte(c.slow))
		if late {
			c.slow = ""
		}
		c.mu.Unlock()
		if late {
			time.Sleep(1500 * time.Millisecond) // longer than an attempt, shorter than the pings allow
		}
		if !lost {
			_, _ = to.Write(p[:n]) // the other direction sees it close
		}
	}
}

func (c *cable) cut() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.toServerCut, c.toHostCut = true, true
}

func (c *cable) delay(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.slow = text
}

// deafen lets requests through, and loses their answers.
func (c *cable) deafen() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.toHostCut = true
}

// mend also ends the connections, which have lost bytes.
func (c *cable) mend() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.conns {
		_ = conn.Close()
	}
	c.conns, c.toServerCut, c.toHostCut = nil, false, false
}
