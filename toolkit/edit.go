package toolkit

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skills-fs/skills-fs/vfs"
)

// EditInput is a replacement in a file.
type EditInput struct {
	Path string `json:"path"`
	// Old is literal text. Unless it names a carriage return, it sees each CRLF as LF.
	Old string `json:"old"`
	// New is literal text. Where Old saw a CRLF as LF, its line ends become CRLF.
	New string `json:"new"`
	// Regex makes Old an RE2 pattern, in which ^ and $ match at each line.
	Regex bool `json:"regex,omitempty"`
	// Expand, with Regex, makes ${1} and ${name} in New stand for groups.
	Expand bool `json:"expand,omitempty"`
	// All allows several matches.
	All bool `json:"all,omitempty"`
}

// Edited is the result of edit.
type Edited struct {
	Path         string `json:"path"`
	Replacements int    `json:"replacements"`
}

// Text says what was done.
func (e Edited) Text() string { return fmt.Sprintf("replaced %d in %s", e.Replacements, e.Path) }

// Edit replaces text in a stored file atomically, under the file's lock. The
// file and its new content are limited by [vfs.Limits.Payload].
func (t *Toolkit) Edit(ctx context.Context, in EditInput) (Edited, error) {
	pattern, err := in.pattern()
	if err != nil {
		return Edited{}, err
	}
	at, info, err := t.follow(ctx, in.Path)
	limit := t.client.FileSystem().Config().Limits.Payload
	switch {
	case err != nil:
		return Edited{}, err
	case info.Action || info.Kind == vfs.KindStream:
		return Edited{}, errorf(InvalidInput, "%s is an action file or a stream, which cannot be edited; use write", in.Path)
	case info.Content != vfs.ContentStored && !info.IsDir():
		return Edited{}, errorf(PermissionDenied, "%s is read-only", in.Path)
	case info.Size > limit:
		return Edited{}, errorf(InvalidInput, "%s is over the limit of %d bytes for edit; use sed in shell", in.Path, limit)
	}
	locker := t.client.NewLocker()
	defer locker.Close()
	if err := locker.Lock(ctx, at, vfs.LockOptions{}); err != nil {
		return Edited{}, coded(err)
	}
	before, err := t.client.View(ctx, at)
	if err != nil {
		return Edited{}, coded(err)
	}
	after, count, err := in.apply(pattern, before, limit)
	if err == nil {
		_, err = t.client.WriteFile(ctx, at, after, vfs.WriteOptions{})
	}
	if err != nil {
		return Edited{}, coded(err)
	}
	return Edited{Path: t.shown(at), Replacements: count}, nil
}

func (in EditInput) pattern() (*regexp.Regexp, error) {
	switch {
	case in.Old == "":
		return nil, errorf(InvalidInput, "old is empty; give the text to replace, or use write")
	case in.Expand && !in.Regex:
		return nil, errorf(InvalidInput, "expand needs regex")
	case in.Regex:
		return compile("(?m)" + in.Old)
	}
	return compile(regexp.QuoteMeta(in.Old))
}

func compile(source string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, errorf(InvalidInput, "%w", err)
	}
	return pattern, nil
}

// namesCR reports whether the edit is about line ends, and so takes bytes as they are.
func (in EditInput) namesCR() bool {
	return strings.Contains(in.Old, "\r") || in.Regex && strings.Contains(strings.ReplaceAll(in.Old, `\\`, ""), `\r`)
}

// view is a file's text without the marks that editors add, a byte-order mark and
// the CR of each CRLF, so that ^, $ and . mean the same however it was saved.
type view struct {
	text  []byte
	start int   // the length of the byte-order mark
	crlfs []int // the place in text of each LF that had a CR
}

func (in EditInput) view(data []byte) view {
	v := view{text: data}
	if !strings.HasPrefix(in.Old, byteOrderMark) {
		v.text = bytes.TrimPrefix(data, []byte(byteOrderMark))
		v.start = len(data) - len(v.text)
	}
	if in.namesCR() || !bytes.Contains(data, []byte("\r\n")) {
		return v
	}
	text := make([]byte, 0, len(v.text))
	for line := range bytes.Lines(v.text) {
		line, hadCR := bytes.CutSuffix(line, []byte("\r\n"))
		if text = append(text, line...); hadCR {
			v.crlfs, text = append(v.crlfs, len(text)), append(text, '\n')
		}
	}
	v.text = text
	return v
}

// inFile gives a place in the text as one in the file. It is never within a CRLF.
func (v view) inFile(at int) int {
	before, _ := slices.BinarySearch(v.crlfs, at)
	return v.start + at + before
}

// lineEnd gives the end of the line at a place, and whether it was a CRLF. An
// unended last line goes by the one before it.
func (v view) lineEnd(at int) (end int, crlf bool) {
	rest, _, ended := bytes.Cut(v.text[at:], []byte("\n"))
	end = at + len(rest)
	nearest := end
	if !ended {
		nearest = bytes.LastIndexByte(v.text, '\n')
	}
	_, crlf = slices.BinarySearch(v.crlfs, nearest)
	return end, crlf
}

// maxMatches bounds the memory for the places of matches.
const maxMatches = 1 << 20

func (in EditInput) apply(pattern *regexp.Regexp, before []byte, limit int64) (after []byte, count int, err error) {
	v := in.view(before)
	matches := pattern.FindAllSubmatchIndex(v.text, maxMatches+1)
	switch count = len(matches); {
	case count == 0:
		return nil, 0, errorf(InvalidInput, "old matches nothing in %s; read the file and copy the text exactly", in.Path)
	case count > maxMatches:
		return nil, 0, errorf(InvalidInput, "old matches over %d times in %s; use sed in shell", maxMatches, in.Path)
	case count > 1 && !in.All:
		return nil, 0, errorf(InvalidInput, "old matches %d times in %s; add the text around it, or set all", count, in.Path)
	}
	plain, withCR := []byte(in.New), []byte(strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(in.New))
	after = make([]byte, 0, len(before)+len(withCR))
	done, lineEnd, crlf := 0, -1, false
	for _, match := range matches {
		if lineEnd < match[0] {
			lineEnd, crlf = v.lineEnd(match[0])
		}
		for i, at := range match {
			if at >= 0 { // else a group that took no part
				match[i] = v.inFile(at)
			}
		}
		after, done = append(after, before[done:match[0]]...), match[1]
		text := plain
		if crlf {
			text = withCR
		}
		if in.Expand {
			after = pattern.Expand(after, text, before, match)
		} else {
			after = append(after, text...)
		}
		if int64(len(after)) > limit {
			return nil, 0, errorf(InvalidInput, "%s would grow past the limit of %d bytes", in.Path, limit)
		}
	}
	return append(after, before[done:]...), count, nil
}
