//go:build linux

package guards

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/httpserve"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/webdav"
)

// wire is a listener of one connection with no buffer, and the server's end of that.
type wire struct {
	net.Conn
	waiting chan net.Conn
}

func (w wire) Accept() (net.Conn, error) {
	if c, ok := <-w.waiting; ok {
		return c, nil
	}
	return nil, net.ErrClosed
}

func (wire) Addr() net.Addr         { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1} }
func (w wire) RemoteAddr() net.Addr { return w.Addr() }

// rationed is a client's end, from which it reads only so many bytes.
type rationed struct {
	net.Conn
	left io.LimitedReader
}

func (r *rationed) Read(p []byte) (int, error) { return r.left.Read(p) }

func certified(t *testing.T) httpserve.Options {
	source := httptest.NewTLSServer(nil)
	defer source.Close()
	pair, file := source.TLS.Certificates[0], filepath.Join(t.TempDir(), "pair.pem")
	key := must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})
	require.NoError(t, os.WriteFile(file, append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	return httpserve.Options{TLSCert: file, TLSKey: file}
}

// stallAfter returns the whole records that a client got before it stopped
// reading, and those that the stream has once the server has given up on it.
func stallAfter(t *testing.T, n int64, opts httpserve.Options, protocol string, records []byte) (got, left []byte) {
	ctx := context.Background()
	fs := must(vfs.NewFileSystem(vfs.Config{}))
	defer fs.Close()
	require.NoError(t, fs.Mount(vfs.MountEntry{Path: "/jobs", Kind: vfs.KindStream}))
	must(fs.WriteFile(ctx, "/jobs", records, vfs.WriteOptions{}))
	handler := webdav.New(fs, webdav.Options{})
	defer handler.Close()
	server := must(httpserve.New(fs, handler, opts))
	near, far := net.Pipe()
	w := wire{far, make(chan net.Conn, 1)}
	w.waiting <- w
	go func() { _ = server.Serve(w) }()
	defer func() { close(w.waiting); _ = server.Shutdown(ctx) }()
	defer near.Close()

	ration := &rationed{near, io.LimitedReader{R: near, N: 1 << 20}}
	var client net.Conn = ration
	if opts.TLSCert != "" {
		client = tls.Client(ration, &tls.Config{InsecureSkipVerify: true})
	}
	must(fmt.Fprintf(client, "GET /jobs %s\r\nHost: localhost\r\n\r\n", protocol))
	ration.left.N = n
	if reply, err := http.ReadResponse(bufio.NewReader(client), nil); err == nil {
		got, _ = io.ReadAll(reply.Body) // it is cut short
		_ = reply.Body.Close()
	}
	time.Sleep(3 * time.Minute)
	_, err := near.Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF, "the connection is closed")
	return got[:bytes.LastIndexByte(got, '\n')+1], must(fs.ReadFile(ctx, "/jobs"))
}

func TestAClientThatStallsLosesNoRecordAndSharesNone(t *testing.T) {
	for name, way := range map[string]struct {
		opts     httpserve.Options
		protocol string
	}{
		"plain": {httpserve.Options{}, "HTTP/1.1"}, "unchunked": {httpserve.Options{}, "HTTP/1.0"}, "TLS": {certified(t), "HTTP/1.1"},
	} {
		for _, count := range []int{100, 1000} {
			var records []byte
			for i := range count {
				records = fmt.Appendf(records, "job %d\n", i)
			}
			t.Run(fmt.Sprint(name, "/", count), func(t *testing.T) {
				// Every place in a record, and around the ends of the first batch.
				for _, from := range []int64{100, 850, 3260, 6400} {
					for n := from; n < from+60 && (name != "TLS" || n < from+2); n++ {
						synctest.Test(t, func(t *testing.T) {
							got, left := stallAfter(t, n, way.opts, way.protocol, records)
							require.Equal(t, string(records), string(got)+string(left), "after %d bytes", n)
						})
					}
				}
			})
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
