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
	r.info, err = q.client.Stat(q.ctx, q.path)
	switch err = q.found(&r, err); {
	case err != nil:
		return err
	case r.isDir():
		return q.index()
	case q.r.Method == http.MethodHead && !r.exact():
		return q.headUnread(&r)
	}
	file, err := q.client.Open(q.ctx, q.path, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer file.Abort()
	// The name may have been replaced, and the headers must describe what is sent.
	if r.info, err = file.Stat(); err != nil {
		return err
	}
	if r.info.Content == vfs.ContentFlow {
		if q.r.Method == http.MethodHead {
			return q.headUnread(&r)
		}
		return q.stream(&r, file)
	}
	content, whole := file.Snapshot()
	etag := r.etag()
	if etag == "" {
		etag = contentETag(content)
	}
	q.w.Header()["Etag"] = []string{etag}
	if err := q.check(&r, etag); err != nil {
		return err
	}
	if !whole {
		return q.sendStored(&r, file)
	}
	file.Abort() // a slow client need not hold a handle
	q.describeBody(typeOf(q.path, content))
	if q.header("Range") != "" {
		return q.sendRanges(&r, bytes.NewReader(content))
	}
	q.describeExact(&r)
	q.send(content)
	return nil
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

func (q *request) describeExact(r *resource) {
	if r.exact() {
		values := [...]string{r.info.ModTime.UTC().Format(http.TimeFormat), "bytes"}
		q.w.Header()["Last-Modified"], q.w.Header()["Accept-Ranges"] = values[0:1:1], values[1:2:2]
	}
}

func (q *request) send(content []byte) {
	q.w.Header()["Content-Length"] = []string{strconv.Itoa(len(content))}
	_, _ = q.w.Write(content) // a client that has left cannot be told
}

func (q *request) sendStored(r *resource, file *vfs.Handle) error {
	start := make([]byte, min(r.info.Size, 512))
	n, err := file.ReadAt(q.ctx, start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	q.describeBody(typeOf(q.path, start[:n]))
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
