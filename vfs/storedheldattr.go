package vfs

import (
	"bytes"
	"context"
	"crypto/rand"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

func (b *heldBackend) SetAttr(ctx context.Context, name string, attr storage.Attr) error {
	return b.claims.with(ctx, name, name, func() error { return b.setAttr(ctx, name, attr) })
}

// setAttr needs the claim.
func (b *heldBackend) setAttr(ctx context.Context, name string, attr storage.Attr) error {
	// A store that came afterwards would undo a change of times.
	err := b.store(ctx, name)
	if err != nil {
		return err
	}
	if _, ok := b.impl.(storage.AttrSetter); ok {
		err = b.customBackend.SetAttr(ctx, name, attr)
	} else {
		err = b.rewrite(ctx, name, attr)
	}
	if c := b.held(name); c != nil {
		if info, err := b.lstat(ctx, name); err == nil {
			c.setStored(info, 0)
		}
	}
	return err
}

const (
	heldDraftPrefix = ".skills-fs-draft-"
	// aboutNow is how far a time may be from the clock and still mean "now".
	aboutNow = 5 * time.Second
)

// rewrite makes the changes of attributes that the seven methods can really
// make: storing a file again touches it, and a copy can have another mode.
func (b *heldBackend) rewrite(ctx context.Context, name string, attr storage.Attr) error {
	isNow := func(t time.Time) bool { return t.IsZero() || time.Since(t).Abs() < aboutNow }
	switch {
	case attr.UID != nil || attr.GID != nil:
		return errUnsupported("owners that can be changed")
	case !isNow(attr.ModTime) || !isNow(attr.AccessTime):
		return errUnsupported("way to set a time other than the present")
	}
	if err := b.needRegular(ctx, name); err != nil {
		return err
	}
	data, err := b.customBackend.ReadFile(ctx, name)
	if err != nil {
		return err
	}
	if attr.Mode == nil {
		return b.customBackend.WriteFile(ctx, name, bytes.NewReader(data), 0o600)
	}
	draft := path.Join(path.Dir(name), heldDraftPrefix+rand.Text())
	if err := b.customBackend.WriteFile(ctx, draft, bytes.NewReader(data), *attr.Mode); err != nil {
		return err
	}
	info, err := b.lstat(ctx, draft)
	switch {
	case err != nil:
	case info.Mode != *attr.Mode:
		err = errUnsupported("way to keep this mode")
	default:
		err = b.customBackend.Rename(ctx, draft, name)
	}
	if err != nil {
		_ = b.customBackend.Remove(context.WithoutCancel(ctx), draft) // one that stays is hidden, and goes with its folder
	}
	return err
}

// despiteDrafts runs do, which removes or replaces name. A folder that holds
// only the drafts that a crash left looks empty, so it must act so too.
func (b *heldBackend) despiteDrafts(ctx context.Context, name string, do func() error) error {
	err := do()
	if Code(err) != syscall.ENOTEMPTY {
		return err
	}
	entries, _ := b.gather(ctx, name) // err stands if this fails
	for _, info := range entries {
		if !strings.HasPrefix(info.Name, heldDraftPrefix) || b.customBackend.Remove(ctx, path.Join(name, info.Name)) != nil {
			return err
		}
	}
	return do()
}
