package toolkit_test

import (
	"context"
	"fmt"

	"github.com/skills-fs/skills-fs/toolkit"
	"github.com/skills-fs/skills-fs/vfs"
)

func Example() {
	ctx := context.Background()
	fs, _ := vfs.NewFileSystem(vfs.Config{})
	defer fs.Close()
	_ = fs.Mount(vfs.MountEntry{Path: "/notes", Kind: vfs.KindMemory})
	tools, _ := toolkit.New(ctx, fs.Client, toolkit.Options{})
	defer tools.Close()

	_, _ = tools.Write(ctx, toolkit.WriteInput{Path: "/notes/todo", Content: "buy milk\n"})
	reply, _ := tools.Call(ctx, "search", []byte(`{"query": "milk", "path": "/notes"}`))
	fmt.Print(reply.Text)
	// Output: /notes/todo:1:5: buy milk
}
