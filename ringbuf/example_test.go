package ringbuf_test

import (
	"context"
	"fmt"

	"github.com/skills-fs/skills-fs/ringbuf"
)

func Example() {
	ctx := context.Background()
	log := ringbuf.New(ringbuf.Options[string]{
		Capacity: 10, // bytes, since that is what Weight counts
		Weight:   func(line string) int64 { return int64(len(line)) },
		Mode:     ringbuf.Drop,
	})
	for _, line := range []string{"one", "two", "three"} {
		if err := log.Put(ctx, line); err != nil {
			fmt.Println(err)
		}
	}
	fmt.Println(log.Snapshot(), log.Dropped())
	fmt.Println(log.Take(ctx))
	// Output:
	// [two three] 1
	// two <nil>
}
