package providerlocal_test

import (
	"context"
	"fmt"
	"syscall"

	providerlocal "github.com/skills-fs/skills-fs/provider-local"
	"github.com/skills-fs/skills-fs/vfs"
)

func Example() {
	type message struct {
		Group int    `json:"group"` // from the path /groups/:group/send
		Text  string `json:"text"`
	}
	chat := providerlocal.New()
	providerlocal.Register(chat, "send", func(_ context.Context, m message) (map[string]int, error) {
		if m.Group != 7 {
			return nil, vfs.Errorf(syscall.ENOENT, "there is no group %d", m.Group)
		}
		return map[string]int{"sent": len(m.Text)}, nil
	})

	req := vfs.Request{Action: "send", Intent: vfs.IntentWrite, Params: []byte(`{"group":"7","text":"hi"}`)}
	result, err := chat.Call(context.Background(), req)
	fmt.Printf("%s%v\n", result, err)
	// Output:
	// {"sent":2}
	// <nil>
}

func ExampleProvider_HandleFeed() {
	clock := providerlocal.New()
	clock.HandleFeed("ticks", func(_ context.Context, _ vfs.Request, emit func([]byte) error) error {
		for i := range 2 {
			if err := emit(fmt.Appendf(nil, "tick %d", i)); err != nil {
				return err
			}
		}
		return nil
	})

	_ = clock.Feed(context.Background(), vfs.Request{Action: "ticks"}, func(record []byte) error {
		_, err := fmt.Printf("%s\n", record)
		return err
	})
	// Output:
	// tick 0
	// tick 1
}
