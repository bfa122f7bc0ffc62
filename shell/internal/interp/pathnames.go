package interp

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/glob"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

// glob returns the paths that match a pattern, and whether it has a wildcard.
func (r *runner) glob(pattern string) (paths []string, wild bool) {
	if _, literal := glob.Literal(pattern); literal {
		return nil, false
	}
	segments := strings.Split(pattern, "/")
	paths = []string{""}
	for i, segment := range segments {
		last := i == len(segments)-1
		var next []string
		size := 0
		for _, dir := range paths {
			found := r.globSegment(dir, segment, last)
			if size += weightOf(found); !r.session.budget.Fits(size) || r.stopped() {
				return nil, true
			}
			next = append(next, found...)
		}
		paths = next
	}
	slices.Sort(paths)
	return slices.DeleteFunc(paths, func(p string) bool { return p == "" }), true
}

// globSegment extends dir, which is empty or ends with a slash, by one segment.
func (r *runner) globSegment(dir, segment string, last bool) (paths []string) {
	if name, literal := glob.Literal(segment); literal {
		if !last {
			return []string{dir + name + "/"}
		}
		if _, err := r.fs.Lstat(r.ctx, proc.Abs(r.dir, dir+name)); err != nil {
			return nil
		}
		return []string{dir + name}
	}
	if segment == "**" && r.has(optGlobStar) {
		return r.globBelow([]string{dir}, dir, last)
	}
	mode := glob.Extended
	if r.has(optNoCaseGlob) {
		mode |= glob.Fold
	}
	match := glob.Compile(segment, mode)
	for _, e := range r.globEntries(dir, strings.HasPrefix(segment, ".")) {
		switch {
		case !match(e.Name):
		case last:
			paths = append(paths, dir+e.Name)
		case e.IsDir() || e.Type() == fs.ModeSymlink:
			paths = append(paths, dir+e.Name+"/")
		}
	}
	return paths
}

// globBelow adds the folders below dir and, with files, all else. It follows no link.
func (r *runner) globBelow(paths []string, dir string, files bool) []string {
	for _, e := range r.globEntries(dir, false) {
		if files {
			paths = append(paths, dir+e.Name)
		} else if e.IsDir() {
			paths = append(paths, dir+e.Name+"/")
		}
		if e.IsDir() && !r.stopped() {
			paths = r.globBelow(paths, dir+e.Name+"/", files)
		}
	}
	return paths
}

// globEntries lists a folder. One that is missing or forbidden has no matches, as
// in bash, but a provider that fails is an error: its folder is not empty.
func (r *runner) globEntries(dir string, dotted bool) []vfs.Entry {
	entries, err := r.fs.ReadDir(r.ctx, proc.Abs(r.dir, dir+"."))
	if err != nil && !proc.Unreachable(err) {
		r.abandon("%s", proc.Describe(err))
	}
	if dotted || r.has(optDotGlob) {
		return entries
	}
	return slices.DeleteFunc(entries, func(e vfs.Entry) bool { return e.Name[0] == '.' })
}
