package toolkit

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/skills-fs/skills-fs/vfs"
)

// ReadInput asks for a page of a file.
type ReadInput struct {
	Path string `json:"path"`
	// StartLine and EndLine count from 1 and are inclusive. Zero is no bound.
	StartLine int `json:"startLine,omitempty"`
	EndLine   int `json:"endLine,omitempty"`
	// Offset is the byte to start at. Lines are counted from there.
	Offset int64 `json:"offset,omitempty"`
}

// Page is a part of a file, byte for byte.
type Page struct {
	Content
	Truncated bool `json:"truncated"`
	// NextOffset is where a truncated page of a file goes on.
	NextOffset int64 `json:"nextOffset,omitempty"`
	// TimedOut is whether a stream gave no record in time.
	TimedOut bool `json:"timedOut,omitempty"`
}

// Text is the content, and how to get the rest.
func (p Page) Text() string {
	switch {
	case p.NextOffset > 0:
		return remark(p.text(), "cut; read on with offset %d", p.NextOffset)
	case p.Truncated:
		return remark(p.text(), "cut; read again for more records")
	case p.TimedOut:
		return "[no record came in time]"
	}
	return p.text()
}

// Read returns a page of a file, in memory that does not depend on its size.
// Reading a stream takes whole records, and only those that it returns.
func (t *Toolkit) Read(ctx context.Context, in ReadInput) (Page, error) {
	if in.StartLine < 0 || in.EndLine < 0 || in.Offset < 0 || in.EndLine > 0 && in.EndLine < in.StartLine {
		return Page{}, errorf(InvalidInput, "lines count from 1 and offset from 0, and endLine is not before startLine")
	}
	at, info, err := t.follow(ctx, in.Path)
	if err != nil {
		return Page{}, err
	}
	read := t.readPage
	if info.Content == vfs.ContentFlow {
		if read = t.readRecords; in.StartLine > 1 || in.Offset > 0 {
			return Page{}, errorf(InvalidInput, "%s is a stream, and skipped records would be lost; read its .peek view", in.Path)
		}
	}
	file, err := t.client.Open(ctx, at, os.O_RDONLY, 0)
	if err != nil {
		return Page{}, coded(err)
	}
	defer file.Abort()
	page, err := read(ctx, file, in)
	return page, coded(err)
}

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }}

func buffered(r io.Reader) (reader *bufio.Reader, release func()) {
	reader = readers.Get().(*bufio.Reader)
	reader.Reset(r)
	return reader, func() { reader.Reset(nil); readers.Put(reader) }
}

func (t *Toolkit) readPage(ctx context.Context, file *vfs.Handle, in ReadInput) (Page, error) {
	cursor := file.IO(ctx)
	start, err := cursor.Seek(in.Offset, io.SeekStart)
	if err != nil {
		return Page{}, err
	}
	reader, release := buffered(cursor)
	defer release()
	var text strings.Builder
	limit := t.opts.MaxOutput
	if info, err := file.Stat(); err == nil {
		text.Grow(int(max(0, min(info.Size-start, int64(limit)))))
	}
	for line := 1; text.Len() <= limit+utf8.UTFMax && (in.EndLine == 0 || line <= in.EndLine); {
		part, err := reader.ReadSlice('\n')
		if line < in.StartLine {
			start += int64(len(part))
		} else {
			text.Write(part)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err == nil {
			line++
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return Page{}, err
		}
	}
	kept, cut := head(text.String(), limit)
	if !cut {
		return Page{Content: contentOf(kept)}, nil
	}
	if last := strings.LastIndexByte(kept, '\n'); last >= 0 {
		kept = kept[:last+1]
	}
	return Page{Content: contentOf(kept), Truncated: true, NextOffset: start + int64(len(kept))}, nil
}

// linger is how long a waiting view is given for more, once it has given a record.
const linger = 50 * time.Millisecond

// readRecords passes the limit only for a first record that is longer, since the
// rest of it would be lost.
func (t *Toolkit) readRecords(ctx context.Context, file *vfs.Handle, in ReadInput) (page Page, err error) {
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	timer := time.AfterFunc(t.opts.StreamWait, stop)
	defer timer.Stop()
	var text []byte
	buf := make([]byte, 32<<10)
	for whole, records := 0, 0; in.EndLine == 0 || records < in.EndLine; {
		n, err := file.ReadAt(waiting, buf, 0)
		if text = append(text, buf[:n]...); n > 0 && whole > 0 && len(text) > t.opts.MaxOutput {
			file.Unread()
			text, page.Truncated = text[:whole], true
			break
		}
		if n > 0 && buf[n-1] == '\n' {
			if whole, records = len(text), records+1; records == 1 {
				timer.Reset(linger)
			}
		}
		if err == nil {
			continue
		}
		// What was taken is returned, whatever came after it.
		if len(text) == 0 && !errors.Is(err, io.EOF) {
			if page.TimedOut = waiting.Err() != nil && ctx.Err() == nil; !page.TimedOut {
				return Page{}, err
			}
		}
		break
	}
	page.Content = contentOf(string(text))
	return page, nil
}
