package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// hostPath is the absolute form of a path that Options.AllowPath has let by.
var hostPath = refine(pathText, func(path string, v value) (string, bool) {
	if v.source.loader.dormant {
		return "", true
	}
	path, ok := v.absolute(path)
	if !ok || !v.dependOn(path) {
		return "", false
	}
	return path, true
})

// hostFolder is a hostPath that is a folder now.
var hostFolder = whenAwake(func(path string, v value) (string, bool) {
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() {
		err = errors.New("it is not a folder")
	}
	if err != nil {
		return "", v.cannotUse(path, err)
	}
	return path, true
})

// hostFile is a file of the host, and what it holds.
type hostFile struct {
	path string
	mode fs.FileMode
	data []byte
}

var fileContent = whenAwake(readFile)

// readFile reads a file once, however often it is named.
func readFile(path string, v value) (hostFile, bool) {
	l := v.source.loader
	if file, done := l.contents[path]; done {
		return file, true
	}
	info, err := statFile(path)
	if err != nil {
		return hostFile{}, v.cannotUse(path, err)
	}
	data, err := readAtMost(path, info, l.fileLimit)
	if errors.Is(err, errTooLarge) {
		return hostFile{}, v.fail(fmt.Sprintf("%s is larger than the limit of %s", quote(path), humanize.IBytes(uint64(l.fileLimit))),
			`serve it from a "hostdir" mount, or raise "file" in "limits"`)
	} else if err != nil {
		return hostFile{}, v.cannotUse(path, err)
	}
	l.contents[path] = hostFile{path, info.Mode(), data}
	return l.contents[path], true
}

var fileBytes = refine(fileContent, func(f hostFile, _ value) ([]byte, bool) { return f.data, true })

// fileText gives the same text whichever editor saved the file. All that name
// one file share one copy.
var fileText = refine(fileContent, func(f hostFile, v value) (string, bool) {
	texts := v.source.loader.texts
	if _, done := texts[f.path]; !done {
		text := decodeText(f.data)
		if firstNonText(text) >= 0 {
			return "", v.fail(quote(f.path)+" is not UTF-8 text", "save it as UTF-8")
		}
		texts[f.path] = string(text)
	}
	return texts[f.path], true
})

// whenAwake touches a hostPath, unless it belongs to a disabled skill.
func whenAwake[V any](touch func(string, value) (V, bool)) shape[V] {
	return refine(hostPath, func(path string, v value) (none V, ok bool) {
		if v.source.loader.dormant {
			return none, true
		}
		return touch(path, v)
	})
}

// absolute resolves a path against the home folder, or the file that names it.
func (v value) absolute(path string) (string, bool) {
	path, ok := v.withHome(path)
	switch {
	case !ok:
		return "", false
	case filepath.IsAbs(path):
		return filepath.Clean(path), true
	case path[0] == '~':
		return "", v.fail(quote(path)+" names another user's home folder", `write the whole path, or start it with "./" if the name begins with ~`)
	}
	dir := v.source.dir
	// From a folder reached through a link, ".." leads where it does in a shell:
	// to the parent of the real folder.
	if slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "..") && v.allow(dir) == nil {
		if target, err := filepath.EvalSymlinks(dir); err == nil {
			dir = target
		}
	}
	return filepath.Join(dir, path), true
}

// withHome replaces a leading "~" that stands for the home folder.
func (v value) withHome(path string) (string, bool) {
	if path != "~" && !strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return path, true
	}
	for _, name := range []string{"HOME", "USERPROFILE"} {
		if home, _ := v.source.loader.opts.LookupEnv(name); filepath.IsAbs(home) {
			return home + path[1:], true
		}
	}
	return "", v.fail("~ has no meaning, as the variable HOME is not set to a folder", "set it, or write the whole path")
}

func (v value) allow(path string) error {
	return v.source.loader.opts.AllowPath(HostPath{path, v.key, v.position()})
}

// dependOn lists path in Config.HostPaths, if it is allowed.
func (v value) dependOn(path string) bool {
	return v.source.loader.dependOn(HostPath{path, v.key, v.position()})
}

func (l *loader) dependOn(p HostPath) bool {
	id := [2]string{p.Path, p.Key}
	if l.listed[id] {
		return true
	}
	if err := l.opts.AllowPath(p); err != nil {
		l.problems.add(p.Position, fmt.Sprintf("%s cannot be %s: %v", quote(p.Key), quote(p.Path), err), "use another path")
		return false
	}
	l.listed[id] = true
	l.config.HostPaths = append(l.config.HostPaths, p)
	return true
}

func (v value) cannotUse(path string, err error) bool {
	return v.fail(unusable(path, err))
}

func unusable(path string, err error) (message, remedy string) {
	remedy = "correct the path"
	if errors.Is(err, fs.ErrNotExist) {
		remedy = "create it, or correct the path"
	} else if errors.Is(err, fs.ErrPermission) {
		remedy = "give this user access to it"
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Sprintf("cannot use %s: %v", quote(path), err), remedy
}

// statFile refuses all but a regular file before it is opened: opening a FIFO
// waits, and a device may never end.
func statFile(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder, not a file")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is a pipe, a socket or a device, not a regular file")
	}
	return info, nil
}

var errTooLarge = errors.New("too large")

func readAtMost(path string, info fs.FileInfo, limit int64) ([]byte, error) {
	if info.Size() > limit {
		return nil, errTooLarge
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	// The file may have grown, or report no size.
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if int64(len(data)) > limit {
		return nil, errTooLarge
	}
	return data, err
}
