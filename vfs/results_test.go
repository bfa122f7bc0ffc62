package vfs_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestAnActionFileShowsItsUsageAndThenItsResult(t *testing.T) {
	both := func(e *mountEntry) { e.Read = "get" }
	r := newRig(t, moded(actionAt("/send"), 0o200), with(actionAt("/topic"), both),
		with(actionAt("/search"), func(e *mountEntry) { both(e); e.Writeback = true }))
	assert.Contains(t, r.text("/send"), "echo ")
	r.reads("/search", "{}")
	r.called("get {}")
	for _, path := range []string{"/send", "/topic", "/search"} {
		r.write(path, `{"a":1}`)
	}
	r.reads("/send", `{"a":1}`)
	r.reads("/search", `{"a":1}`)
	r.reads("/topic", "{}")
	r.failsWith(vfs.Errorf(syscall.EBUSY, "slow down"))
	require.Error(t, r.put("/send", "{}"))
	assert.JSONEq(t, `{"errno": "EBUSY", "error": "slow down", "path": "/send"}`, r.text("/send"))
	r.reads("/sys/result", r.text("/send"))
	r.reads("/sys/error", "write /send: EBUSY: slow down\n")
}

func TestEachSessionReadsItsOwnResult(t *testing.T) {
	r := newRig(t, actionAt("/send"))
	const shell = 100
	var wg sync.WaitGroup
	for i := range uint64(40) {
		wg.Go(func() {
			payload := fmt.Sprintf(`{"n":%d}`, i)
			assert.NoError(t, r.session(1000+i, 1+i, shell).put("/send", payload))
			for _, path := range []string{"/send", "/sys/result"} {
				got, _ := r.session(2000+i, 1+i, shell).ReadFile(bg, path)
				assert.Equal(t, payload, string(got))
			}
		})
	}
	wg.Wait()
	r.session(1000, 1, shell).write("/send", `{"last":1}`)
	r.session(shell).reads("/send", `{"last":1}`)
	r.by(vfs.Caller{UID: 1000, Sessions: vfs.NewSession()}).reads("/send", `{"last":1}`)
	r.session(2).reads("/send", `{"n":1}`)
}

func TestResultsNeverCrossUsers(t *testing.T) {
	r := newRig(t)
	tree := r.tree(moded(actionAt("/send"), 0o666))
	tree.Users = []vfs.User{{Name: "a", Password: "1"}, {Name: "b", Password: "2"}}
	tree.Profiles = map[string]vfs.Profile{"all": {Write: []string{"/**"}}}
	require.NoError(t, r.fs.Reload(tree))
	session := vfs.NewSession()
	for i, caller := range []vfs.Caller{{UID: 1}, {UID: 2}, {UID: 1, User: "a"}, {UID: 1, User: "b"}, {UID: 1, Profile: "all"}} {
		caller.Sessions = session
		c := r.by(caller)
		assert.NotContains(t, c.text("/send"), "secret", i)
		c.reads("/sys/result", "")
		c.reads("/sys/error", "")
		require.Error(t, c.put("/send", "secret"))
		c.write("/send", `{"secret":1}`)
	}
}

func TestAResultGoesToWhoWroteThroughTheDescriptor(t *testing.T) {
	r := newRig(t, actionAt("/send"))
	r.session(1).write("/send", `{"n":1}`)
	h := r.session(1).writer("/send")
	h.Attribute(r.session(2).Client)
	require.NoError(t, push(bg, h, `{"n":2}`))
	r.session(1).reads("/send", `{"n":1}`)
	r.session(2).reads("/send", `{"n":2}`)
}

func TestTheOldestResultsGo(t *testing.T) {
	r := rigWith(t, vfs.Config{Limits: vfs.Limits{Results: 100_000}}, actionAt("/:id/send"))
	result := strings.Repeat("x", 10_000)
	r.says(result)
	for i := range 50 {
		r.session(uint64(1+i)).write(fmt.Sprintf("/%d/send", i), "{}")
	}
	for i := range 50 {
		if kept := r.text(fmt.Sprintf("/%d/send", i)) == result; i < 40 || i > 44 {
			assert.Equal(t, i > 44, kept, i)
		}
	}
}

func TestSysError(t *testing.T) {
	bubble(t, "keeps the failure that matters", func(t *testing.T) {
		r := newRig(t, actionAt("/send"), queryAt("/get"))
		mine, sibling := r.session(1, 9), r.session(2, 9)
		sibling.write("/send", "{}")
		r.failsWith(errors.New("broken"))
		require.Error(t, mine.readErr("/get"))
		require.Error(t, mine.statErr("/.git"))
		mine.reads("/sys/error", "read /get: EIO: broken\n")
		sibling.reads("/sys/error", "")
		r.does(nil)
		time.Sleep(time.Second)
		mine.write("/send", "{}")
		assert.Contains(t, mine.text("/sys/error"), "came later and succeeded")
	})
}

func TestSysStatusAndMetrics(t *testing.T) {
	r := newRig(t, queryAt("/get"))
	status := func(want string) {
		t.Helper()
		assert.JSONEq(t, `{"providers": {"p": `+want+`}}`, r.text("/sys/status"))
	}
	r.failsWith(vfs.Errorf(syscall.EHOSTDOWN, "refused"))
	require.Error(t, r.readErr("/get"))
	status(`{"status": "failing", "reason": "refused", "calls": 1, "failures": 1}`)
	r.does(nil)
	r.reader("/get")
	status(`{"status": "ok", "calls": 2, "failures": 1}`)
	r.health = errors.New("open")
	status(`{"status": "down", "reason": "open", "calls": 2, "failures": 1}`)
	for _, line := range []string{
		"# TYPE skills_fs_provider_calls_total counter", `skills_fs_provider_calls_total{provider="p"} 2`,
		`skills_fs_provider_breaker_open{provider="p"} 1`, "skills_fs_open_handles 1",
	} {
		assert.Contains(t, r.text("/sys/metrics"), line+"\n")
	}
	assert.Empty(t, rigWith(t, vfs.Config{NoSys: true}).names("/"))
}
