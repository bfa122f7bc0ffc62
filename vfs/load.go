package vfs

import (
	"context"

	"github.com/zeebo/xxh3"
)

// Loaded is a file's description, with the content that it describes.
type Loaded struct {
	Info
	// Whole is whether Data is the content, which must not be changed.
	Whole bool
	Data  []byte
	// Digest is a hash of Data that is the same on every host. It is set where the
	// content is [ContentSnapshot], whose description does not tell versions apart.
	Digest uint64
}

// Load is [Client.Stat] and [Client.View] in one step, which no reload can come
// between. It only describes a folder, and what has to be opened to be read: a
// stored file, which may be large, and a view of a stream that takes or waits.
func (c Client) Load(ctx context.Context, path string) (l Loaded, err error) {
	start, op := c.begin(), OpStat
	at, err := c.resolve(ctx, path, true)
	if err != nil || at.mount.content.fixedAtOpen() && !at.perms().mode.IsDir() {
		op = OpRead
	}
	if err == nil && op == OpRead {
		err = c.load(ctx, at, &l)
	}
	if err == nil {
		if at.fill(&l.Info); l.Whole {
			l.Size = int64(len(l.Data))
		}
	}
	return l, c.end(op, path, at, start, err)
}

func (c Client) load(ctx context.Context, at place, l *Loaded) (err error) {
	if err = c.mayView(ctx, &at); err != nil {
		return err
	}
	if d, ok := at.mount.node.(digester); ok {
		l.Data, l.Digest, err = d.digested(ctx, c, at)
	} else {
		l.Data, err = at.mount.node.(viewer).view(ctx, c, at)
	}
	if l.Whole = err == nil; l.Whole && l.Digest == 0 && at.mount.content == ContentSnapshot {
		l.Digest = xxh3.Hash(l.Data)
	}
	return err
}
