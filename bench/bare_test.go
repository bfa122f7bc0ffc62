//go:build linux

package bench

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skills-fs/skills-fs/vfs"
)

// bare is what stands behind every floor in place of the filesystem: a map of
// paths, with no callers, permissions, deadlines, limits or checks of payloads.
type bare map[string]*bareFile

type bareFile struct {
	vfs.MountEntry
	provider vfs.Provider
	names    []string
	locked   atomic.Bool
	watcher  atomic.Pointer[func()]

	mu   sync.Mutex
	data []byte // of a stored file, of a stream, or an action's result; guarded by mu
}

func (v venue) bare() bare {
	tree, files := v.tree(), bare{"/": {MountEntry: vfs.MountEntry{Path: "/", Kind: vfs.KindDir}}}
	for _, m := range tree.Mounts {
		f := files.add(m)
		if f.provider = tree.Providers[m.Provider]; m.CacheTTL > 0 {
			f.data = must(f.read())
			f.Read = ""
		}
	}
	for name, data := range fixtures() {
		if strings.HasPrefix(name, "/work/") {
			files.add(vfs.MountEntry{Path: name, Kind: vfs.KindMemory}).data = data
		} else if strings.HasPrefix(name, "/lists/") {
			files.add(vfs.MountEntry{Path: name, Kind: vfs.KindBlob})
		}
	}
	for _, f := range files {
		slices.Sort(f.names)
	}
	files[held].locked.Store(true)
	return files
}

func (b bare) add(m vfs.MountEntry) *bareFile {
	dir := b[path.Dir(m.Path)]
	if dir == nil {
		dir = b.add(vfs.MountEntry{Path: path.Dir(m.Path), Kind: vfs.KindDir})
	}
	dir.names = append(dir.names, path.Base(m.Path))
	b[m.Path] = &bareFile{MountEntry: m}
	return b[m.Path]
}

func (f *bareFile) read() ([]byte, error) {
	switch {
	case f.Kind == vfs.KindBlob:
		return f.BlobData, nil
	case f.Read != "":
		return f.provider.Call(bg, vfs.Request{Action: f.Read, Params: []byte("{}")})
	case f.CacheTTL > 0:
		return f.data, nil // it never changes
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	data := f.data
	if f.Kind == vfs.KindStream {
		f.data = nil
	}
	return data, nil
}

// write keeps data, and returns an action's result.
func (f *bareFile) write(data []byte) (result []byte, err error) {
	if f.Write != "" {
		result, err = f.provider.Call(bg, vfs.Request{Action: f.Write, Params: bytes.TrimSpace(data), Intent: vfs.IntentWrite})
		data = result
	}
	f.mu.Lock()
	f.data = data
	f.mu.Unlock()
	if tell := f.watcher.Load(); tell != nil {
		(*tell)()
	}
	return result, err
}

func (f *bareFile) list() (names []string, err error) {
	if f.Read == "" {
		return f.names, nil
	}
	listing, err := f.read()
	if err == nil {
		err = json.Unmarshal(listing, &names)
	}
	return names, err
}

func (f *bareFile) lock() bool { return f.locked.CompareAndSwap(false, true) }

func (b bare) search(dir string) (found []byte) {
	for _, name := range b[dir].names {
		if data, _ := b[dir+"/"+name].read(); bytes.Contains(data, []byte(needle)) {
			found = append(found, name+"\n"...)
		}
	}
	return found
}
