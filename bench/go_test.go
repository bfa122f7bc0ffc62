//go:build linux

package bench

import (
	"bytes"
	"syscall"
	"testing"

	"github.com/skills-fs/skills-fs/toolkit"
	"github.com/skills-fs/skills-fs/vfs"
)

var goFace = face{name: "Go", sides: []*side{
	{name: ours, start: func(st *stage) runner {
		fs := st.filesystem()
		tools := must(toolkit.New(bg, fs.Client, toolkit.Options{}))
		st.Cleanup(func() { _, _ = tools.Close(), fs.Close() })
		return goroutines(func(tb testing.TB, _ int) client { return func(s step) op { return library(tb, fs, tools, s) } })
	}},
	{name: "floor", start: func(st *stage) runner {
		files := st.bare()
		return goroutines(func(testing.TB, int) client { return files.direct })
	}},
}}

func library(tb testing.TB, fs *vfs.FileSystem, tools *toolkit.Toolkit, s step) op {
	counted, data := s.counted(), fixtures()[s.From]
	switch s.Op {
	case "stat":
		return func() ([]byte, error) { info, err := fs.Stat(bg, s.Path); return counted(int(info.Size), err) }
	case "list":
		return func() ([]byte, error) { entries, err := fs.ReadDir(bg, s.Path); return counted(len(entries), err) }
	case "read":
		return func() ([]byte, error) { return fs.View(bg, s.Path) }
	case "lock":
		locker := fs.NewLocker()
		return func() ([]byte, error) {
			defer locker.Unlock(bg, s.Path)
			return nil, locker.Lock(bg, s.Path, vfs.LockOptions{NoWait: true})
		}
	case "await":
		events := must(fs.Subscribe(bg, s.Path, vfs.SubscribeOptions{}))
		tb.Cleanup(events.Close)
		return func() ([]byte, error) { event, err := events.Next(bg); return []byte(event.Path), err }
	case "search":
		return func() ([]byte, error) {
			found, err := tools.Search(bg, toolkit.SearchInput{Query: needle, Path: s.Path})
			return []byte(found.Text()), err
		}
	}
	return func() ([]byte, error) { return fs.WriteFile(bg, s.Path, data, vfs.WriteOptions{}) }
}

func (b bare) direct(s step) op {
	counted, data := s.counted(), fixtures()[s.From]
	switch s.Op {
	case "stat":
		return func() ([]byte, error) { return counted(len(b[s.Path].BlobData), nil) }
	case "list":
		return func() ([]byte, error) { names, err := b[s.Path].list(); return counted(len(names), err) }
	case "read":
		return func() ([]byte, error) { return b[s.Path].read() }
	case "lock":
		return func() ([]byte, error) {
			if !b[s.Path].lock() {
				return nil, syscall.EAGAIN
			}
			b[s.Path].locked.Store(false)
			return nil, nil
		}
	case "await":
		events := make(chan string, 1)
		b[s.Path].watcher.Store(new(func() { events <- s.Path }))
		return func() ([]byte, error) { return []byte(<-events), nil }
	case "search":
		return func() ([]byte, error) { return b.search(s.Path), nil }
	}
	// The caller may use its buffer again.
	return func() ([]byte, error) { return b[s.Path].write(bytes.Clone(data)) }
}
