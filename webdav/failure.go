package webdav

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/vfs/httpstatus"
)

// refusal is an error for which the protocol fixes the status.
type refusal struct {
	status int
	cause  error
	// condition is the element that RFC 4918, section 16, has for it, if any.
	condition string
}

func (r *refusal) Error() string { return r.cause.Error() }
func (r *refusal) Unwrap() error { return r.cause }

func refuse(status int, code syscall.Errno, format string, args ...any) *refusal {
	return &refusal{status: status, cause: vfs.Errorf(code, format, args...)}
}

func (r *refusal) naming(condition string) *refusal {
	r.condition = condition
	return r
}

func invalid(format string, args ...any) error { return vfs.Errorf(syscall.EINVAL, format, args...) }

// bodyFailure explains why the body of a request could not be read.
func bodyFailure(err error) error {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return vfs.Errorf(syscall.EFBIG, "the request's body is larger than the limit of %d bytes", tooLarge.Limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return refuse(http.StatusRequestTimeout, syscall.ETIMEDOUT, "the request's body stalled, and its unfinished content was dropped")
	}
	return invalid("the request's body was cut short (%v), and its unfinished content was dropped", err)
}

// creating gives 409 to a failure to make name where its folder is missing.
func (q *request) creating(name string, err error) error {
	if vfs.Code(err) == syscall.ENOENT {
		if exists, unknown := q.client.Exists(q.ctx, path.Dir(name)); unknown == nil && !exists {
			return refuse(http.StatusConflict, syscall.ENOENT, "there is no folder %s", path.Dir(name))
		}
	}
	return err
}

func statusOf(err error) int {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status
	}
	return httpstatus.Of(err)
}

func reasonOf(err error) string {
	if e, ok := errors.AsType[*vfs.Error](err); ok {
		return e.Message()
	}
	return vfs.Code(err).Error()
}

// fail answers with an error: JSON, or XML where RFC 4918 names a condition.
func (q *request) fail(err error) {
	status, errno, header := statusOf(err), vfs.CodeName(vfs.Code(err)), q.w.Header()
	for _, name := range [...]string{"Content-Length", "Etag", "Last-Modified"} {
		delete(header, name)
	}
	if status == http.StatusMethodNotAllowed {
		header.Set("Allow", allMethods)
	}
	header.Set("X-Errno", errno)
	var body []byte
	if r, ok := errors.AsType[*refusal](err); ok && r.condition != "" {
		q.describeBody(xmlType)
		body = fmt.Appendf(nil, `%s<D:error xmlns:D="DAV:" xmlns:S="urn:skills-fs">%s<S:errno>%s</S:errno><S:reason>%s</S:reason></D:error>`,
			xmlHeader, r.condition, errno, appendText(nil, reasonOf(err)))
	} else {
		q.describeBody(jsonType)
		about := q.path
		if e, ok := errors.AsType[*vfs.Error](err); ok && e.Path != "" {
			about = e.Path
		}
		body, _ = json.Marshal(map[string]string{"errno": errno, "error": reasonOf(err), "path": about}) // strings always encode
	}
	q.w.WriteHeader(status)
	_, _ = q.w.Write(append(body, '\n')) // a client that has left cannot be told
}
