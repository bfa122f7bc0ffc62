package hostdir

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

// A draft holds new content beside its file until it is complete. Its name is
// never listed, and cannot be used through the backend.
const draftPrefix = ".skills-fs-draft-"

func isDraft(base string) bool { return strings.HasPrefix(base, draftPrefix) }

// WriteFile streams content to a hidden file and renames that over name, so a
// reader sees the old content or the new, and so does the host after a crash.
// The mode is kept, and the owner where the host allows it.
//
// A rename would part a file from its other hard links, and cannot replace one
// that is a mount point. Such a file is overwritten in place once all of
// content has arrived, and a reader may see that happen.
func (b *Backend) WriteFile(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	return b.at(name, func(dir folder, base string) error {
		// A rename asks only the folder, so the file is asked here.
		old, was, err := b.openExisting(dir, base, os.O_WRONLY)
		if err == nil {
			perm = 0o600 // until the draft has the old owner
			err = old.Close()
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}

		draftName := draftPrefix + rand.Text()
		draft, _, err := b.openIn(dir, draftName, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
		if err != nil {
			return err
		}
		_, err = io.Copy(cancellable{ctx, draft.os}, content)
		inPlace := was.Links > 1
		if err == nil && old != nil && !inPlace {
			err = draft.succeed(was)
		}
		// A network filesystem may report a failed write only on close.
		if closeErr := draft.Close(); err == nil {
			err = closeErr
		}
		if err == nil && !inPlace {
			if err = dir.rename(draftName, dir, base); err == nil {
				return nil
			}
			inPlace = errors.Is(err, syscall.EBUSY)
		} else if err != nil {
			inPlace = false
		}
		if inPlace {
			err = b.overwrite(dir, base, draftName)
		}
		_ = dir.remove(draftName) // one that stays is hidden, and goes with its folder
		return err
	})
}

// cancellable is a writer that fails once its context is done.
type cancellable struct {
	ctx context.Context
	io.Writer
}

func (w cancellable) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.Writer.Write(p)
}

// succeed readies a draft to take the place of the file that was describes.
func (f *file) succeed(was storage.Info) error {
	// Only root may give a file away, but its group's members may keep that.
	if was.HasOwner && f.os.Chown(int(was.UID), int(was.GID)) != nil {
		_ = f.os.Chown(-1, int(was.GID))
	}
	if err := unlessModeless(f.os.Chmod(was.Mode & fileBits)); err != nil {
		return err
	}
	// Or a crash could leave the new name on disk without the new bytes.
	return f.Sync()
}

// overwrite copies a complete draft into the file base.
func (b *Backend) overwrite(dir folder, base, draftName string) error {
	draft, next, err := b.openExisting(dir, draftName, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer draft.Close()
	f, was, err := b.openExisting(dir, base, os.O_WRONLY)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.dropSetID(was); err != nil {
		return err
	}
	transfer := func(from, to int64) error {
		_, err := io.Copy(io.NewOffsetWriter(f, from), io.NewSectionReader(draft, from, to-from))
		return err
	}
	// What is added goes first, so a full disk shows before an old byte is lost.
	shared := min(was.Size, next.Size)
	if err := transfer(shared, next.Size); err != nil {
		return errors.Join(err, f.Truncate(was.Size))
	}
	if err := transfer(0, shared); err != nil {
		return err
	}
	if err := f.Truncate(next.Size); err != nil {
		return err
	}
	return f.Sync()
}

// removeDrafts empties a folder that holds nothing else. A write that is still
// under way there fails, as if the folder had been removed before it began.
func removeDrafts(dir folder) error {
	var drafts []string
	for base, err := range names(dir) {
		if err != nil {
			return err
		}
		if !isDraft(base) {
			return syscall.ENOTEMPTY
		}
		drafts = append(drafts, base)
	}
	for _, base := range drafts {
		if err := dir.remove(base); err != nil {
			return err
		}
	}
	return nil
}
