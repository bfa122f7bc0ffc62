package cluster_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/cluster"
	"github.com/skills-fs/skills-fs/cluster/clustertest"
	"github.com/skills-fs/skills-fs/vfs"
)

func TestOnlyWhatIsSharedFailsInAnOutageAndAllRecovers(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	node.Kill()
	h := join(t, cluster.Options{URL: node.URL()}, jobs, lockFile, scratch, vfs.MountEntry{Path: "/local", Kind: vfs.KindStream})
	h.provide(vfs.MountEntry{Path: "/serial", Read: "get", Write: "act", Serial: true}, func(context.Context, vfs.Request) ([]byte, error) { return nil, nil })
	workers, err := h.cluster.NewProvider(cluster.ProviderConfig{Subject: "work"})
	require.NoError(t, err)
	require.NoError(t, h.AddProvider("workers", workers))
	require.NoError(t, h.Mount(
		vfs.MountEntry{Path: "/plain", Kind: vfs.KindAPI, Provider: "p", Write: "act"},
		vfs.MountEntry{Path: "/work", Kind: vfs.KindAPI, Provider: "workers", Read: "get", Write: "act"},
	))
	down := func() {
		assert.Contains(t, h.becomes("down"), "cannot be reached")
		for _, path := range []string{"/jobs", "/jobs.wait", "/jobs.peek", "/jobs.follow", "/serial", "/work"} {
			requireCode(t, syscall.EHOSTDOWN, errorOf(h.ReadFile(h.ctx, path)))
		}
		for _, path := range []string{"/jobs", "/serial", "/work"} {
			requireCode(t, syscall.EHOSTDOWN, errorOf(h.Open(h.ctx, path, os.O_WRONLY, 0)))
		}
		assert.ErrorContains(t, h.put("/jobs", "refused\n"), "was not stored")
		requireCode(t, syscall.EHOSTDOWN, h.open("/lock").Lock(h.ctx, vfs.LockOptions{}))
		for _, path := range []string{"/tmp/file", "/local", "/plain"} {
			h.write(path, "{}")
		}
		assert.Equal(t, "{}\n", h.read("/local"))
		assert.Contains(t, h.read("/sys/metrics"), "skills_fs_stream_records")
	}
	up := func() {
		node.Start()
		h.becomes("ok")
		h.write("/serial", "{}")
		locker := h.NewLocker()
		defer locker.Close()
		require.NoError(t, locker.Lock(h.ctx, "/lock", noWait))
	}

	down()
	up()
	h.write("/jobs", "durable\n")
	node.Kill()
	down()
	up()
	assert.Equal(t, "durable\n", h.read("/jobs"))

	reader, follower := h.open("/jobs.wait"), h.open("/jobs.follow")
	wait := later(func() error { return errorOf(h.next(reader)) })
	node.Kill()
	requireCode(t, syscall.EHOSTDOWN, <-wait)
	node.Wipe()
	node.Start()
	h.becomes("ok")
	h.write("/jobs", "afresh\n")
	h.takes(reader, "afresh\n")
	h.takes(follower, "afresh\n")
	until(t, "locks work", func() bool { return h.open("/lock").Lock(h.ctx, noWait) == nil })
}

func TestAServerWithoutJetStreamIsNamedInTheStatus(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, `accounts { plain { users: [{user: me, password: secret}] }, other { jetstream: enabled } }`)
	h := join(t, cluster.Options{URL: "nats://me:secret@" + node.Address}, jobs)
	assert.Contains(t, h.becomes("down"), "must be enabled")
	assert.ErrorContains(t, h.put("/jobs", "x\n"), "must be enabled")
}

func TestAPasswordIsUsedAndNeverShown(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, `authorization { user: fleet, password: right-secret }`)
	join(t, cluster.Options{URL: "nats://fleet:right-secret@" + node.Address}, jobs).write("/jobs", "x\n")
	h := join(t, cluster.Options{URL: "nats://fleet:wrong-secret@" + node.Address}, jobs)
	for _, shown := range []string{h.becomes("down"), h.put("/jobs", "x\n").Error()} {
		assert.Contains(t, shown, "Authorization Violation")
		assert.NotContains(t, shown, "secret")
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestACredentialsFileIsReadAtEachConnection(t *testing.T) {
	t.Parallel()
	operator, system, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	fleet := jwt.NewAccountClaims(must(account.PublicKey()))
	fleet.Limits.DiskStorage = jwt.NoLimit
	node := clustertest.NewNode(t, fmt.Sprintf("operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload { %[2]s: %q, %s: %q }",
		must(jwt.NewOperatorClaims(must(operator.PublicKey())).Encode(operator)),
		must(system.PublicKey()), must(jwt.NewAccountClaims(must(system.PublicKey())).Encode(operator)),
		fleet.Subject, must(fleet.Encode(operator))))

	file := filepath.Join(t.TempDir(), "fleet.creds")
	h := join(t, cluster.Options{URL: node.URL(), CredentialsFile: file}, jobs)
	assert.Contains(t, h.becomes("down"), "fleet.creds")
	token := must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account))
	require.NoError(t, os.WriteFile(file, must(jwt.FormatUserConfig(token, must(user.Seed()))), 0o600))
	h.becomes("ok")
	h.write("/jobs", "x\n")
}

func TestOptionsAreChecked(t *testing.T) {
	for want, opts := range map[string]cluster.Options{
		"url is not":   {},
		"NATS server":  {URL: "nats://a,"},
		"nats://host":  {URL: "http://me:secret@host"},
		"name cannot":  {URL: "nats://a", Name: "a.b"},
		"lease is too": {URL: "nats://a", Lease: -1},
		"replicas is":  {URL: "nats://a, tls://b:4222", Replicas: 6},
	} {
		_, err := cluster.New(opts)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}
