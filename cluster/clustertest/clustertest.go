// Package clustertest runs real NATS servers on loopback, for tests.
//
// It needs nats-server 2.11 or later on PATH. Without it a test is skipped, or
// fails if the variable CI is "true".
package clustertest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// patience only turns a hang into a failure.
const patience = time.Minute

// Node is one nats-server process. It is killed when the test ends.
type Node struct {
	// Name is the server's name, as JetStream reports its leaders.
	Name string
	// Address is the host and the port for clients.
	Address string

	t       testing.TB
	dir     string
	env     []string
	process *exec.Cmd
}

// NewNode starts a lone server with JetStream. config is added to its configuration.
func NewNode(t testing.TB, config string) *Node {
	t.Helper()
	return newNode(t, "alone", FreeAddresses(t, 1)[0], config)
}

// NewNodes starts servers that form a cluster, and waits until it can store a
// copy on each.
func NewNodes(t testing.TB, count int) []*Node {
	t.Helper()
	addresses := FreeAddresses(t, 2*count)
	clients, routes := addresses[:count], addresses[count:]
	nodes := make([]*Node, count)
	for i := range nodes {
		nodes[i] = newNode(t, fmt.Sprint("n", i+1), clients[i], fmt.Sprintf(
			`cluster { name: test, listen: %q, routes: ["nats://%s"] }`, routes[i], strings.Join(routes, `", "nats://`)))
	}
	js := nodes[0].JetStream()
	nodes[0].until("the nodes form a cluster", func(ctx context.Context) error {
		_, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: "clustertest", Replicas: count})
		return err
	})
	js.Conn().Close()
	return nodes
}

func newNode(t testing.TB, name, address, config string) *Node {
	t.Helper()
	n := NewConfigured(t, address, fmt.Sprintf("server_name: %s\nlisten: %q\njetstream { store_dir: store }\n%s\n", name, address, config))
	n.Name = name
	return n
}

// NewConfigured starts a server with the caller's whole configuration, which must
// make it listen at address. env is added to its environment.
func NewConfigured(t testing.TB, address, config string, env ...string) *Node {
	t.Helper()
	if _, err := exec.LookPath("nats-server"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	n := &Node{Address: address, t: t, dir: t.TempDir(), env: append(os.Environ(), env...)}
	n.must(os.WriteFile(filepath.Join(n.dir, "nats.conf"), []byte(config), 0o600))
	t.Cleanup(n.Kill)
	n.Start()
	return n
}

// FreeAddresses returns loopback addresses on which nothing listens now.
func FreeAddresses(t testing.TB, count int) (addresses []string) {
	for range count {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer l.Close()
		addresses = append(addresses, l.Addr().String())
	}
	return addresses
}

// URL is the node's address for cluster.Options.
func (n *Node) URL() string { return "nats://" + n.Address }

// Start starts a node that was killed, on the same port and storage.
func (n *Node) Start() {
	n.t.Helper()
	log := filepath.Join(n.dir, "log")
	n.must(os.RemoveAll(log))
	process := exec.Command("nats-server", "--config", "nats.conf", "--log", log)
	process.Dir, process.Env, process.Stderr = n.dir, n.env, os.Stderr
	n.must(process.Start())
	n.process = process
	// Its own word, since whatever else had taken the port would answer a dial too.
	n.until("the server starts", func(context.Context) error {
		if text, _ := os.ReadFile(log); !strings.Contains(string(text), "Server is ready") {
			return fmt.Errorf("its log is:\n%s", text)
		}
		return nil
	})
}

// Kill ends the process without warning.
func (n *Node) Kill() {
	if n.process != nil {
		_ = n.process.Process.Kill() // it may have ended
		_ = n.process.Wait()         // its status is the kill
		n.process = nil
	}
}

// Wipe removes all that a killed node has stored.
func (n *Node) Wipe() { n.must(os.RemoveAll(filepath.Join(n.dir, "store"))) }

// JetStream returns a bare client, which is closed when the test ends.
func (n *Node) JetStream(options ...nats.Option) jetstream.JetStream {
	n.t.Helper()
	conn, err := nats.Connect(n.URL(), append(options, nats.Timeout(patience))...)
	n.must(err)
	n.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	n.must(err)
	return js
}

func (n *Node) until(what string, try func(context.Context) error) {
	n.t.Helper()
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		err := try(ctx)
		if cancel(); err == nil {
			return
		}
		if time.Since(began) > patience {
			n.t.Fatalf("gave up waiting until %s: %v", what, err)
		}
	}
}

func (n *Node) must(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}
