package mcp_test

import (
	"context"
	"fmt"
	"net"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills-fs/skills-fs/mcp"
	"github.com/skills-fs/skills-fs/vfs"
)

func Example() {
	ctx := context.Background()
	fs, _ := vfs.NewFileSystem(vfs.Config{})
	defer fs.Close()
	_ = fs.Mount(vfs.MountEntry{Path: "/hello", Kind: vfs.KindBlob, BlobData: []byte("world")})
	server := mcp.New(fs, mcp.Options{})
	defer server.Close()

	near, far := net.Pipe()
	go func() { _ = server.Serve(ctx, far, far) }()
	client, _ := sdk.NewClient(&sdk.Implementation{Name: "example"}, nil).Connect(ctx, &sdk.IOTransport{Reader: near, Writer: near}, nil)
	defer client.Close()
	result, _ := client.CallTool(ctx, &sdk.CallToolParams{Name: "read", Arguments: map[string]string{"path": "/hello"}})
	fmt.Println(result.Content[0].(*sdk.TextContent).Text)
	// Output: world
}
