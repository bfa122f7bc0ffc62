package websocket_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	ws "github.com/coder/websocket"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/websocket"
)

func Example() {
	ctx := context.Background()
	fs, err := vfs.NewFileSystem(vfs.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer fs.Close()
	if err := fs.Mount(vfs.MountEntry{Path: "/hello", Kind: vfs.KindBlob, BlobData: []byte("world")}); err != nil {
		log.Fatal(err)
	}

	handler := websocket.New(fs, websocket.Options{})
	defer handler.Shutdown(ctx) //nolint:errcheck // an example
	server := httptest.NewServer(handler)
	defer server.Close()

	client, _, err := ws.Dial(ctx, server.URL, nil) //nolint:bodyclose // the connection owns it
	if err != nil {
		log.Fatal(err)
	}
	defer client.CloseNow() //nolint:errcheck // an example
	if err := client.Write(ctx, ws.MessageText, []byte(`{"op": "read", "id": 1, "path": "/hello"}`)); err != nil {
		log.Fatal(err)
	}
	_, reply, err := client.Read(ctx)
	fmt.Println(string(reply), err)
	// Output: {"op":"read","id":1,"path":"/hello","code":200,"data":"world"} <nil>
}
