package memory_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs/storage/memory"
)

func Example() {
	ctx := context.Background()
	scratch := memory.New(4096)

	fmt.Println(scratch.WriteFile(ctx, "notes", strings.NewReader("kept"), 0o644))
	err := scratch.WriteFile(ctx, "notes", strings.NewReader(strings.Repeat("x", 5000)), 0o644)
	fmt.Println(errors.Is(err, syscall.ENOSPC))

	data, _ := scratch.ReadFile(ctx, "notes")
	fmt.Println(string(data))
	// Output:
	// <nil>
	// true
	// kept
}
