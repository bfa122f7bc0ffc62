//go:build linux

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"

	ws "github.com/coder/websocket"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/websocket"
)

var websocketFace = face{name: "WebSocket", sides: []*side{
	{name: ours, start: func(st *stage) runner { return overWebSocket(st.serve("websocket", "")) }},
	{name: "floor", start: func(st *stage) runner { return overWebSocket(st.serve("websocket-floor", "")) }},
}}

func init() {
	servers["websocket"] = func(v venue, _ string) {
		v.listen(func(fs *vfs.FileSystem) http.Handler {
			return websocket.New(fs, websocket.Options{OriginChecked: true})
		})
	}
	servers["websocket-floor"] = func(v venue, _ string) { listen((&http.Server{Handler: &socketFloor{bare: v.bare()}}).Serve) }
}

// overWebSocket puts all the callers on one connection.
func overWebSocket(address string) runner {
	return func(tb testing.TB, jobs [][]step) func(int) ([]byte, error) {
		conn, _, err := ws.Dial(bg, "ws://"+address, nil) //nolint:bodyclose // the connection owns it
		must(0, err)
		tb.Cleanup(func() { _ = conn.CloseNow() })
		conn.SetReadLimit(-1)
		m := newMux(func(message []byte) error { return conn.Write(bg, ws.MessageText, message) }, func(into *bytes.Buffer) error {
			_, message, err := conn.Reader(bg)
			if err == nil {
				_, err = into.ReadFrom(message)
			}
			return err
		})
		return goroutines(func(_ testing.TB, caller int) client {
			ask := func(op, members string) op {
				return m.ask(caller, `{"op":"`+op+`",`, ","+members+"}", func(reply []byte) bool {
					head, _ := margins(reply)
					return bytes.Contains(head, []byte(`"code":200`))
				})
			}
			return func(s step) op {
				path := `"path":` + quoted(s.Path)
				switch s.Op {
				case "write", "call":
					return ask("write", path+`,"data":`+quoted(fixtures()[s.From]))
				case "lock":
					return ask("lock", path+`,"nowait":true`).then(ask("unlock", path))
				case "await":
					must(ask("subscribe", fmt.Sprintf(`"prefix":%q,"sub_%s%02d"`, s.Path, idMark, crowd+caller))())
					return m.await(crowd + caller)
				case "search":
					return nil
				}
				return ask(s.Op, path)
			}
		})(tb, jobs)
	}
}

// socketFloor is coder/websocket and encoding/json. It answers in order, unless a
// request must wait for a network or a clock, and quotes a blob only once.
type socketFloor struct {
	bare
	blobs sync.Map
}

type floorRequest struct {
	Op, ID, Path, Prefix, Data string
	SubID                      string `json:"sub_id"`
}

func (s *socketFloor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	conn := must(ws.Accept(w, r, nil))
	defer conn.CloseNow() //nolint:errcheck // the client has closed it
	conn.SetReadLimit(-1)
	for reply := []byte(nil); ; {
		var q floorRequest
		if _, text, err := conn.Read(bg); err != nil || json.Unmarshal(text, &q) != nil {
			return
		}
		if f := s.bare[q.Path+q.Prefix]; f.Provider == "http" || f.Read == "slow" {
			go s.answer(conn, f, q, nil)
		} else {
			reply = s.answer(conn, f, q, reply[:0])
		}
	}
}

func (s *socketFloor) answer(conn *ws.Conn, f *bareFile, q floorRequest, reply []byte) []byte {
	code, data := "200", "null"
	switch q.Op {
	case "read":
		if known, ok := s.blobs.Load(f); ok {
			data = known.(string)
		} else if data = quoted(must(f.read())); f.Kind == vfs.KindBlob {
			s.blobs.Store(f, data)
		}
	case "write":
		data = quoted(must(f.write([]byte(q.Data))))
	case "stat":
		data = string(appendEntry(nil, f.Path, len(f.BlobData)))
	case "list":
		entries := []byte{'['}
		for _, name := range must(f.list()) {
			entries = append(appendEntry(entries, name, 0), ',')
		}
		data = string(append(entries[:len(entries)-1], ']'))
	case "lock":
		if !f.lock() {
			code = "423"
		}
	case "unlock":
		f.locked.Store(false)
	case "subscribe":
		event := []byte(`{"op":"event","sub_id":"` + q.SubID + `","event":{"path":"` + f.Path + `","kind":"write"}}`)
		f.watcher.Store(new(func() { _ = conn.Write(bg, ws.MessageText, event) }))
	}
	for _, piece := range [...]string{`{"op":"`, q.Op, `","id":"`, q.ID, `","path":"`, q.Path, `","code":`, code, `,"data":`, data, `}`} {
		reply = append(reply, piece...)
	}
	_ = conn.Write(bg, ws.MessageText, reply) // a client that has gone fails the next read
	return reply
}

func appendEntry(text []byte, name string, size int) []byte {
	text = append(append(append(text, `{"name":"`...), name...), `","type":"file","kind":"blob","size":`...)
	return append(strconv.AppendInt(text, int64(size), 10), `,"mode":"0444","mtime":"2026-03-02T10:00:00Z"}`...)
}
