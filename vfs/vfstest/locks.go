package vfstest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// TestLocks returns nil if locks and serial mounts hold between the hosts, and
// otherwise an error with a line for each check that failed. It needs the
// default [vfs.Config.SerialQueue], and leaves its mounts below /vfstest-locks.
func TestLocks(ctx context.Context, hosts Hosts) error {
	return hosts.run(ctx, "/vfstest-locks", []pairCheck{
		{"modes", checkModes}, {"convert", checkConvert}, {"upgraders", checkUpgraders}, {"order", checkOrder},
		{"give-up", checkGiveUp}, {"close", checkClose}, {"exclusion", checkExclusion}, {"serial", checkSerial},
	})
}

var (
	exclusive    = vfs.LockOptions{}
	shared       = vfs.LockOptions{Shared: true}
	tryExclusive = vfs.LockOptions{NoWait: true}
	tryShared    = vfs.LockOptions{NoWait: true, Shared: true}
)

// lockable mounts a file, and opens it on the two hosts in turn.
func (p *pair) lockable() (a, b, c *vfs.Handle) {
	p.mount("f", vfs.MountEntry{Kind: vfs.KindBlob})
	return p.open("f", os.O_RDONLY), p.other.open("f", os.O_RDONLY), p.open("f", os.O_RDONLY)
}

func (p *pair) lockedBy(holders int, isShared bool) {
	for _, t := range []*trial{p.trial, p.other} {
		p.equal("holders, and whether they share", fmt.Sprint(t.Locked(p.ctx, p.path("f"))), fmt.Sprint(holders, isShared))
	}
}

// queue starts an exclusive wait behind a shared lock, and returns once it holds back others.
func (p *pair) queue(h *vfs.Handle) <-chan error {
	wait := later(func() error { return h.Lock(p.ctx, exclusive) })
	probe := p.open("f", os.O_RDONLY)
	p.until("the waiter is in line", func() bool {
		defer probe.Unlock()
		return vfs.Code(probe.Lock(p.ctx, tryShared)) == syscall.EAGAIN
	})
	return wait
}

func checkModes(p *pair) {
	a, b, c := p.lockable()
	p.lockedBy(0, false)
	p.ok(a.Lock(p.ctx, exclusive))
	p.ok(a.Lock(p.ctx, tryExclusive))
	p.lockedBy(1, false)
	p.fails("a second exclusive lock", b.Lock(p.ctx, tryExclusive), syscall.EAGAIN)
	p.fails("a shared lock beside an exclusive one", c.Lock(p.ctx, tryShared), syscall.EAGAIN)
	a.Unlock()
	p.ok(b.Lock(p.ctx, tryShared))
	p.ok(c.Lock(p.ctx, shared))
	p.lockedBy(2, true)
	p.fails("an exclusive lock beside shared ones", a.Lock(p.ctx, tryExclusive), syscall.EAGAIN)
}

func checkConvert(p *pair) {
	a, b, _ := p.lockable()
	p.ok(a.Lock(p.ctx, shared))
	p.ok(a.Lock(p.ctx, tryExclusive))
	p.lockedBy(1, false)
	wait := later(func() error { return b.Lock(p.ctx, shared) })
	p.ok(a.Lock(p.ctx, tryShared))
	p.ok(<-wait)
	p.fails("an upgrade beside another holder", a.Lock(p.ctx, tryExclusive), syscall.EAGAIN)
	p.lockedBy(2, true)
	a.Unlock()
	p.lockedBy(1, true)
}

func checkUpgraders(p *pair) {
	a, b, _ := p.lockable()
	p.ok(errors.Join(a.Lock(p.ctx, shared), b.Lock(p.ctx, shared)))
	upgrade := func(h *vfs.Handle) <-chan error {
		return later(func() error { defer h.Unlock(); return h.Lock(p.ctx, exclusive) })
	}
	first, second := upgrade(a), upgrade(b)
	p.ok(errors.Join(<-first, <-second))
	p.lockedBy(0, false)
}

func checkOrder(p *pair) {
	a, b, c := p.lockable()
	p.ok(a.Lock(p.ctx, shared))
	writer := p.queue(b)
	reader := later(func() error { return c.Lock(p.ctx, shared) })
	a.Unlock()
	p.ok(<-writer)
	p.lockedBy(1, false)
	b.Unlock()
	p.ok(<-reader)
	p.lockedBy(1, true)
}

func checkGiveUp(p *pair) {
	a, b, c := p.lockable()
	p.ok(a.Lock(p.ctx, shared))
	p.fails("a wait that is given up", p.briefly(func(ctx context.Context) error { return b.Lock(ctx, exclusive) }), syscall.ETIMEDOUT)
	p.ok(c.Lock(p.ctx, shared))
	p.lockedBy(2, true)
}

func checkClose(p *pair) {
	a, b, c := p.lockable()
	p.ok(a.Lock(p.ctx, shared))
	wait := p.queue(b)
	b.Abort()
	p.fails("a wait whose file is closed", <-wait, syscall.EBADF)
	a.Abort()
	p.ok(c.Lock(p.ctx, exclusive))
	c.Abort()

	locker := p.other.NewLocker()
	p.equal("unlocking what is not held", locker.Unlock(p.ctx, p.path("f")), false)
	p.ok(locker.Lock(p.ctx, p.path("f"), tryExclusive))
	p.equal("unlocking what is held", locker.Unlock(p.ctx, p.path("f")), true)
	p.ok(locker.Lock(p.ctx, p.path("f"), tryExclusive))
	locker.Close()
	p.lockedBy(0, false)
	p.fails("a lock by a closed locker", locker.Lock(p.ctx, p.path("f"), exclusive), syscall.EBADF)
}

// room fails a visit that overlaps another.
type room struct{ visitors atomic.Int32 }

func (r *room) visit() error {
	defer r.visitors.Add(-1)
	if r.visitors.Add(1) > 1 {
		return errors.New("two were inside at once")
	}
	time.Sleep(time.Millisecond)
	return nil
}

// contend runs step over and over, twice at once on each host.
func (p *pair) contend(step func(*trial) error) {
	var contenders []<-chan error
	for _, t := range []*trial{p.trial, p.other, p.trial, p.other} {
		contenders = append(contenders, later(func() (err error) {
			for i := 0; i < 10 && err == nil; i++ {
				err = step(t)
			}
			return err
		}))
	}
	for _, outcome := range contenders {
		p.ok(<-outcome)
	}
}

func checkExclusion(p *pair) {
	p.lockable()
	var r room
	p.contend(func(t *trial) error {
		locker := t.NewLocker()
		defer locker.Close()
		if err := locker.Lock(t.ctx, t.path("f"), exclusive); err != nil {
			return err
		}
		return r.visit()
	})
}

func checkSerial(p *pair) {
	var r room
	provider := vfs.ProviderFunc(func(context.Context, vfs.Request) ([]byte, error) { return nil, r.visit() })
	for _, fsys := range p.hosts.each() {
		p.ok(fsys.AddProvider("vfstest-serial", provider))
	}
	p.mount("act", vfs.MountEntry{Kind: vfs.KindAPI, Provider: "vfstest-serial", Write: "act", Serial: true})
	p.contend(func(t *trial) error { return t.put("act", "{}", vfs.WriteOptions{}) })
}
