package webdav

import (
	"net/http"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

var (
	errChanged     = refuse(http.StatusPreconditionFailed, syscall.EBUSY, "the file is not in the state that the request's condition names; read it again")
	errExists      = refuse(http.StatusPreconditionFailed, syscall.EEXIST, "the file exists, and the request asked not to replace it")
	errIfHeader    = refuse(http.StatusPreconditionFailed, syscall.EBUSY, "no list of the If header holds; the file has changed, or the lock has expired")
	errNotModified = refuse(http.StatusNotModified, 0, "not modified")
)

func (q *request) conditional() bool {
	return q.hasIf && (q.lists != nil || q.header("If-Match") != "" || q.header("If-None-Match") != "" || q.header("If-Unmodified-Since") != "")
}

// precondition checks the conditions of a request that changes r. The tag of a
// file that is made when read is that of its content, so such a file is read.
func (q *request) precondition(r *resource) error {
	if !q.conditional() {
		return nil
	}
	etag := r.etag()
	namesTag := strings.Contains(q.header("If-Match")+q.header("If-None-Match")+q.header("If"), `"`)
	if namesTag && r.info.Content == vfs.ContentSnapshot && !r.isDir() {
		loaded, err := q.client.Load(q.ctx, r.path)
		if err != nil {
			return err
		}
		etag = digestETag(loaded.Digest)
	}
	return q.check(r, etag)
}

// check applies the If header, and then RFC 9110, section 13.2.2.
func (q *request) check(r *resource, etag string) error {
	if !q.hasIf {
		return nil
	}
	if q.lists != nil && !slices.ContainsFunc(q.lists, func(list ifList) bool { return q.holds(list, r, etag) }) {
		return errIfHeader
	}
	if tags := q.r.Header["If-Match"]; tags != nil {
		if r.absent || !listsETag(strings.Join(tags, ","), etag, false) {
			return errChanged
		}
	} else if since, ok := q.date("If-Unmodified-Since", r); ok && r.info.ModTime.Unix() > since.Unix() {
		return errChanged
	}
	reads := q.r.Method == http.MethodGet || q.r.Method == http.MethodHead
	tags := q.r.Header["If-None-Match"]
	switch cached := tags != nil && !r.absent && listsETag(strings.Join(tags, ","), etag, true); {
	case cached && reads:
		return errNotModified
	case cached:
		return errExists
	}
	if since, ok := q.date("If-Modified-Since", r); ok && reads && tags == nil && r.info.ModTime.Unix() <= since.Unix() {
		return errNotModified
	}
	return nil
}

// date returns a date to compare r with. Only an exact file's time can be trusted.
func (q *request) date(name string, r *resource) (time.Time, bool) {
	text := q.header(name)
	if text == "" || !r.exact() {
		return time.Time{}, false
	}
	date, err := http.ParseTime(text)
	return date, err == nil
}

// listsETag reports whether the value of If-Match or If-None-Match covers etag.
func listsETag(header, etag string, weak bool) bool {
	if strings.TrimSpace(header) == "*" {
		return true
	}
	for {
		listed, rest, ok := cutETag(strings.TrimLeft(header, " \t,"))
		if !ok || listed == etag || weak && listed == "W/"+etag {
			return ok
		}
		header = rest
	}
}

func (q *request) holds(list ifList, r *resource, etag string) bool {
	if list.tag != "" {
		name, err := q.referenced(list.tag)
		if err != nil {
			return false
		}
		if name != r.path {
			other, err := q.locate(name)
			if err != nil {
				return false
			}
			r, etag = &other, other.etag()
		}
	}
	real := r.real
	if real == "" {
		real, _ = q.client.RealPath(q.ctx, r.path) // what is gone has no lock
	}
	locks := q.locks.covering(real)
	for _, c := range list.conditions {
		met := c.token == "" && c.etag == etag || slices.ContainsFunc(locks, func(l lock) bool { return l.token == c.token })
		if met == c.not {
			return false
		}
	}
	return true
}

// submits reports whether the request shows that it holds l.
func (q *request) submits(l lock) bool {
	return l.who == q.who && slices.ContainsFunc(q.lists, func(list ifList) bool {
		return slices.ContainsFunc(list.conditions, func(c ifCondition) bool { return c.token == l.token })
	})
}
