package vfs_test

import (
	"context"
	"fmt"

	"github.com/skills-fs/skills-fs/vfs"
)

func Example() {
	fs, _ := vfs.NewFileSystem(vfs.Config{MaxOpenHandles: 1024, DefaultUID: 1000, DefaultGID: 1000})
	defer fs.Close()
	_ = fs.Mount(vfs.MountEntry{Path: "/hello", Kind: vfs.KindBlob, Mode: 0o644, BlobData: []byte("world")})
	data, _ := fs.OpenRead("/hello")
	fmt.Println(string(data))
	// Output: world
}

func Example_action() {
	ctx := context.Background()
	fs, _ := vfs.NewFileSystem(vfs.Config{})
	defer fs.Close()
	_ = fs.AddProvider("chat", vfs.ProviderFunc(func(_ context.Context, req vfs.Request) ([]byte, error) {
		return req.Body(), nil
	}))
	_ = fs.Mount(vfs.MountEntry{Path: "/rooms/{room}/send", Kind: vfs.KindAPI, Provider: "chat", Write: "send"})

	result, _ := fs.WriteFile(ctx, "/rooms/lobby/send", []byte(`{"text": "hi"}`), vfs.WriteOptions{})
	fmt.Println(string(result))
	_, err := fs.WriteFile(ctx, "/rooms/lobby/send", []byte(`{"room": "vault"}`), vfs.WriteOptions{})
	fmt.Println(vfs.CodeName(vfs.Code(err)))
	// Output:
	// {"action":"send","params":{"text":"hi","room":"lobby"}}
	// EINVAL
}
