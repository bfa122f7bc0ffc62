package webdav

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

func (q *request) get() error {
	err := q.read()
	if err == error(errNotModified) { //nolint:errorlint // it is never wrapped
		q.w.WriteHeader(http.StatusNotModified)
		return nil
	}
	return err
}

func (q *request) read() (err error) {
	r := resource{path: q.path}
	if q.r.Method == http.MethodHead || q.slash { // neither may read an API file
		r.info, err = q.client.Stat(q.ctx, q.path)
		if err = q.found(&r, err); err != nil {
			return err
		}
		if !r.isDir() && !r.exact() {
			return q.headUnread(&r)
		}
	}
	loaded, err := q.client.Load(q.ctx, q.path)
	r.info = loaded.Info
	switch err = q.found(&r, err); {
	case err != nil:
		return err
	case r.isDir():
		return q.index()
	case loaded.Whole:
		return q.sendWhole(&r, &loaded)
	}
	file, err := q.client.Open(q.ctx, q.path, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer file.Abort()
	// The name may have been replaced, and the headers must describe what is sent.
	switch r.info, err = file.Stat(); {
	case err != nil:
		return err
	case r.info.Content == vfs.ContentStored:
		return q.sendStored(&r, file)
	case r.info.Content != vfs.ContentFlow:
		return q.read()
	case q.r.Method == http.MethodHead:
		return q.headUnread(&r)
	}
	return q.stream(&r, file)
}

// headUnread answers HEAD for a file that only reading would tell more about.
func (q *request) headUnread(r *resource) error {
	if err := q.client.Access(q.ctx, q.path, vfs.AccessRead); err != nil {
		return err
	}
	if err := q.check(r, ""); err != nil {
		return err
	}
	if named := typeByName(q.path); named != "" {
		q.describeBody(named)
	}
	q.w.Header().Set("Cache-Control", "no-store")
	return nil
}

func (q *request) sendWhole(r *resource, loaded *vfs.Loaded) error {
	var about *representation
	if r.exact() {
		about = q.representations.of(r, loaded.Data)
	} else {
		about = &representation{etag: digestETag(loaded.Digest), mediaType: typeOf(q.path, loaded.Data)}
	}
	return q.sendAs(about, r, loaded.Data)
}

func (q *request) sendAs(about *representation, r *resource, content []byte) error {
	q.set("Etag", about.etag)
	if err := q.check(r, about.etag); err != nil {
		return err
	}
	q.describeBody(about.mediaType)
	if q.header("Range") != "" {
		return q.sendRanges(r, bytes.NewReader(content))
	}
	if r.exact() {
		q.set("Last-Modified", about.modified)
		q.set("Accept-Ranges", "bytes")
	}
	q.send(content)
	return nil
}

func (q *request) send(content []byte) {
	q.set("Content-Length", strconv.Itoa(len(content)))
	_, _ = q.w.Write(content) // a client that has left cannot be told
}

func (q *request) sendStored(r *resource, file *vfs.Handle) error {
	start := make([]byte, min(r.info.Size, 4<<10))
	n, err := file.ReadAt(q.ctx, start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	about := describe(r, start[:n])
	if int64(n) == r.info.Size {
		return q.sendAs(&about, r, start)
	}
	q.set("Etag", about.etag)
	if err := q.check(r, about.etag); err != nil {
		return err
	}
	q.describeBody(about.mediaType)
	return q.sendRanges(r, file.IO(q.ctx))
}

// sendRanges sends the ranges that are asked for, or else everything. A read that
// fails midway leaves the body short of its length, which the client sees.
func (q *request) sendRanges(r *resource, content io.ReadSeeker) error {
	modified := r.info.ModTime
	if !r.exact() {
		modified = time.Time{}
	}
	w := &failureCatcher{ResponseWriter: q.w}
	http.ServeContent(w, q.r, "", modified, content)
	if w.status != 0 {
		return refuse(w.status, syscall.EINVAL, "the range %q cannot be served from a file of %d bytes", q.header("Range"), r.info.Size)
	}
	return nil
}

// failureCatcher holds back an error of net/http, so that it can be sent as ours are.
type failureCatcher struct {
	http.ResponseWriter
	status int
}

func (c *failureCatcher) WriteHeader(status int) {
	if status >= http.StatusBadRequest {
		c.status = status
		return
	}
	c.ResponseWriter.WriteHeader(status)
}

func (c *failureCatcher) Write(p []byte) (int, error) {
	if c.status != 0 {
		return len(p), nil
	}
	return c.ResponseWriter.Write(p)
}

func (c *failureCatcher) ReadFrom(r io.Reader) (int64, error) { return copyPooled(c, r) }
