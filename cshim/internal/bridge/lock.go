package bridge

import "github.com/skills-fs/skills-fs/vfs"

type lock struct {
	life
	locker *vfs.Locker
}

func (f *filesystem) lock(c *call, a struct {
	at
	vfs.LockOptions
}) (any, error) {
	locker := f.tree.NewLocker()
	if err := locker.Lock(c, a.path(), a.LockOptions); err != nil {
		locker.Close()
		return nil, err
	}
	return c.give(lock{newLife(), locker})
}

func (lock) operation(string) operation { return nil }

func (l lock) release() {
	l.life.release()
	l.locker.Close()
}
