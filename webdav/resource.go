package webdav

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"net/http"
	"path"
	"syscall"

	"github.com/zeebo/xxh3"

	"github.com/skills-fs/skills-fs/vfs"
)

// resource is a file or a folder as WebDAV sees it, with links followed.
type resource struct {
	path string // as the client names it
	real string // by which its locks and properties are kept
	info vfs.Info
	// absent marks a name that leads to nothing. Its real path is the one that it would have.
	absent bool
}

func (r *resource) isDir() bool { return r.info.IsDir() }

// exact reports whether the size and the ETag are known without reading.
func (r *resource) exact() bool {
	return !r.absent && !r.isDir() && (r.info.Content == vfs.ContentStatic || r.info.Content == vfs.ContentStored)
}

func (r *resource) providerLists() bool { return r.isDir() && r.info.Content == vfs.ContentSnapshot }

func isMissing(err error) bool {
	code := vfs.Code(err)
	return code == syscall.ENOENT || code == syscall.ENOTDIR
}

// resolve describes what name leads to.
func (q *request) resolve(ctx context.Context, name string) (r resource, err error) {
	r.path = name
	if r.info, err = q.client.Stat(ctx, name); err == nil {
		r.real, err = q.client.RealPath(ctx, name)
	}
	if err == nil && r.info.Kind == vfs.KindStream {
		// The views of a stream share its lock.
		var mount *vfs.MountEntry
		if mount, err = q.client.MountOf(ctx, r.real); err == nil {
			r.real = mount.Path
		}
	}
	return r, err
}

// target resolves the URL of the request, which must exist.
func (q *request) target() (resource, error) {
	r, err := q.resolve(q.ctx, q.path)
	return r, q.found(&r, err)
}

// found makes a path through a file, or a file spelled as a folder, a 404.
func (q *request) found(r *resource, err error) error {
	if vfs.Code(err) == syscall.ENOTDIR || err == nil && q.slash && !r.isDir() {
		return refuse(http.StatusNotFound, syscall.ENOTDIR, "a file is used as a folder in this path")
	}
	return err
}

// locate resolves a name that need not exist.
func (q *request) locate(name string) (resource, error) {
	r, err := q.resolve(q.ctx, name)
	if isMissing(err) {
		return resource{path: name, real: q.ownPath(name), absent: true}, nil
	}
	return r, err
}

// ownPath is the real path of a name itself, which for a link is not that of its target.
func (q *request) ownPath(name string) string {
	if dir, err := q.client.RealPath(q.ctx, path.Dir(name)); err == nil {
		return path.Join(dir, path.Base(name))
	}
	return name
}

// appendETag appends the tag of an exact file. The change time covers a write
// whose author has put the modification time back.
func appendETag(b []byte, info *vfs.Info) []byte {
	var state [40]byte
	for i, n := range [...]uint64{info.Mount, info.ID, uint64(info.Size), uint64(info.ModTime.UnixNano()), uint64(info.ChangeTime.UnixNano())} {
		binary.LittleEndian.PutUint64(state[8*i:], n)
	}
	return appendDigest(b, xxh3.Hash(state[:]))
}

func appendDigest(b []byte, digest uint64) []byte {
	var sum [8]byte
	binary.BigEndian.PutUint64(sum[:], digest)
	return append(hex.AppendEncode(append(b, '"'), sum[:]), '"')
}

// etag is empty for what has none, or none that is known without reading.
func (r *resource) etag() string {
	if !r.exact() {
		return ""
	}
	return string(appendETag(make([]byte, 0, 18), &r.info))
}

func digestETag(digest uint64) string { return string(appendDigest(make([]byte, 0, 18), digest)) }
