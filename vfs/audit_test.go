package vfs_test

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func auditedClient(t *testing.T, audit *vfs.AuditLog) vfs.Client {
	fs, err := vfs.NewFileSystem(vfs.Config{Observers: []vfs.Observer{audit}, DefaultUID: 7})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, fs.Close()) })
	require.NoError(t, fs.Reload(vfs.Tree{
		Providers: map[string]vfs.Provider{"chat": vfs.ProviderFunc(func(_ context.Context, req vfs.Request) ([]byte, error) {
			time.Sleep(1500 * time.Microsecond)
			if req.Action == "ban" {
				return nil, vfs.Errorf(syscall.EACCES, "%s is not allowed", req.Params)
			}
			return req.Params, nil
		})},
		Mounts: []vfs.MountEntry{
			{Path: "/rooms/:id/send", Kind: vfs.KindAPI, Provider: "chat", Write: "send"},
			{Path: "/rooms/ban", Kind: vfs.KindAPI, Provider: "chat", Write: "ban"},
			{Path: "/status", Kind: vfs.KindAPI, Provider: "chat", Read: "status"},
			{Path: "/hidden", Kind: vfs.KindBlob},
		},
		Users:    []vfs.User{{Name: "ann", Password: "secret", Profile: "rooms"}},
		Profiles: map[string]vfs.Profile{"rooms": {Read: []string{"/status"}, Write: []string{"/rooms/**"}}},
	}))
	caller, _ := fs.Authenticate("ann", "secret")
	caller.Origin = "webdav"
	return fs.As(caller)
}

func TestAuditLogHasALineForEachActionAndRefusal(t *testing.T) {
	const sent = `"outcome":"ok","op":"action","provider":"chat","action":"send","ms":1.5`
	for name, test := range map[string]struct {
		path, payload string // with no payload it is read
		want          string
	}{
		"a read":           {"/status", "", ""},
		"an action":        {"/rooms/1/send", `{"text":"secret"}`, sent},
		"a hostile name":   {"/rooms/\"}\n{/send", `{}`, sent},
		"a failed action":  {"/rooms/ban", `{"text":"secret"}`, `"outcome":"failed","op":"action","provider":"chat","action":"ban","errno":"EACCES","ms":1.5`},
		"a bad payload":    {"/rooms/1/send", `{"id":"secret"}`, `"outcome":"refused","op":"write","errno":"EINVAL","ms":0`},
		"a hidden file":    {"/hidden", "", `"outcome":"refused","op":"read","errno":"ENOENT","ms":0`},
		"a read-only file": {"/status", `{}`, `"outcome":"refused","op":"write","errno":"EACCES","reason":"your profile does not allow this here","ms":0`},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var log bytes.Buffer
				c := auditedClient(t, vfs.NewAuditLog(&log, nil))
				if test.payload == "" {
					_, _ = c.ReadFile(t.Context(), test.path)
				} else {
					_, _ = c.WriteFile(t.Context(), test.path, []byte(test.payload), vfs.WriteOptions{})
				}
				if test.want == "" {
					assert.Empty(t, log.String())
					return
				}
				path, _ := json.Marshal(test.path)
				assert.JSONEq(t, `{"v":1,"time":"2000-01-01T00:00:00Z","user":"ann","uid":7,"via":"webdav","path":`+string(path)+`,`+test.want+`}`, log.String())
				assert.Equal(t, 1, strings.Count(log.String(), "\n"))
			})
		})
	}
}

func TestAuditLogKeepsConcurrentLinesApart(t *testing.T) {
	var log bytes.Buffer
	c := auditedClient(t, vfs.NewAuditLog(&log, nil))
	var writers sync.WaitGroup
	for range 50 {
		writers.Go(func() { _, _ = c.WriteFile(t.Context(), "/rooms/1/send", []byte("{} {}"), vfs.WriteOptions{}) })
	}
	writers.Wait()
	lines := strings.Split(strings.TrimSpace(log.String()), "\n")
	assert.Len(t, lines, 100)
	for _, line := range lines {
		assert.True(t, json.Valid([]byte(line)), line)
	}
}

// auditDisk takes so many bytes, and is then full.
type auditDisk struct {
	bytes.Buffer
	room int
}

func (d *auditDisk) Write(p []byte) (int, error) {
	n, _ := d.Buffer.Write(p[:min(len(p), d.room)])
	if d.room -= n; n < len(p) {
		return n, syscall.ENOSPC
	}
	return n, nil
}

func TestAuditLogReportsWhatItCannotWriteAndRecovers(t *testing.T) {
	var warnings bytes.Buffer
	disk := &auditDisk{room: 10}
	c := auditedClient(t, vfs.NewAuditLog(disk, slog.New(slog.NewTextHandler(&warnings, nil))))
	for _, room := range []string{"torn", "lost", "kept"} {
		if room == "kept" {
			disk.room = 1000
		}
		_, err := c.WriteFile(t.Context(), "/rooms/"+room+"/send", []byte("{}"), vfs.WriteOptions{})
		require.NoError(t, err, "the action has happened")
	}
	assert.Regexp(t, `^.*ERROR.*/rooms/torn/.*\n.*ERROR.*/rooms/lost/.*\n$`, warnings.String())
	assert.Contains(t, warnings.String(), syscall.ENOSPC.Error())
	assert.Regexp(t, `^.{10}\n\{.*/rooms/kept/.*\}\n$`, disk.String())
}
