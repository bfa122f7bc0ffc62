package toolkit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// StatInput names what to describe.
type StatInput struct {
	Path string `json:"path"`
}

// Entry describes a file. A link is not followed.
type Entry struct {
	Path string `json:"path"`
	// Type is "file", "directory", "link", "action", "stream" or "other".
	Type string `json:"type"`
	// Size is nil where it is not known without reading.
	Size     *int64    `json:"size,omitempty"`
	Mode     string    `json:"mode"`
	Modified time.Time `json:"modified"`
	// Target is that of a link. Only stat gives it, and not if it leads out of a host folder.
	Target string `json:"target,omitempty"`
}

// Text is one line.
func (e Entry) Text() string {
	return strings.TrimSpace(fmt.Sprintf("%s %s %s %s", e.brief(), e.Mode, e.Modified.Format(time.RFC3339), e.Target))
}

func (e Entry) brief() string {
	if e.Size != nil {
		return fmt.Sprintf("%s (%d bytes)", e.Path, *e.Size)
	}
	return e.Path + " (" + e.Type + ")"
}

func (t *Toolkit) entry(at string, info vfs.Info) Entry {
	e := Entry{Path: t.shown(at), Type: "file", Mode: fmt.Sprintf("%04o", info.Mode.Perm()), Modified: info.ModTime.UTC()}
	switch {
	case info.IsDir():
		e.Type = "directory"
	case info.Kind == vfs.KindStream:
		e.Type = "stream"
	case info.Mode&fs.ModeSymlink != 0:
		e.Type = "link"
	case info.Action:
		e.Type = "action"
	case !info.Mode.IsRegular():
		e.Type = "other"
	case info.Content != vfs.ContentSnapshot:
		e.Size = new(info.Size)
	}
	return e
}

// Stat describes a path without reading it.
func (t *Toolkit) Stat(ctx context.Context, in StatInput) (Entry, error) {
	at, err := t.locate(in.Path)
	if err != nil {
		return Entry{}, err
	}
	info, err := t.client.Lstat(ctx, at)
	if err != nil {
		return Entry{}, coded(err)
	}
	e := t.entry(at, info)
	if e.Type == "link" {
		if e.Target, err = t.client.Readlink(ctx, at); errors.Is(err, vfs.ErrLinkEscapes) {
			err = nil
		}
	}
	return e, coded(err)
}

// LsInput names a folder to list. The default is the root.
type LsInput struct {
	Path      string `json:"path,omitempty"`
	Recursive bool   `json:"recursive,omitempty"`
	// Offset is how many entries to skip.
	Offset int `json:"offset,omitempty"`
}

// Listing is the result of ls.
type Listing struct {
	Entries    []Entry `json:"entries"`
	Truncated  bool    `json:"truncated"`
	NextOffset int     `json:"nextOffset,omitempty"`
	Unread
}

// Text is a line for each entry.
func (l Listing) Text() string {
	var text strings.Builder
	for _, e := range l.Entries {
		text.WriteString(e.brief() + "\n")
	}
	if l.Truncated {
		return l.after(remark(text.String(), "cut; list on with offset %d", l.NextOffset))
	}
	return l.after(cmp.Or(text.String(), "[no entries]"))
}

// itemCost is about what an entry or a match takes in JSON, beside its text.
const itemCost = 100

// Ls lists a folder in the order of its names.
func (t *Toolkit) Ls(ctx context.Context, in LsInput) (Listing, error) {
	if in.Offset < 0 {
		return Listing{}, errorf(InvalidInput, "offset is negative")
	}
	at, err := t.locate(cmp.Or(in.Path, "."))
	if err != nil {
		return Listing{}, err
	}
	list, seen, room := Listing{Entries: []Entry{}}, 0, t.opts.MaxOutput
	err = t.walk(ctx, at, &list.Unread, func(at string, e vfs.Entry) step {
		if seen++; seen > in.Offset {
			if room -= len(at) + itemCost; room < 0 && len(list.Entries) > 0 {
				list.Truncated, list.NextOffset = true, seen-1
				return stop
			}
			list.Entries = append(list.Entries, t.entry(at, e.Info()))
		}
		if in.Recursive {
			return descend
		}
		return skip
	})
	return list, coded(err)
}
