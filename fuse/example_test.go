package fuse_test

import (
	"context"
	"fmt"
	"log"
	"os/exec"

	"github.com/skills-fs/skills-fs/fuse"
	"github.com/skills-fs/skills-fs/vfs"
)

func Example() {
	fs, _ := vfs.NewFileSystem(vfs.Config{})
	_ = fs.Mount(vfs.MountEntry{Path: "/hello", Kind: vfs.KindBlob, BlobData: []byte("world")})

	server, err := fuse.Mount(fs, "mnt", fuse.Options{})
	if err != nil {
		log.Fatal(err)
	}
	out, _ := exec.Command("cat", "mnt/hello").Output()
	fmt.Println(string(out))

	_ = fs.Shutdown(context.Background())
	_ = server.Unmount(context.Background())
}
