package flock_test

import (
	"context"
	"fmt"
	"time"

	"github.com/skills-fs/skills-fs/flock"
)

func Example() {
	ctx := context.Background()
	table := flock.New[string](flock.Options{Timeout: 30 * time.Second})
	writer, reader := table.NewOwner(), table.NewOwner()
	defer reader.Close()

	fmt.Println(writer.Lock(ctx, "/notes", flock.Exclusive))
	fmt.Println(reader.TryLock("/notes", flock.Shared))
	writer.Close() // releases all that it holds
	fmt.Println(reader.TryLock("/notes", flock.Shared))
	// Output:
	// <nil>
	// flock: locked by another owner
	// <nil>
}
