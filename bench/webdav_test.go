//go:build linux

package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/skills-fs/skills-fs/httpserve"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/webdav"
)

var webdavFace = face{name: "WebDAV", lacks: []string{"event"}, sides: []*side{
	{name: ours, start: func(st *stage) runner { return overHTTP(st.serve("webdav", "")) }},
	{name: "floor", start: func(st *stage) runner { return overHTTP(st.serve("webdav-floor", "")) }},
	{name: sameReply, start: func(st *stage) runner { return overHTTP(st.serve("webdav-same-reply", "")) }},
	{name: "rclone", needs: program("rclone"), start: func(st *stage) runner {
		log, address := st.rclone("serve", "webdav", "--addr", "127.0.0.1:0", st.dir), ""
		for address == "" && log.Scan() {
			address = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(log.Text())
		}
		return overHTTP(address)
	}},
}}

func init() {
	servers["webdav"] = func(v venue, _ string) {
		v.listen(func(fs *vfs.FileSystem) http.Handler { return webdav.New(fs, webdav.Options{}) })
	}
	servers["webdav-floor"] = func(v venue, _ string) { listen((&http.Server{Handler: v.bare()}).Serve) }
	servers["webdav-same-reply"] = func(v venue, _ string) { listen((&http.Server{Handler: v.bare().withOurHeaders()}).Serve) }
}

func listen(serve func(net.Listener) error) {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { must(0, serve(l)) }()
	announce(l.Addr().String())
}

// listen serves a front end behind all the checks that the command puts before it.
func (v venue) listen(frontEnd func(*vfs.FileSystem) http.Handler) {
	fs, metrics := v.daemon()
	listen(must(httpserve.New(fs, frontEnd(fs), httpserve.Options{Metrics: metrics})).Serve)
}

// overHTTP gives each caller a plain socket, so that the client's own cost hides little.
func overHTTP(address string) runner {
	return goroutines(func(tb testing.TB, _ int) client {
		conn := must(net.Dial("tcp", address))
		tb.Cleanup(func() { _ = conn.Close() })
		in := bufio.NewReaderSize(conn, 64<<10)
		var body bytes.Buffer
		var token string
		send := func(request []byte) ([]byte, error) {
			if _, err := conn.Write(request); err != nil {
				return nil, err
			}
			reply, err := http.ReadResponse(in, nil)
			if err != nil {
				return nil, err
			}
			defer reply.Body.Close()
			body.Reset()
			if _, err = body.ReadFrom(reply.Body); err == nil && reply.StatusCode >= http.StatusMultipleChoices {
				err = fmt.Errorf("%s: %.200s", reply.Status, &body)
			}
			token = reply.Header.Get("Lock-Token")
			return body.Bytes(), err
		}
		return func(s step) op {
			request := func(method, header string, content []byte) []byte {
				return fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: localhost\r\nUser-Agent: bench\r\nAccept: */*\r\n%sContent-Length: %d\r\n\r\n%s",
					method, s.Path, header, len(content), content)
			}
			fixed := func(request []byte) op { return func() ([]byte, error) { return send(request) } }
			switch s.Op {
			case "stat":
				return fixed(request("PROPFIND", "Depth: 0\r\n", nil))
			case "list":
				return fixed(request("PROPFIND", "Depth: 1\r\n", nil))
			case "read":
				return fixed(request("GET", "", nil))
			case "write":
				return fixed(request("PUT", "", fixtures()[s.From]))
			case "call":
				return fixed(request("POST", "", fixtures()[s.From]))
			case "lock":
				const info = `<lockinfo xmlns="DAV:"><lockscope><exclusive/></lockscope><locktype><write/></locktype></lockinfo>`
				return fixed(request("LOCK", "Depth: 0\r\n", []byte(info))).then(func() ([]byte, error) {
					return send(request("UNLOCK", "Lock-Token: "+token+"\r\n", nil))
				})
			}
			return nil
		}
	})
}

// ServeHTTP is the floor: net/http with nothing before it, and no XML to parse.
func (b bare) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f, status, content := b[r.URL.Path], http.StatusOK, make([]byte, r.ContentLength)
	_, err := io.ReadFull(r.Body, content)
	must(0, err)
	switch r.Method {
	case http.MethodGet:
		content = must(f.read())
	case http.MethodPost:
		content = must(f.write(content))
	case http.MethodPut:
		must(f.write(content))
		status, content = http.StatusNoContent, nil
	case "LOCK":
		if w.Header().Set("Lock-Token", "<urn:floor>"); !f.lock() {
			status = http.StatusLocked
		}
	case "UNLOCK":
		f.locked.Store(false)
	case "PROPFIND":
		content = append(content, `<D:multistatus xmlns:D="DAV:">`...)
		for _, name := range append([]string{""}, must(f.list())...) {
			content = append(append(append(append(content, `<D:response><D:href>`...), f.Path...), '/'), name...)
			content = append(content, `</D:href><D:propstat><D:prop><D:resourcetype/><D:getlastmodified>Mon, 02 Mar 2026 10:00:00 GMT</D:getlastmodified><D:getcontentlength>`...)
			content = strconv.AppendInt(content, int64(len(f.BlobData)), 10)
			content = append(content, `</D:getcontentlength></D:prop><D:status>HTTP/1.1 200 OK</D:status></D:propstat></D:response>`...)
		}
		status, content = http.StatusMultiStatus, append(content, `</D:multistatus>`...)
	}
	w.Header().Set("Content-Type", "text/plain")
	w.Header().Set("Content-Length", strconv.Itoa(len(content)))
	w.WriteHeader(status)
	_, _ = w.Write(content)
}

// sameReply is a bare handler whose answer to GET has the headers that ours has.
const sameReply = "same-reply"

// withOurHeaders works out nothing but the tag of what a provider has just given.
func (b bare) withOurHeaders() http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		f, header, etag := b[r.URL.Path], w.Header(), `"0123456789abcdef"`
		content := must(f.read())
		if f.Kind == vfs.KindBlob {
			header["Last-Modified"], header["Accept-Ranges"] = []string{"Mon, 02 Mar 2026 10:00:00 GMT"}, []string{"bytes"}
		} else if f.Read != "" {
			etag = `"` + strconv.FormatUint(xxh3.Hash(content), 16) + `"`
		}
		header["Etag"], header["Content-Length"] = []string{etag}, []string{strconv.Itoa(len(content))}
		header["Content-Type"], header["X-Content-Type-Options"] = []string{"text/plain; charset=utf-8"}, []string{"nosniff"}
		header["Cache-Control"] = []string{"private, no-cache"}
		_, _ = w.Write(content)
	}
}
