//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDaemonReturnsOnceMountedAndStopLeavesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("fs.json", greeting("world"))
	assert.Equal(t, "Mounted at "+s.path("mnt")+"\nworld", s.run(mountConfig+"; cat mnt/hello"))
	pid := s.pid()
	assert.Equal(t, "/\n", s.run(fmt.Sprintf("readlink /proc/%d/cwd", pid)))

	assert.Empty(t, s.run(stop))
	assert.Empty(t, s.mounts())
	assert.NoFileExists(t, s.path("fs.pid"))
	s.until("the daemon ends", func() bool { return gone(pid) })
	s.refuses(stop, "nothing is running")
}

func TestDaemonThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("fs.json", `{"mounts": [{"path": "/a", "kind": "blob", "date": "x"}]}`)
	s.refuses(mountConfig, `fs.json:1:44: unknown key "date"`)
	assert.Contains(t, s.read("fs.log"), "unknown key")
	s.refuses("skills-fs fuse --mountpoint missing"+inBackground, "make the folder first")
	s.refuses("skills-fs fuse --mountpoint mnt --daemon --log-file missing/log", "cannot write the log")
	s.refuses("skills-fs fuse --mountpoint mnt --daemon --pidfile missing/pid", "cannot use the pid file")
	s.refuses("skills-fs fuse --mountpoint mnt --profile nobody"+inBackground, `no profile "nobody"`)
	assert.NoFileExists(t, s.path("fs.pid"))

	addr := s.listen("webdav")
	s.refuses("skills-fs serve --mountpoint mnt --daemon --pidfile second.pid --addr "+addr, "address already in use")
	assert.Empty(t, s.mounts())
}

func TestSecondDaemonIsRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.mount(greeting("first"))
	pid := s.pid()
	s.refuses("skills-fs fuse --mountpoint mnt --daemon --pidfile second.pid", "already mounted")
	s.refuses("skills-fs fuse --mountpoint home"+inBackground, fmt.Sprintf("process %d is running", pid))
	assert.Equal(t, pid, s.pid())
	assert.Equal(t, "first", s.run("cat mnt/hello"))
}

func TestStaleMountAndPIDFileAreTakenOver(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.mount(greeting("first"))
	s.kill()
	s.refuses("cat mnt/hello", "not connected")
	s.mount(greeting("second"))
	assert.Equal(t, "second", s.run("cat mnt/hello"))
	assert.Len(t, s.mounts(), 1)
}

func TestStopSparesAProcessThatReusedThePID(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	bystander := s.start("exec sleep 30")
	s.write("fs.pid", fmt.Sprintln(bystander.Process.Pid))
	s.refuses(stop, "was stale")
	require.NoError(t, bystander.Process.Signal(syscall.SIGUSR1))
	s.wait(bystander)
	assert.Equal(t, syscall.SIGUSR1, bystander.ProcessState.Sys().(syscall.WaitStatus).Signal())
}

func TestUnmountFromOutsideEndsTheProcess(t *testing.T) {
	t.Parallel()
	needTools(t, "fusermount3")
	s := newSite(t)
	server := s.start("exec skills-fs serve --mountpoint mnt --addr 127.0.0.1:0 --pidfile fs.pid > out")
	s.until("it is serving", func() bool { return s.read("out") != "" })
	s.run("fusermount3 -uz mnt")
	output, status := s.wait(server)
	assert.Zero(t, status, output)
	assert.NoFileExists(t, s.path("fs.pid"))
}

// slowAction serves /act, whose provider answers only once it is released.
func slowAction(s *site, flags string) (server, writer *job, release func()) {
	started, released := make(chan struct{}), make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		close(started)
		<-released
		fmt.Fprint(w, "done")
	}))
	s.Cleanup(provider.Close)
	s.Cleanup(release)
	s.write("fs.json", fmt.Sprintf(`{"auditLog": "audit", "providers": [{"id": "p", "url": %q}],
		"mounts": [{"path": "/act", "kind": "api", "provider": "p", "write": "act"}]}`, provider.URL))
	server = s.start("exec skills-fs fuse --config fs.json --mountpoint mnt --log-level debug --log-file fs.log " + flags)
	s.until("it is serving", func() bool { return strings.Contains(s.read("fs.log"), "serving") })
	writer = s.start("echo '{}' > mnt/act")
	s.until("the action starts", func() bool {
		select {
		case <-started:
			return true
		default:
			return false
		}
	})
	return server, writer, release
}

func (s *site) askToStop(server *job, signal syscall.Signal) {
	require.NoError(s, server.Process.Signal(signal))
	s.until("it is stopping", func() bool { return strings.Contains(s.read("fs.log"), "stopping") })
}

func TestSignalsLetAStartedActionFinish(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newSite(t)
			server, writer, release := slowAction(s, "")
			s.askToStop(server, signal)
			release()
			for _, j := range []*job{writer, server} {
				output, status := s.wait(j)
				assert.Zero(t, status, output)
			}
			assert.Contains(t, s.read("audit"), `"/act"`)
		})
	}
}

