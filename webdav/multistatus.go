package webdav

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"sync"

	"github.com/skills-fs/skills-fs/vfs"
)

// multistatus writes a 207 response, in pieces once it is long. It appends text,
// since encoding/xml is many times slower.
type multistatus struct {
	q       *request
	b       []byte
	started bool
	// kept is a copy of what has been flushed since record, while room lasts.
	kept []byte
	room int
}

const pieceSize = 128 << 10

var replies = sync.Pool{New: func() any { return new(multistatus) }}

func (q *request) multistatus() *multistatus {
	m := replies.Get().(*multistatus)
	*m = multistatus{q: q, b: append(m.b[:0], xmlHeader+`<D:multistatus xmlns:D="DAV:">`...)}
	q.describeBody(xmlType)
	return m
}

func (m *multistatus) add(text string) { m.b = append(m.b, text...) }

func (m *multistatus) open(r *resource) {
	m.add("<D:response><D:href>")
	m.b = m.q.appendHref(m.b, r.path, r.isDir())
	m.add("</D:href>")
}

func (m *multistatus) close() {
	if m.add("</D:response>\n"); len(m.b) >= pieceSize {
		m.flush()
	}
}

func (m *multistatus) status(code int) {
	m.b = fmt.Appendf(m.b, "<D:status>HTTP/1.1 %d %s</D:status>", code, http.StatusText(code))
}

func (m *multistatus) explain(err error) {
	m.add("<D:responsedescription>")
	m.b = appendText(m.b, vfs.CodeName(vfs.Code(err))+": "+reasonOf(err))
	m.add("</D:responsedescription>")
}

// failure adds the response of a resource for which something failed.
func (m *multistatus) failure(r *resource, err error) {
	m.open(r)
	m.status(statusOf(err))
	m.explain(err)
	m.close()
}

// appendName appends a property's name as an empty element.
func appendName(b []byte, name xml.Name) []byte {
	switch name.Space {
	case davNamespace:
		b = append(append(b, "<D:"...), name.Local...)
	case xmlNamespace:
		b = append(append(b, "<xml:"...), name.Local...)
	default:
		b = append(append(append(b, '<'), name.Local...), ` xmlns="`...)
		b = append(appendText(b, name.Space), '"')
	}
	return append(b, "/>"...)
}

// record keeps what is added from now on, unless it passes limit bytes.
func (m *multistatus) record(limit int) {
	m.flush()
	m.kept, m.room = []byte{}, limit
}

// recorded returns what was kept, or nil.
func (m *multistatus) recorded() []byte {
	m.flush()
	kept := m.kept
	m.kept, m.room = nil, 0
	return kept
}

func (m *multistatus) flush() {
	if m.room -= len(m.b); m.room >= 0 {
		m.kept = append(m.kept, m.b...)
	} else {
		m.kept = nil
	}
	m.write(m.b)
	m.b = m.b[:0]
}

func (m *multistatus) write(piece []byte) {
	if !m.started {
		m.started = true
		m.q.w.WriteHeader(http.StatusMultiStatus)
	}
	_, _ = m.q.w.Write(piece) // a client that has left cannot be told
}

func (m *multistatus) end() {
	m.add("</D:multistatus>\n")
	m.flush()
	m.q, m.kept = nil, nil
	replies.Put(m)
}
