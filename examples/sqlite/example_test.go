package sqlite_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/skills-fs/skills-fs/examples/sqlite"
	"github.com/skills-fs/skills-fs/vfs"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "notes")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	db, err := sqlite.Open(ctx, filepath.Join(dir, "notes.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	fsys, _ := vfs.NewFileSystem(vfs.Config{})
	defer fsys.Close()
	_ = fsys.Mount(vfs.MountEntry{Path: "/notes", Kind: vfs.KindBackend, Backend: db})

	_, _ = fsys.WriteFile(ctx, "/notes/todo", []byte("milk\n"), vfs.WriteOptions{})
	_, _ = fsys.WriteFile(ctx, "/notes/todo", []byte("eggs\n"), vfs.WriteOptions{Append: true})
	data, _ := fsys.ReadFile(ctx, "/notes/todo")
	fmt.Print(string(data))
	// Output:
	// milk
	// eggs
}
