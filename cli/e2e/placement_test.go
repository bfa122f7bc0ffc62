//go:build linux

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

// underTheMount are configurations that would send the daemon into its own mount.
var underTheMount = map[string]string{
	"hostdir":            `{"mounts": [{"path": "/h", "kind": "hostdir", "root": "mnt/sub"}]}`,
	"hostdir at it":      `{"mounts": [{"path": "/h", "kind": "hostdir", "root": "mnt"}]}`,
	"hostdir around it":  `{"mounts": [{"path": "/h", "kind": "hostdir", "root": "."}]}`,
	"hostdir by a link":  `{"mounts": [{"path": "/h", "kind": "hostdir", "root": "link/sub"}]}`,
	"dataFile":           `{"mounts": [{"path": "/b", "kind": "blob", "dataFile": "mnt/sub/file"}]}`,
	"dataFile by a link": `{"mounts": [{"path": "/b", "kind": "blob", "dataFile": "link/sub/file"}]}`,
	"auditLog":           `{"auditLog": "mnt/audit"}`,
	"include":            `{"includes": ["mnt/sub/file"]}`,
	"include by a glob":  `{"includes": ["*/sub/file"]}`,
	"program":            `{"providers": [{"id": "p", "command": ["mnt/sub/file"]}]}`,
}

func TestPathsUnderTheMountAreRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("mnt/sub/file", "{}")
	s.run("ln -s mnt link")
	for _, config := range underTheMount {
		s.write("fs.json", config)
		s.refuses(mountConfig, s.path("mnt"))
	}
	for _, flag := range []string{"config", "log-file", "pidfile", "tls-cert"} {
		s.refuses("skills-fs serve --addr 127.0.0.1:0 --daemon --mountpoint link --"+flag+" mnt/sub/file", "would hide it")
	}
	assert.Equal(t, "mnt/sub/file\n", s.run("find mnt -type f"))
	assert.Equal(t, "{}", s.read("mnt/sub/file"))

	s.mount(greeting("world"))
	for name, config := range underTheMount {
		s.write("fs.json", config)
		assert.Contains(t, s.reload(), "not reloaded", name)
	}
	s.run("ln -sf mnt/hello fs.json")
	assert.Contains(t, s.reload(), "would hide it")
	assert.Equal(t, "world", s.run("cat mnt/hello"))
}

func TestCommandProviderRunsBesideItsConfigurationWhereverTheDaemonStarted(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("fs.json", `{"providers": [{"id": "p", "command": ["pwd", "-P"]}],
		"mounts": [{"path": "/where", "kind": "api", "provider": "p", "read": "where"}]}`)
	s.run("cd mnt; skills-fs fuse --config ../fs.json --mountpoint . --daemon --pidfile ../fs.pid --log-file ../fs.log")
	assert.Contains(t, s.reload(), "msg=reloaded")
	assert.Equal(t, s.dir+"\n", s.run("cat mnt/where"))
}

func TestMountMayCoverSkillsRoot(t *testing.T) {
	t.Parallel()
	for name, at := range map[string]struct{ root, point string }{
		"at the root":       {"mnt", "mnt"},
		"above the root":    {"mnt/skills", "mnt"},
		"at a skill folder": {"skills", "skills/app"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			describe := func(text string) {
				s.write("fs.json", fmt.Sprintf(`{"skillsRoot": %q, "skills": [{"name": "app", "description": %q, "exposeAtRoot": true}]}`, at.root, text))
			}
			mount := "skills-fs fuse --config fs.json --daemon --log-file fs.log --mountpoint " + at.point
			s.write(at.root+"/app/AGENTS.md", "the user's own")
			describe("First.")
			s.run(mount + " --pidfile fs.pid")
			s.refuses(mount+" --pidfile second.pid", "already mounted")
			s.kill()
			s.run(mount + " --pidfile fs.pid")

			describe("Second.")
			assert.NotContains(t, s.reload(), "level=WARN")
			assert.Contains(t, s.run("cat "+at.point+"/SKILL.md"), "Second.")
			s.run(stop)
			assert.Contains(t, s.read(at.root+"/app/SKILL.md"), "Second.")
			assert.Contains(t, s.read(at.root+"/app/SKILL.md"), s.path(at.point))
			assert.Equal(t, "the user's own", s.read(at.root+"/app/AGENTS.md"))
		})
	}
}
