package toolkit

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/skills-fs/skills-fs/vfs"
)

// EditInput is a replacement in a file.
type EditInput struct {
	Path string `json:"path"`
	// Old is literal text, in which a line end matches LF or CRLF.
	Old string `json:"old"`
	// New is literal text. Its line ends become CRLF where those that it replaces are.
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
	return compile(strings.ReplaceAll(regexp.QuoteMeta(withLF(in.Old)), "\n", `\r?\n`))
}

func compile(source string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, errorf(InvalidInput, "%w", err)
	}
	return pattern, nil
}

func withLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// maxMatches bounds the memory for the places of matches.
const maxMatches = 1 << 20

func (in EditInput) apply(pattern *regexp.Regexp, before []byte, limit int64) (after []byte, count int, err error) {
	matches := pattern.FindAllSubmatchIndex(before, maxMatches+1)
	switch count = len(matches); {
	case count == 0:
		return nil, 0, errorf(InvalidInput, "old matches nothing in %s; read the file and copy the text exactly", in.Path)
	case count > maxMatches:
		return nil, 0, errorf(InvalidInput, "old matches over %d times in %s; use sed in shell", maxMatches, in.Path)
	case count > 1 && !in.All:
		return nil, 0, errorf(InvalidInput, "old matches %d times in %s; add the text around it, or set all", count, in.Path)
	}
	plain, crlf := []byte(in.New), []byte(strings.ReplaceAll(withLF(in.New), "\n", "\r\n"))
	// Text that spells out CRLF is about line ends, and is taken at its word.
	adapt := !in.Regex && !strings.Contains(in.Old, "\r")
	after = make([]byte, 0, len(before)+len(crlf))
	done, lineEnd := 0, -1
	for _, match := range matches {
		after, done = append(after, before[done:match[0]]...), match[1]
		if lineEnd < match[0] {
			rest, _, _ := bytes.Cut(before[match[0]:], []byte("\n"))
			lineEnd = match[0] + len(rest)
		}
		switch {
		case in.Expand:
			after = pattern.Expand(after, plain, before, match)
		case adapt && lineEnd > 0 && lineEnd < len(before) && before[lineEnd-1] == '\r':
			after = append(after, crlf...)
		default:
			after = append(after, plain...)
		}
		if int64(len(after)) > limit {
			return nil, 0, errorf(InvalidInput, "%s would grow past the limit of %d bytes", in.Path, limit)
		}
	}
	return append(after, before[done:]...), count, nil
}
