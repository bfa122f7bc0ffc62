package webdav

import (
	"net/http"
	"sync/atomic"
	"time"
)

// representation is what the headers say of one version of a file.
type representation struct{ etag, mediaType, modified string }

// describe is for an exact file, whose content begins with start.
func describe(r *resource, start []byte) representation {
	return representation{r.etag(), typeOf(r.path, start), r.info.ModTime.UTC().Format(http.TimeFormat)}
}

// representations remembers those of static files, which cost more to work out
// than the files do to read. Files that share a slot take turns in it.
type representations [1024]atomic.Pointer[remembered]

type remembered struct {
	representation
	mount uint64
	since time.Time
	path  string
}

func (known *representations) of(r *resource, content []byte) *representation {
	slot := &known[r.info.Mount%uint64(len(known))]
	last := slot.Load()
	if last == nil || last.mount != r.info.Mount || last.path != r.path || !last.since.Equal(r.info.ModTime) {
		last = &remembered{describe(r, content), r.info.Mount, r.info.ModTime, r.path}
		slot.Store(last)
	}
	return &last.representation
}
