package vfs

import (
	"strings"
	"syscall"
	"unicode/utf8"
)

// maxName is the longest name that a folder can hold, as on Linux.
const maxName = 255

var errNUL = Errorf(syscall.EINVAL, "a path cannot contain a NUL byte")

// normalize makes path absolute and drops its empty and "." segments. It keeps
// "..", whose meaning depends on links. isDir is whether the spelling demands
// a folder. A path that is already normal costs no allocation.
func normalize(path string, limit int) (normal string, isDir bool, err error) {
	switch {
	case len(path) > limit:
		return "", false, Errorf(syscall.ENAMETOOLONG, "the path is longer than the limit of %d bytes", limit)
	case strings.IndexByte(path, 0) >= 0:
		return "", false, errNUL
	}
	isDir = strings.HasSuffix(path, "/") || strings.HasSuffix(path, "/.")
	if strings.HasPrefix(path, "/") && !strings.Contains(path, "//") && !strings.Contains(path, "/./") && !strings.HasSuffix(path, "/.") {
		return path[:max(1, len(strings.TrimSuffix(path, "/")))], isDir, nil
	}
	var b strings.Builder
	b.Grow(len(path) + 1)
	for segment := range strings.SplitSeq(path, "/") {
		if segment != "" && segment != "." {
			b.WriteByte('/')
			b.WriteString(segment)
		}
	}
	if b.Len() == 0 {
		return "/", isDir, nil
	}
	return b.String(), isDir, nil
}

// The functions below take normal paths.

func join(dir, name string) string {
	if dir == "/" {
		return dir + name
	}
	return dir + "/" + name
}

func dirOf(path string) string { return path[:max(1, strings.LastIndexByte(path, '/'))] }

func nameOf(path string) string {
	if path == "/" {
		return path
	}
	return path[strings.LastIndexByte(path, '/')+1:]
}

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// relative spells target as seen from the folder dir.
func relative(dir, target string) string {
	up := ""
	for !within(target, dir) {
		dir, up = dirOf(dir), up+"../"
	}
	if path := strings.TrimSuffix(up+strings.TrimPrefix(target[len(dir):], "/"), "/"); path != "" {
		return path
	}
	return "."
}

// usableName reports whether name can be both a file name and a JSON string.
func usableName(name string) bool {
	return name != "" && name != "." && name != ".." && len(name) <= maxName &&
		!strings.ContainsAny(name, "/\x00") && utf8.ValidString(name)
}
