package demo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"syscall"
	"unicode/utf8"

	"github.com/skills-fs/skills-fs/vfs"
)

// These bound the chat's memory. The configuration's schemas bound the names.
const (
	maxChannels = 32
	maxHistory  = 100
	maxText     = 2000 // characters
)

type message struct {
	ID      int    `json:"id"`
	Channel string `json:"channel"`
	From    string `json:"from"`
	Text    string `json:"text"`
}

type chat struct {
	mu       sync.Mutex          // guards the rest
	channels map[string][][]byte // the lines of each channel's history
	lastID   int
	unfed    [][]byte // the lines that the feed has yet to emit
	posted   chan struct{}
}

func newChat() *chat {
	c := &chat{channels: map[string][][]byte{}, posted: make(chan struct{}, 1)}
	c.store("general", "moderator", "Welcome to the demo chat.")
	c.store("random", "moderator", "Anything goes here.")
	return c
}

type inChannel struct {
	Channel string `json:"channel"`
}

func (c *chat) listChannels(context.Context, struct{}) ([]string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.channels)), nil
}

// listChannel adds nothing to the mounts in a channel's folder. It is there so
// that listing a mistyped channel fails.
func (c *chat) listChannel(_ context.Context, p inChannel) ([]string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return nil, c.has(p.Channel)
}

func (c *chat) has(channel string) error {
	if _, ok := c.channels[channel]; !ok {
		return vfs.Errorf(syscall.ENOENT, "there is no channel %q; list /channels, or write to /new-channel", channel)
	}
	return nil
}

type newChannel struct {
	Name string `json:"name"`
}

func (c *chat) createChannel(_ context.Context, p newChannel) (map[string]any, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, exists := c.channels[p.Name]
	if !exists {
		if len(c.channels) == maxChannels {
			return nil, vfs.Errorf(syscall.ENOSPC, "the demo holds at most %d channels; use one of those", maxChannels)
		}
		c.channels[p.Name] = nil
	}
	return map[string]any{"channel": p.Name, "created": !exists}, nil
}

func (c *chat) messages(_ context.Context, p inChannel) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Concat(c.channels[p.Channel]...), c.has(p.Channel)
}

func (c *chat) status(context.Context, struct{}) (map[string]int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return map[string]int{"channels": len(c.channels), "messages": c.lastID}, nil
}

type draft struct {
	Channel string `json:"channel"`
	From    string `json:"from"`
	Text    string `json:"text"`
}

func (c *chat) send(_ context.Context, d draft) ([]byte, error) {
	if strings.TrimSpace(d.Text) == "" || utf8.RuneCountInString(d.Text) > maxText {
		return nil, vfs.Errorf(syscall.EINVAL, "a message needs text, of at most %d characters", maxText)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.has(d.Channel); err != nil {
		return nil, err
	}
	line := c.store(d.Channel, cmp.Or(d.From, "agent"), d.Text)
	c.unfed = keepLast(c.unfed, line, maxChannels*maxHistory)
	select {
	case c.posted <- struct{}{}:
	default:
	}
	return line, nil
}

type plainText struct {
	Channel string `json:"channel"`
	Text    string `json:"_payload"`
}

func (c *chat) say(ctx context.Context, p plainText) ([]byte, error) {
	return c.send(ctx, draft{Channel: p.Channel, Text: p.Text})
}

func (c *chat) store(channel, from, text string) []byte {
	c.lastID++
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(message{c.lastID, channel, from, text}) // strings and a number always encode
	c.channels[channel] = keepLast(c.channels[channel], line.Bytes(), maxHistory)
	return line.Bytes()
}

func keepLast(lines [][]byte, line []byte, limit int) [][]byte {
	if len(lines) == limit {
		lines = lines[1:]
	}
	return append(lines, line)
}

// feed emits each message once, even one that was posted before it connected.
func (c *chat) feed(ctx context.Context, _ vfs.Request, emit func([]byte) error) error {
	for {
		c.mu.Lock()
		lines := c.unfed
		c.unfed = nil
		c.mu.Unlock()
		for _, line := range lines {
			if err := emit(line); err != nil {
				return err
			}
		}
		select {
		case <-c.posted:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
