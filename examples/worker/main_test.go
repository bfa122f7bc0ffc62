package main

import (
	"context"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/cluster"
	"github.com/skills-fs/skills-fs/cluster/clustertest"
	providerhttp "github.com/skills-fs/skills-fs/provider-http"
	"github.com/skills-fs/skills-fs/vfs"
)

func TestTheWorkerServesAFile(t *testing.T) {
	url := clustertest.NewNode(t, "").URL()
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- serve(ctx, url, "") }()

	fleet, err := cluster.New(cluster.Options{URL: url})
	require.NoError(t, err)
	// Calls that come before the worker is up must not open the breaker.
	workers, err := fleet.NewProvider(cluster.ProviderConfig{Subject: "workers.text", Breaker: providerhttp.Breaker{Failures: 1000}})
	require.NoError(t, err)
	fsys, err := vfs.NewFileSystem(vfs.Config{Cluster: fleet})
	require.NoError(t, err)
	defer fsys.Close()
	require.NoError(t, fsys.Reload(vfs.Tree{
		Providers: map[string]vfs.Provider{"text": workers},
		Mounts: []vfs.MountEntry{
			{Path: "/shout", Kind: vfs.KindAPI, Provider: "text", Write: "shout"},
			{Path: "/whisper", Kind: vfs.KindAPI, Provider: "text", Write: "whisper"},
		},
	}))
	write := func(path, payload string) ([]byte, error) {
		return fsys.WriteFile(ctx, path, []byte(payload), vfs.WriteOptions{})
	}

	require.Eventually(t, func() bool {
		result, _ := write("/shout", `{"text": "hello"}`)
		return string(result) == "HELLO\n"
	}, time.Minute, 10*time.Millisecond)
	for _, failure := range []struct {
		path, payload, reason string
		code                  syscall.Errno
	}{
		{"/shout", `{}`, `give a "text"`, syscall.EINVAL},
		{"/shout", `{"text": 1}`, "cannot unmarshal", syscall.EINVAL},
		{"/whisper", `{}`, "no action whisper", syscall.ENOENT},
	} {
		_, err := write(failure.path, failure.payload)
		assert.ErrorIs(t, err, failure.code)
		assert.ErrorContains(t, err, failure.reason)
	}
	stop()
	assert.NoError(t, <-served)
}
