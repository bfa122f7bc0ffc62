package webdav_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func (s *site) holders(path string) int {
	holders, _ := s.fs.Locked(s.ctx, path)
	return holders
}

func TestALockHoldsOffTheOtherFrontEnds(t *testing.T) {
	s := newSite(t, link("/alias", "/mem"))
	s.write("/mem/d/old", "")
	token := s.lock("/alias/d")
	s.do("PUT", "/mem/d/new", "", "If", "("+token+")").is(201)
	for _, path := range []string{"/mem/d", "/mem/d/old", "/mem/d/new"} {
		assert.ErrorIs(t, s.fs.NewLocker().Lock(s.ctx, path, vfs.LockOptions{Shared: true, NoWait: true}), syscall.EAGAIN, path)
		s.do("PROPPATCH", path, update(set("a", "b"))).fails(423, "EAGAIN")
		s.do("PROPPATCH", path, update(set("a", "b")), "If", "("+token+")").is(207)
	}
	s.do("UNLOCK", "/mem/d/old", "", "Lock-Token", token).is(204)
	assert.Zero(t, s.holders("/mem/d")+s.holders("/mem/d/old")+s.holders("/mem/d/new"))

	token = s.lock("/app/events")
	s.do("PUT", "/app/events.wait", "x").is(423)
	s.do("PUT", "/app/events.wait", "x", "If", "("+token+")").is(204)
	s.handler.Close()
	assert.Zero(t, s.holders("/app/events"))
}

func TestALockOfAnotherFrontEndHoldsOffWebDAV(t *testing.T) {
	s := newSite(t)
	s.write("/mem/d/f", "old")
	locker := s.fs.NewLocker()
	require.NoError(t, locker.Lock(s.ctx, "/mem/d/f", vfs.LockOptions{Shared: true}))
	require.NoError(t, locker.Lock(s.ctx, "/app/send", vfs.LockOptions{}))
	s.do("PUT", "/app/send", "{}").fails(423, "EAGAIN")
	s.do("PUT", "/mem/d/f", "new").fails(423, "EAGAIN")
	s.do("COPY", "/hello.txt", "", "Destination", "/mem/d/f").fails(423, "EAGAIN")
	for _, path := range []string{"/mem/d/f", "/mem/d"} {
		s.do("DELETE", path, "").fails(423, "EAGAIN")
		s.do("MOVE", path, "", "Destination", "/mem/x").fails(423, "EAGAIN")
		s.do("LOCK", path, lockInfo("exclusive")).fails(423, "EAGAIN")
	}
	assert.Zero(t, s.holders("/mem/d"), "a refused lock keeps nothing")
	assert.Contains(t, s.props("/mem/d/f")["lockdiscovery"], "<D:shared/>")
	assert.Equal(t, "old", s.do("GET", "/mem/d/f", "").body)

	token := s.do("LOCK", "/mem/d/f", lockInfo("shared")).is(200).header.Get("Lock-Token")
	s.do("PUT", "/mem/d/f", "new", "If", "("+token+")").is(423)
	locker.Close()
	s.do("PUT", "/mem/d/f", "new", "If", "("+token+")").is(204)
	assert.Empty(t, s.app.acted())
}

func TestLocksExpire(t *testing.T) {
	s := newSite(t)
	synctest.Test(t, func(t *testing.T) {
		after := func(d time.Duration) int {
			time.Sleep(d)
			synctest.Wait()
			return s.holders("/mem/f")
		}
		token := s.lock("/mem/f", "Timeout", "Second-60")
		assert.Equal(t, 1, after(59*time.Second))
		assert.Contains(t, s.do("LOCK", "/mem/f", "", "If", "("+token+")", "Timeout", "Second-30").is(200).body, "Second-30<")
		assert.Equal(t, 1, after(29*time.Second))
		assert.Equal(t, 0, after(time.Second))
		s.do("PUT", "/mem/f", "", "If", "("+token+")").is(412)
		s.do("UNLOCK", "/mem/f", "", "Lock-Token", token).is(409)

		for timeout, lasts := range map[string]time.Duration{"": 10 * time.Minute, "Infinite, Second-5": time.Hour, "Second-99999999999": time.Hour} {
			s.lock("/mem/f", "Timeout", timeout)
			assert.Equal(t, 1, after(lasts-time.Second))
			assert.Equal(t, 0, after(time.Second))
		}
	})
}

func TestLockScope(t *testing.T) {
	s := newSite(t)
	s.write("/mem/d/f", "")
	folder := s.lock("/mem/d", "Depth", "0")
	s.do("PUT", "/mem/d/f", "").is(204)
	for _, method := range []string{"PUT", "MKCOL"} {
		s.do(method, "/mem/d/new", "").is(423)
	}
	s.do("LOCK", "/mem/d/new", lockInfo("shared")).is(423)
	s.do("DELETE", "/mem/d/f", "").is(423)
	s.do("PUT", "/mem/d/new", "", "If", "</mem/d/> ("+folder+")").is(201)

	file := s.lock("/mem/d/f")
	s.do("LOCK", "/mem", lockInfo("shared")).is(423)
	s.do("MOVE", "/mem/d", "", "Destination", "/mem/e", "If", "("+folder+")").is(423)
	s.do("MOVE", "/mem/d", "", "Destination", "/mem/e", "If", "</mem/d> ("+folder+") <http://example.com/mem/d/f> ("+file+")").is(201)
	s.write("/mem/d/f", "")
	assert.Zero(t, s.holders("/mem/d")+s.holders("/mem/d/f")+s.holders("/mem/e/f"), "locks end with their names")

	file = s.lock("/mem/d/f")
	s.do("MOVE", "/mem/e/f", "", "Destination", "/mem/d/f", "If", "</mem/d/f> ("+file+")").is(204)
	s.do("PUT", "/mem/d/f", "").is(423)
	s.do("DELETE", "/mem/d/f", "", "If", "("+file+")").is(204)
	s.do("PUT", "/mem/d/f", "").is(201)

	s.do("LOCK", "/app/sned", lockInfo("shared")).fails(404, "ENOENT")
	s.do("LOCK", "/mem/no/f", lockInfo("shared")).fails(409, "ENOENT")
	s.do("LOCK", "/mem/d/f", "").fails(400, "EINVAL")
	s.do("LOCK", "/mem/d/f", lockInfo("shared"), "Depth", "1").fails(400, "EINVAL")
	s.do("UNLOCK", "/mem/d/f", "").fails(400, "EINVAL")
}

func TestOneOfManyRivalsGetsTheLock(t *testing.T) {
	s := newSite(t)
	var granted atomic.Int32
	var rivals sync.WaitGroup
	for range 32 {
		rivals.Go(func() {
			if r := s.do("LOCK", "/mem/f", lockInfo("exclusive")); r.status != 423 {
				assert.Equal(t, 201, r.status, r.body)
				granted.Add(1)
			}
		})
	}
	rivals.Wait()
	assert.EqualValues(t, 1, granted.Load())
}

func TestLocksAreBounded(t *testing.T) {
	s := newSite(t)
	s.do("LOCK", "/mem/f", strings.Replace(lockInfo("shared"), "the owner", strings.Repeat("x", 5000), 1)).fails(413, "EFBIG")
	for i := range 4096 {
		s.lock(fmt.Sprint("/mem/", i))
	}
	s.do("LOCK", "/mem/f", lockInfo("exclusive")).fails(507, "EDQUOT")
	assert.False(t, s.exists("/mem/f"))
}
