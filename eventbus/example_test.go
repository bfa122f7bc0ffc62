package eventbus_test

import (
	"fmt"

	"github.com/skills-fs/skills-fs/eventbus"
)

func Example() {
	bus := eventbus.New[string]()
	sub := bus.Subscribe("/chat", eventbus.Options[string]{Buffer: 2})
	defer sub.Close()

	bus.Publish("/chatter", "not below /chat")
	for _, kind := range []string{"create", "write", "remove"} {
		bus.Publish("/chat/general", kind)
	}
	for event, ok := sub.TryNext(); ok; event, ok = sub.TryNext() {
		fmt.Printf("%s %q lost=%d\n", event.Path, event.Value, event.Lost)
	}
	// Output:
	// /chat/general "create" lost=0
	// /chat/general "write" lost=0
	// /chat "" lost=1
}
