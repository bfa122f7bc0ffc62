package vfs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"
)

// skippedNames counts the entries of a listing that cannot be files.
type skippedNames struct {
	count int
	first string
}

// parseListing reads ["a"] or {"entries": [{"name": "a", "kind": "dir"}]}. The
// result is sorted, and has each name once.
func parseListing(data []byte, limit int) (listing []listed, skipped skippedNames, err error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte(byteOrderMark)))
	if bytes.HasPrefix(data, []byte("{")) {
		var wrapped struct{ Entries json.RawMessage }
		if err := json.Unmarshal(data, &wrapped); err != nil {
			return nil, skipped, errBadListing(err)
		}
		// A Go provider writes an empty slice as null.
		if data = wrapped.Entries; string(data) == "null" {
			return nil, skipped, nil
		}
	} else if !json.Valid(data) {
		return nil, skipped, errBadListing(errors.New("it is not JSON"))
	}
	if !bytes.HasPrefix(data, []byte("[")) {
		return nil, skipped, errBadListing(errors.New("it has no list of entries"))
	}
	for raw := range elements(data) {
		if len(listing)+skipped.count == limit {
			return nil, skipped, Errorf(syscall.EFBIG, "the listing has more than the limit of %d entries", limit)
		}
		if item := parseListed(raw); usableName(item.name) {
			listing = append(listing, item)
		} else if skipped.count++; skipped.count == 1 {
			skipped.first = fmt.Sprintf("%.100s", raw)
		}
	}
	slices.SortStableFunc(listing, func(a, b listed) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(listing, func(a, b listed) bool { return a.name == b.name }), skipped, nil
}

func errBadListing(cause error) error {
	return Errorf(syscall.EIO, `the provider's listing cannot be read (%v); it must be ["a", "b"] or {"entries": [{"name": "a"}]}`, cause)
}

func parseListed(raw []byte) (item listed) {
	if raw[0] != '{' {
		return listed{name: listedText(raw)}
	}
	for key, value := range members(raw) {
		switch {
		case spells(key, "name"):
			item.name = listedText(value)
		case spells(key, "kind") && slices.ContainsFunc(folderKinds, func(kind string) bool { return spells(value, kind) }):
			item.mode = fs.ModeDir
		}
	}
	return item
}

var folderKinds = []string{string(KindDir), string(KindDynamicDir), "directory", "folder"}

// listedText gives a string's text or a number's digits, and nothing for the rest.
func listedText(value []byte) (text string) {
	switch {
	case value[0] == '-' || '0' <= value[0] && value[0] <= '9':
		return string(value)
	case value[0] != '"' || !utf8.Valid(value):
		return ""
	case bytes.IndexByte(value, '\\') < 0:
		return string(value[1 : len(value)-1])
	}
	_ = json.Unmarshal(value, &text) // the listing is valid
	return text
}
