package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize"
)

func (l *loader) openMain(name string) {
	at := Position{File: name}
	path, err := filepath.Abs(name)
	if err != nil {
		l.problems.add(at, "cannot find its folder: "+err.Error(), "give an absolute path")
		return
	}
	l.open(&source{name: name}, HostPath{path, "config", at}, false)
}

// open merges the file at p as src, unless it has been merged already.
func (l *loader) open(src *source, p HostPath, byGlob bool) {
	fail := func(message, remedy string) {
		l.problems.add(p.Position, message, remedy)
		l.partial = true
	}
	if !l.dependOn(p) {
		l.partial = true
		return
	}
	info, err := statFile(p.Path)
	if err != nil {
		fail(unusable(p.Path, err))
		return
	}
	src.dir, src.info, src.loader = filepath.Dir(p.Path), info, l

	chain := []string{src.name}
	for above := src.parent; above != nil; above = above.parent {
		chain = append(chain, above.name)
		// "*.json" may match the file that holds it, and means the others.
		if os.SameFile(above.info, info) && !byGlob {
			slices.Reverse(chain)
			l.problems.add(p.Position, "include cycle: "+strings.Join(chain, " includes "), "remove one of these includes")
			return
		}
	}
	stamp := stampOf(info)
	if slices.ContainsFunc(l.merged[stamp], func(other fs.FileInfo) bool { return os.SameFile(other, info) }) {
		return
	}
	if len(chain)-1 > l.depthLimit {
		fail(fmt.Sprintf("includes are nested more than %d deep", l.depthLimit), `include this file from higher up, or raise "includeDepth" in "limits"`)
		return
	}
	l.merged[stamp] = append(l.merged[stamp], info)

	data, err := readAtMost(p.Path, info, l.sizeLimit-l.size)
	switch {
	case errors.Is(err, errTooLarge):
		fail(l.tooLarge(src))
	case err != nil:
		fail(unusable(p.Path, err))
	default:
		l.merge(src, data)
	}
}

func (l *loader) tooLarge(src *source) (message, remedy string) {
	return fmt.Sprintf("with %s the configuration is larger than the limit of %s", quote(src.name), humanize.IBytes(uint64(l.sizeLimit))),
		`move long text to a "dataFile", or keep the main file small, include the rest and raise "config" in its "limits"`
}

// include merges the files that one item of "includes" names.
func (l *loader) include(v value) {
	paths, byGlob, ok := v.includedPaths()
	l.partial = l.partial || !ok
	for _, path := range paths {
		l.open(&source{name: v.source.nameOf(path), parent: v.source}, HostPath{path, v.key, v.position()}, byGlob)
	}
}

func (v value) includedPaths() (paths []string, byGlob, ok bool) {
	text, ok := pathText.read(v)
	if !ok {
		return nil, false, false
	}
	glob, isGlob := v.asGlob()
	if !isGlob || v.exists(text) {
		path, ok := v.absolute(text)
		if !ok {
			return nil, false, false
		}
		return []string{path}, false, true
	}
	// The folder is split off first, so that brackets in its name stay text.
	base, pattern := doublestar.SplitPattern(glob)
	if !doublestar.ValidatePattern(pattern) {
		return nil, true, v.fail(quote(text)+" is not a valid glob", `close each [ and {, or put \\ before it`)
	}
	if base, ok = v.absolute(filepath.FromSlash(base)); !ok || !v.dependOn(base) {
		return nil, true, false
	}
	options := []doublestar.GlobOption{doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors()}
	if strings.Contains(pattern, "**") {
		options = append(options, doublestar.WithNoFollow()) // links may form a loop
	}
	paths, err := doublestar.Glob(allowedFS{base, v}, pattern, options...)
	if err != nil {
		return nil, true, v.fail("cannot search for "+quote(text)+": "+err.Error(), "narrow the glob")
	}
	if len(paths) == 0 {
		v.warn(quote(text)+" matches no file", "correct it, unless its files are yet to come")
	}
	slices.Sort(paths)
	for i, path := range paths {
		paths[i] = filepath.Join(base, path)
	}
	return paths, true, true
}

const globSigns = "*?[{"

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// asGlob expands v so that what its variables hold stays text, and tells
// whether the rest makes it a glob.
func (v value) asGlob() (glob string, isGlob bool) {
	expand := func(insert func(string) string) string {
		e := expansion{value: v, text: filepath.ToSlash(v.literal()), insert: insert}
		e.run(0, true)
		return e.out.String()
	}
	written := expand(func(string) string { return "" })
	return expand(func(s string) string { return globEscaper.Replace(filepath.ToSlash(s)) }), strings.ContainsAny(written, globSigns)
}

// exists lets a file such as "app [old].json" be named as it is.
func (v value) exists(path string) bool {
	if !filepath.IsAbs(path) {
		path = filepath.Join(v.source.dir, path)
	}
	_, err := allowedFS{path, v}.Stat(".")
	return err == nil
}

// nameOf spells an included path the way that s itself was named, which is
// usually shorter than the absolute path.
func (s *source) nameOf(path string) string {
	if relative, err := filepath.Rel(s.dir, path); err == nil && filepath.IsLocal(relative) && s.info != nil {
		return filepath.Join(filepath.Dir(s.name), relative)
	}
	return path
}

// allowedFS is a folder of the host in which Options.AllowPath is asked before
// each step of a search.
type allowedFS struct {
	root string
	glob value
}

func allowed[R any](a allowedFS, name string, touch func(string) (R, error)) (none R, err error) {
	path := filepath.Join(a.root, name)
	if err := a.glob.allow(path); err != nil {
		return none, fmt.Errorf("%s: %w", quote(path), err)
	}
	return touch(path)
}

func (a allowedFS) Stat(name string) (fs.FileInfo, error)      { return allowed(a, name, os.Stat) }
func (a allowedFS) ReadDir(name string) ([]fs.DirEntry, error) { return allowed(a, name, os.ReadDir) }

// Open completes fs.FS. A search needs only Stat and ReadDir.
func (allowedFS) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }
