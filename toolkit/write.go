package toolkit

import (
	"context"
	"encoding/base64"
	"fmt"

	"github.com/skills-fs/skills-fs/vfs"
)

// WriteInput is a file's new content, or an action's payload.
type WriteInput struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	Append  bool   `json:"append,omitempty"`
	// Base64 says that Content is encoded.
	Base64 bool `json:"base64,omitempty"`
}

// Written is the result of write.
type Written struct {
	Path  string `json:"path"`
	Bytes int    `json:"bytes"`
	// Action is whether one was performed. Its result is then the content.
	Action bool `json:"action"`
	Content
	Truncated bool `json:"truncated"`
}

// Text is an action's result, or says what was written.
func (w Written) Text() string {
	switch {
	case w.Truncated:
		return remark(w.text(), "the action succeeded and its result is cut; read /sys/result for all of it")
	case w.Content.Content != "":
		return w.text()
	case w.Action:
		return "[the action succeeded, with an empty result]"
	}
	return fmt.Sprintf("wrote %d bytes to %s", w.Bytes, w.Path)
}

// Write replaces a stored file atomically, making its parents. On an action file
// it performs the action, and returns its result or the provider's reason.
func (t *Toolkit) Write(ctx context.Context, in WriteInput) (Written, error) {
	data := []byte(in.Content)
	if in.Base64 {
		var err error
		if data, err = base64.StdEncoding.DecodeString(in.Content); err != nil {
			return Written{}, errorf(InvalidInput, "content: %w", err)
		}
	}
	// The write is never tried twice: a provider may answer "not found" too.
	at, info, err := t.follow(ctx, in.Path)
	if missing(err) {
		err = t.makeParents(ctx, at)
	}
	if err != nil {
		return Written{}, err
	}
	if info.Action && len(data) == 0 {
		return Written{}, errorf(InvalidInput, "empty content performs no action; read %s.help for the payload", in.Path)
	}
	result, err := t.client.WriteFile(ctx, at, data, vfs.WriteOptions{Append: in.Append})
	if err != nil {
		return Written{}, coded(err)
	}
	kept, cut := head(string(result), t.opts.MaxOutput)
	return Written{Path: t.shown(at), Bytes: len(data), Action: info.Action, Content: contentOf(kept), Truncated: cut}, nil
}
