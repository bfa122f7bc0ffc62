package config

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/skills-fs/skills-fs/skillgen"
)

// attachments are the scripts or the references of a skill.
var attachments = refine(listOf(whenAwake(readAttachment)), func(lists [][]skillgen.File, _ value) ([]skillgen.File, bool) {
	return slices.Concat(lists...), true
})

// readAttachment gives a file under its own name, or the files of a folder
// under their paths in it. Hidden ones, such as .git and .env, stay behind.
func readAttachment(root string, v value) (files []skillgen.File, ok bool) {
	limit, total := v.source.loader.fileLimit, int64(0)
	add := func(path, name string) bool {
		file, ok := readFile(path, v)
		files = append(files, skillgen.File{Name: name, Data: file.data, Executable: file.mode&0o111 != 0})
		if total += int64(len(file.data)); total > limit {
			return v.fail(fmt.Sprintf("%s holds more than the limit of %s", quote(root), humanize.IBytes(uint64(limit))),
				`name only the files that the skill needs, or raise "file" in "limits"`)
		}
		return ok
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		ok = add(root, filepath.Base(root))
		return files, ok
	}
	ok = true
	err := fs.WalkDir(allowedFS{root, v}, ".", func(name string, d fs.DirEntry, err error) error {
		hidden := err == nil && name != "." && strings.HasPrefix(d.Name(), ".")
		switch {
		case hidden && d.IsDir():
			return fs.SkipDir
		case err != nil || hidden || d.IsDir():
			return err
		}
		path := filepath.Join(root, name)
		if ok = v.dependOn(path) && add(path, name); !ok {
			return fs.SkipAll
		}
		return nil
	})
	if err != nil {
		return nil, v.fail("cannot search "+quote(root)+": "+err.Error(), "name only the files that the skill needs")
	}
	return files, ok
}
