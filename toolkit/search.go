package toolkit

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/skills-fs/skills-fs/vfs"
)

// SearchInput is what to look for, and where.
type SearchInput struct {
	// Query is literal text within one line, or with Regex an RE2 pattern.
	Query string `json:"query"`
	// Path is a file or a folder. The default is the root.
	Path       string `json:"path,omitempty"`
	Regex      bool   `json:"regex,omitempty"`
	IgnoreCase bool   `json:"ignoreCase,omitempty"`
	// Glob selects files by their name, as "*.go" does.
	Glob string `json:"glob,omitempty"`
	// Limit is the most matches to give. Default 200.
	Limit int `json:"limit,omitempty"`
}

// Match is the first match in a line. Line and Column count from 1, the column
// in characters.
type Match struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Preview string `json:"preview"`
}

// Matches is the result of search.
type Matches struct {
	Matches   []Match `json:"matches"`
	Truncated bool    `json:"truncated"`
	Unread
}

// Text is a line for each match.
func (m Matches) Text() string {
	var text strings.Builder
	for _, match := range m.Matches {
		fmt.Fprintf(&text, "%s:%d:%d: %s\n", match.Path, match.Line, match.Column, match.Preview)
	}
	if m.Truncated {
		return m.after(remark(text.String(), "cut; narrow the query, path or glob"))
	}
	return m.after(cmp.Or(text.String(), "[no matches]"))
}

const byteOrderMark = "\uFEFF"

type search struct {
	tools       *Toolkit
	pattern     *regexp.Regexp
	limit, room int
	found       Matches
}

// Search finds lines. It skips binary files, links, streams, and the folders .git
// and node_modules unless Path is in one.
func (t *Toolkit) Search(ctx context.Context, in SearchInput) (Matches, error) {
	pattern, err := in.pattern()
	if err != nil {
		return Matches{}, err
	}
	at, info, err := t.follow(ctx, cmp.Or(in.Path, "."))
	if err != nil {
		return Matches{}, err
	}
	s := search{tools: t, pattern: pattern, limit: cmp.Or(in.Limit, 200), room: t.opts.MaxOutput, found: Matches{Matches: []Match{}}}
	switch {
	case info.Content == vfs.ContentFlow:
		return Matches{}, errorf(InvalidInput, "%s is a stream, and searching would take its records; search its .peek view", in.Path)
	case !info.IsDir():
		err = s.file(ctx, at)
	default:
		err = t.walk(ctx, at, &s.found.Unread, func(at string, e vfs.Entry) step {
			if selected, _ := path.Match(cmp.Or(in.Glob, "*"), e.Name); selected && e.Type().IsRegular() {
				if err := s.file(ctx, at); err != nil {
					s.found.note(err)
				}
			}
			switch {
			case s.found.Truncated:
				return stop
			case e.Name == ".git" || e.Name == "node_modules":
				return skip
			}
			return descend
		})
	}
	return s.found, coded(err)
}

func (in SearchInput) pattern() (*regexp.Regexp, error) {
	switch _, err := path.Match(in.Glob, ""); {
	case in.Query == "" || strings.Contains(in.Query, "\n"):
		return nil, errorf(InvalidInput, "query must be text within one line")
	case err != nil || strings.Contains(in.Glob, "/"):
		return nil, errorf(InvalidInput, "glob %q is not a pattern for a file's name, such as *.go; give the folder as path", in.Glob)
	case in.Limit < 0:
		return nil, errorf(InvalidInput, "limit is negative")
	}
	source := in.Query
	if !in.Regex {
		source = regexp.QuoteMeta(source)
	}
	if in.IgnoreCase {
		source = "(?i)" + source
	}
	return compile(source)
}

func (s *search) file(ctx context.Context, at string) error {
	file, err := s.tools.client.Open(ctx, at, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer file.Abort()
	reader, release := buffered(file.IO(ctx))
	defer release()
	start, err := reader.Peek(8 << 10)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if bytes.IndexByte(start, 0) >= 0 {
		return nil
	}
	if bytes.HasPrefix(start, []byte(byteOrderMark)) {
		_, _ = reader.Discard(len(byteOrderMark))
	}
	lines := bufio.NewScanner(reader)
	lines.Buffer(nil, int(s.tools.client.FileSystem().Config().Limits.Response))
	for number := 1; lines.Scan(); number++ {
		line := lines.Bytes()
		place := s.pattern.FindIndex(line)
		if place == nil {
			continue
		}
		match := Match{Path: s.tools.shown(at), Line: number, Column: utf8.RuneCount(line[:place[0]]) + 1, Preview: preview(line, place[0])}
		if s.room -= len(match.Path) + len(match.Preview) + itemCost; s.room < 0 || len(s.found.Matches) == s.limit {
			s.found.Truncated = true
			return nil
		}
		s.found.Matches = append(s.found.Matches, match)
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("search %s: %w", at, err)
	}
	return nil
}

// preview is the part of a line around a match.
func preview(line []byte, at int) string {
	from, to := max(0, at-80), min(len(line), at+160)
	text := strings.ToValidUTF8(string(line[from:to]), "")
	if from > 0 {
		text = "…" + text
	}
	if to < len(line) {
		text += "…"
	}
	return text
}
