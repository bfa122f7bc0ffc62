package hostdir_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/skills-fs/skills-fs/vfs/storage/hostdir"
)

func Example() {
	dir, err := os.MkdirTemp("", "work")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	work, err := hostdir.Open(dir)
	if err != nil {
		log.Fatal(err)
	}
	defer work.Close()

	ctx := context.Background()
	fmt.Println(work.WriteFile(ctx, "notes", strings.NewReader("inside"), 0o644))
	data, _ := work.ReadFile(ctx, "notes")
	fmt.Println(string(data))

	_, err = work.ReadFile(ctx, "../notes")
	fmt.Println(err)
	// Output:
	// <nil>
	// inside
	// permission denied
}
