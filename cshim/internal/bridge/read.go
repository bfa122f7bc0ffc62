package bridge

import (
	"context"
	"os"

	"github.com/skills-fs/skills-fs/vfs"
)

// Read is sfs_read.
func Read(h Handle, path string, into []byte) int64 {
	f, ok := lookup[*filesystem](h)
	if !ok || mayList(path) {
		return -1
	}
	entry, err := f.tree.MountOf(impatient, path)
	switch {
	case err != nil:
		return -1
	case entry.Kind == vfs.KindMemory:
		return readMemory(f.tree, path, into)
	case entry.Kind != vfs.KindBlob:
		return -1
	case len(entry.BlobData) > len(into):
		return int64(len(entry.BlobData))
	}
	data, err := f.tree.View(impatient, path)
	if err != nil {
		return -1
	}
	copy(into, data)
	return int64(len(data))
}

func readMemory(tree *vfs.FileSystem, path string, into []byte) int64 {
	ctx := context.Background()
	// A link may lead to a file that acts or waits.
	if info, err := tree.Lstat(ctx, path); err != nil || !info.Mode.IsRegular() {
		return -1
	} else if info.Size > int64(len(into)) {
		return info.Size
	}
	file, err := tree.Open(impatient, path, os.O_RDONLY, 0)
	if err != nil {
		return -1
	}
	defer file.Abort()
	before, err := file.Stat()
	if err != nil || before.Kind != vfs.KindMemory || before.Size > int64(len(into)) {
		return -1
	}
	n, _ := file.ReadAt(ctx, into[:before.Size], 0) // a failure is a short count
	after, err := file.Stat()
	if err != nil || int64(n) != after.Size || after.Size != before.Size || !after.ChangeTime.Equal(before.ChangeTime) {
		return -1
	}
	return after.Size
}
