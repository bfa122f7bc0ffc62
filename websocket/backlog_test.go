package websocket_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/websocket"
)

type readCounter struct{ atomic.Int32 }

func (n *readCounter) Observe(op vfs.Operation) {
	if op.Op == vfs.OpRead {
		n.Add(1)
	}
}

func TestLargeRepliesDoNotPileUpForASlowClient(t *testing.T) {
	const size, requests = 4 << 20, 24
	for name, c := range map[string]struct {
		request string
		refuses bool
	}{
		"reads wait":          {request: `{"op":"read","id":%d,"path":"/tmp/big"}`},
		"batches are refused": {`{"op":"batch","id":%d,"ops":[{"op":"read","path":"/tmp/big"}]}`, true},
	} {
		t.Run(name, func(t *testing.T) {
			var reads readCounter
			s := newSite(t, websocket.Options{}, func(c *vfs.Config) { c.Limits.Response, c.Observers = size, []vfs.Observer{&reads} })
			s.put("/tmp/big", strings.Repeat("x", size))
			client := s.dial()
			for id := range requests {
				client.send(fmt.Sprintf(c.request, id))
			}
			// The socket's own buffers take a few.
			assert.Never(t, func() bool { return reads.Load() > requests/2 }, 200*time.Millisecond, 10*time.Millisecond)
			refused := 0
			for range requests {
				if reply := client.next(); reply.Code != 200 {
					require.Equal(t, "EBUSY", reply.Errno)
					refused++
				}
			}
			assert.Equal(t, c.refuses, refused > 0)
			assert.Len(t, client.ok(`{"op":"read","path":"/tmp/big"}`).Data, size)
		})
	}
}

func TestAStoredFilePastTheLimitIsNotRead(t *testing.T) {
	s := newSite(t, websocket.Options{MaxMessageSize: 100}, func(c *vfs.Config) { c.Limits.Response = 50 })
	require.NoError(t, s.fs.Mount(vfs.MountEntry{Path: "/alias", Kind: vfs.KindLink, Link: "/tmp/f"}))
	c := s.dial()
	for size, errno := range map[int]string{100: "", 101: "EFBIG"} {
		s.put("/tmp/f", strings.Repeat("x", size))
		for _, path := range []string{"/tmp/f", "/alias"} {
			assert.Equal(t, errno, c.ask(`{"op":"read","path":"`+path+`"}`).Errno, path)
		}
	}
}
