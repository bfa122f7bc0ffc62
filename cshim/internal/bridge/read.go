package bridge

import (
	"context"
	"os"

	"github.com/skills-fs/skills-fs/vfs"
)

var atOnce = vfs.AtOnce(context.Background())

// Read is sfs_read.
func Read(h Handle, path string, into []byte) int64 {
	f, ok := lookup[*filesystem](h)
	if !ok {
		return -1
	}
	loaded, err := f.tree.Load(atOnce, path)
	switch {
	case err != nil || !loaded.Whole && (loaded.Kind != vfs.KindMemory || loaded.IsDir()):
		return -1
	case loaded.Size > int64(len(into)):
		return loaded.Size
	case loaded.Whole:
		return int64(copy(into, loaded.Data))
	}
	return readMemory(f.tree, path, into)
}

func readMemory(tree *vfs.FileSystem, path string, into []byte) int64 {
	file, err := tree.Open(atOnce, path, os.O_RDONLY, 0)
	if err != nil {
		return -1
	}
	defer file.Abort()
	before, err := file.Stat()
	if err != nil || before.Kind != vfs.KindMemory || before.Size > int64(len(into)) {
		return -1
	}
	n, _ := file.ReadAt(atOnce, into[:before.Size], 0) // a failure is a short count
	after, err := file.Stat()
	if err != nil || int64(n) != after.Size || after.Size != before.Size || !after.ChangeTime.Equal(before.ChangeTime) {
		return -1
	}
	return after.Size
}
