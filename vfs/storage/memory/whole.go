package memory

import (
	"context"
	"io"
	"io/fs"
)

// ReadFile gives a copy of a file's content.
func (b *Backend) ReadFile(_ context.Context, name string) ([]byte, error) {
	for {
		at, err := b.find(name)
		if err != nil {
			return nil, err
		}
		if err := at.node.regular(); err != nil {
			return nil, err
		}
		if data, ok := at.node.snapshot(); ok {
			return data, nil
		}
		// The name was removed or replaced after the lookup.
	}
}

func (n *node) snapshot() ([]byte, bool) {
	n.mu.RLock()
	defer n.mu.RUnlock()
	data := make([]byte, n.content.size)
	n.content.readAt(data, 0)
	return data, !n.gone()
}

// WriteFile creates a file or replaces its content, all at once. The new
// content needs room only for what it adds to the old.
func (b *Backend) WriteFile(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	at, err := b.locate(name)
	if err != nil {
		return err
	}
	d := &draft{ctx: ctx, quota: &b.quota}
	if old := at.node; old != nil {
		if err := old.regular(); err != nil {
			return err
		}
		// One writer at a time may count on the old room, which bounds what
		// all drafts together hold.
		if old.replacing.CompareAndSwap(false, true) {
			defer old.replacing.Store(false)
			d.credit = old.info("").Size
		}
	}
	if _, err = io.Copy(d, content); err == nil {
		err = b.commit(name, d, perm)
	}
	if err != nil {
		b.quota.give(d.paid)
	}
	return err
}

func (b *Backend) commit(name string, d *draft, perm fs.FileMode) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	at, err := b.locate(name)
	if err != nil {
		return err
	}
	n := at.node
	if n == nil {
		n = b.newNode(0, perm)
		n.content = d.content
		return b.create(at, n, d.paid)
	}
	if err := n.regular(); err != nil {
		return err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if err := b.quota.take(d.content.size - n.content.size - d.paid); err != nil {
		return err
	}
	n.content = d.content
	n.modified()
	return nil
}

// draft gathers new content while no lock is held. It claims room as it grows,
// so an endless source is refused at the capacity.
type draft struct {
	ctx          context.Context
	quota        *quota
	content      content
	credit, paid int64
}

func (d *draft) Write(p []byte) (int, error) {
	if err := d.ctx.Err(); err != nil {
		return 0, err
	}
	due := max(d.content.size+int64(len(p))-d.credit-d.paid, 0)
	if err := d.quota.take(due); err != nil {
		return 0, err
	}
	d.paid += due
	d.content.writeAt(p, d.content.size)
	return len(p), nil
}
