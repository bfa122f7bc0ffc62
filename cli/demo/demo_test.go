package demo_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skills-fs/skills-fs/cli/assemble"
	"github.com/skills-fs/skills-fs/vfs"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type chat struct {
	*testing.T
	*vfs.FileSystem
}

func openChat(t *testing.T) chat {
	in, err := assemble.Open(t.Context(), assemble.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, in.Shutdown(context.Background())) })
	return chat{t, in.FS}
}

func (c chat) write(path, payload string) error {
	_, err := c.WriteFile(c.Context(), path, []byte(payload), vfs.WriteOptions{})
	return err
}

func (c chat) read(path string) string {
	data, err := c.ReadFile(c.Context(), path)
	require.NoError(c, err)
	return string(data)
}

func TestAMessageReachesItsChannelAndTheEvents(t *testing.T) {
	c := openChat(t)
	require.NoError(t, c.write("/new-channel", `{"name": "ideas"}`))
	assert.Empty(t, c.read("/channels/ideas/messages"))
	require.NoError(t, c.write("/channels/ideas/send", `{"text": "a <b>\nc", "from": "tester"}`))
	const line = `{"id":3,"channel":"ideas","from":"tester","text":"a <b>\nc"}` + "\n"
	assert.Equal(t, line, c.read("/channels/ideas/send"))
	assert.Equal(t, line, c.read("/events.wait"))

	require.NoError(t, c.write("/new-channel", `{"name": "ideas"}`))
	assert.JSONEq(t, `{"channel": "ideas", "created": false}`, c.read("/new-channel"))
	assert.Equal(t, line, c.read("/channels/ideas/messages"))
}

func TestBadInputPostsNothing(t *testing.T) {
	c := openChat(t)
	assert.ErrorIs(t, c.write("/channels/nope/say", "hello"), os.ErrNotExist)
	_, err := c.ReadDir(t.Context(), "/channels/nope")
	assert.ErrorIs(t, err, os.ErrNotExist)
	for path, payloads := range map[string][]string{
		"/general/send": {`{}`, `{"text": " "}`, `{"text": "a", "form": "typo"}`},
		"/general/say":  {strings.Repeat("長", 2001)},
		"/new-channel":  {`{"name": "../x"}`, `{"name": "a\n"}`},
	} {
		for _, payload := range payloads {
			assert.ErrorIs(t, c.write(path, payload), syscall.EINVAL, payload)
		}
	}
	assert.JSONEq(t, `{"channels": 2, "messages": 2}`, c.read("/status"))
}

func TestTheChatIsBounded(t *testing.T) {
	c := openChat(t)
	for i := range 150 {
		require.NoError(t, c.write("/general/say", fmt.Sprint("number ", i)))
	}
	lines := strings.Split(strings.TrimSpace(c.read("/general/messages")), "\n")
	require.Len(t, lines, 100)
	assert.Contains(t, lines[0], "number 50")

	for i := range 30 {
		require.NoError(t, c.write("/new-channel", fmt.Sprintf(`{"name": "c%d"}`, i)))
	}
	assert.ErrorIs(t, c.write("/new-channel", `{"name": "more"}`), syscall.ENOSPC)
}
