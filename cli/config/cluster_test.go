package config

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/cluster"
)

func TestClusterIsReadAndKeptByAReload(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "fleet.creds"), nil, 0o600))
	load := func(name string, previous *Config) (*Config, error) {
		return Parse([]byte(`{
			"mounts": [{"path": "/jobs", "kind": "stream", "shared": true}],
			"providers": [{"id": "w", "subject": "workers.chat", "timeout": "2s", "retry": {"attempts": 1}}],
			"cluster": {"url": "nats://nats.invalid", "credentialsFile": "fleet.creds", "name": "`+name+`", "lease": "1m", "replicas": 5},
		}`), "c.json", dir, Options{Previous: previous})
	}
	first, err := load("fleet", nil)
	require.NoError(t, err)
	assert.Equal(t, cluster.Options{
		URL: "nats://nats.invalid", CredentialsFile: filepath.Join(dir, "fleet.creds"), Name: "fleet", Lease: time.Minute, Replicas: 5,
	}, first.FS.Cluster.(*cluster.Cluster).Options())
	assert.True(t, first.Tree.Mounts[0].Shared)
	assert.Equal(t, 2*time.Second, first.Tree.Providers["w"].(*cluster.Provider).Timeout())

	second, err := load("fleet", first)
	require.NoError(t, err)
	assert.Same(t, first.FS.Cluster, second.FS.Cluster)
	assert.Same(t, first.Tree.Providers["w"], second.Tree.Providers["w"])

	_, err = load("other", first)
	requireProblems(t, err, "cannot be added or changed by a reload")
	alone, err := parse(`{}`)
	require.NoError(t, err)
	assert.Nil(t, alone.FS.Cluster)
	_, err = load("fleet", alone)
	requireProblems(t, err, "cannot be added or changed by a reload")
}

func TestEachMistakeAboutTheClusterIsOneProblem(t *testing.T) {
	const users = `"mounts": [{"path": "/jobs", "kind": "stream", "shared": true}], "providers": [{"id": "w", "subject": "w"}]`
	for text, want := range map[string]string{
		inMount(`"kind": "stream", "shared": true`):                                      `"shared" needs a "cluster"`,
		inProvider(`"subject": "a"`):                                                     `"subject" needs a "cluster"`,
		`{"cluster": {}, ` + users + `}`:                                                 `needs "url"`,
		`{"cluster": {"url": "nats://me:hunter2%@host"}, ` + users + `}`:                 `not the address of a NATS server`,
		`{"cluster": {"url": "nats://h", "name": "a.b"}}`:                                `name cannot be used`,
		`{"cluster": {"url": "nats://h", "lease": "10ms"}}`:                              `lease is too short`,
		`{"cluster": {"url": "nats://h", "credentialsFile": "absent.creds"}}`:            `absent.creds`,
		`{"cluster": {"url": "nats://h"}, "providers": [{"id": "w", "subject": "a.*"}]}`: `not a plain NATS subject`,
	} {
		_, err := parse(text)
		requireProblems(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