func TestAnActionThatIsCutShortIsAFailure(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{"timeout": "--shutdown-timeout 50ms", "second signal": ""} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			server, writer, _ := slowAction(s, flags)
			if s.askToStop(server, syscall.SIGTERM); flags == "" {
				require.NoError(t, server.Process.Signal(syscall.SIGINT))
			}
			output, status := s.wait(server)
			assert.Equal(t, 1, status)
			assert.Contains(t, output, "may or may not have happened")
			_, status = s.wait(writer)
			assert.Equal(t, 1, status)
		})
	}
}

func TestStopDoesNotWaitForReadersOrIdlers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	addr := s.listen("serve --mountpoint mnt")
	s.start("cd mnt/scratch && echo in > " + s.path("idler") + " && exec sleep 30")
	follower := s.start("exec < mnt/events.follow; echo in > follower; exec cat")
	s.until("both are inside", func() bool { return s.read("idler")+s.read("follower") == "in\nin\n" })
	dial(s, addr).CloseRead(t.Context())
	s.run(stop + " --timeout 10s")
	s.wait(follower)
	assert.Contains(t, s.read("fs.log"), "msg=stopped")
}

func TestReload(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.mount(greeting("first"))

	s.write("fs.json", `{"mounts": [`)
	assert.Contains(t, s.reload(), "the old configuration is still served")
	assert.Equal(t, "first", s.run("cat mnt/hello"))

	s.write("fs.json", `{"lockTimeout": "1s", `+greeting("second")[1:])
	assert.Contains(t, s.reload(), "until a restart\" keys=lockTimeout")
	assert.Equal(t, "second", s.run("cat mnt/hello"))

	s.run("mv fs.log old.log")
	assert.Contains(t, s.reload(), "reloaded")
}

func TestEveryServerReloads(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"webdav", "websocket", "serve"} {
		t.Run(command, func(t *testing.T) {
			s := newSite(t)
			s.write("fs.json", greeting("first"))
			addr := s.listen(command + " -config fs.json")
			assert.Equal(t, "ok\n", s.run("skills-fs health -addr "+addr))
			s.write("fs.json", greeting("second"))
			s.reload()
			if command != "websocket" {
				assert.Equal(t, "second", request(s, http.MethodGet, addr+"/hello", ""))
			}
			if command != "webdav" {
				assert.Equal(t, "second", ask(s, dial(s, addr), `{"op": "read", "path": "/hello"}`)["data"])
			}
		})
	}
}

func TestOrdinaryUserMountsThroughFusermount(t *testing.T) {
	// Not parallel: a new mount namespace holds on to the mounts of other tests.
	needTools(t, "fusermount3")
	s := newSite(t)
	s.write("as-user", `set -e
		trap 'skills-fs stop --pidfile fs.pid 2> /dev/null || true' EXIT
		test "$(id -u)" != 0
		program=$(command -v skills-fs)
		PATH=/missing $program fuse --mountpoint mnt 2>&1 | grep -o 'install the fuse3 package'
		PATH=/missing $program demo --mountpoint mnt --addr 127.0.0.1:0 --daemon --pidfile fs.pid > said 2>&1
		grep -c 'Not mounted: .*fuse3\|^  curl ' said
		skills-fs stop --pidfile fs.pid
		skills-fs fuse --mountpoint mnt --daemon --pidfile fs.pid > /dev/null
		grep -c "$PWD/mnt fuse.skills-fs .*user_id=$(id -u)," /proc/mounts
		echo '{"text":"hello"}' > mnt/general/send
		cat mnt/general/send
		kill -KILL "$(cat fs.pid)"
		while ls mnt/general/ > /dev/null 2>&1 || ! flock -n fs.pid true; do sleep 0.01; done
		skills-fs fuse --mountpoint mnt --daemon --pidfile fs.pid > /dev/null
		cat mnt/status
		skills-fs stop --pidfile fs.pid
		grep -c "$PWD/mnt " /proc/mounts || true`)
	script := "bash as-user"
	if syscall.Geteuid() == 0 {
		needTools(t, "unshare", "setpriv")
		// Users' machines let everyone open /dev/fuse, and a container may not. So the
		// test gets a node of its own, which nothing outside its namespace sees.
		s.write("in-namespace", `set -e
			mount -t tmpfs -o mode=755 none home
			mknod -m 666 home/fuse c $(stat -c '0x%t 0x%T' /dev/fuse)
			mount --bind home/fuse /dev/fuse
			chmod 755 ..
			chown 65534 . mnt
			GOCOVERDIR=$PWD exec setpriv --reuid 65534 --regid 65534 --clear-groups bash as-user`)
		if output, status := s.try("unshare --mount true"); status != 0 {
			need(t, fmt.Errorf("no mount namespace: %s", output))
		}
		script = "unshare --mount --propagation private bash in-namespace"
	}
	assert.Equal(t, `install the fuse3 package
4
1
{"id":3,"channel":"general","from":"agent","text":"hello"}
{"channels":2,"messages":2}
0
`, s.run(script))
}
