package vfs

import (
	"bytes"
	"cmp"
	"encoding/json"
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

// listing is the names that a provider gave, sorted and each once. It may have
// a million, so it has no pointer and no allocation for each.
type listing struct {
	names string
	items []listingItem
}

// listingItem packs where a name starts, its length in 8 bits, and in the
// lowest bit whether it is a folder's.
type listingItem uint64

func (l listing) name(item listingItem) string { return l.names[item>>9:][:item>>1&0xff] }

func (l listing) at(item listingItem) listed {
	return listed{name: l.name(item), mode: fs.FileMode(item&1) * fs.ModeDir}
}

func (l listing) find(name string) (listed, bool) {
	i, found := slices.BinarySearchFunc(l.items, name, func(item listingItem, name string) int { return strings.Compare(l.name(item), name) })
	if !found {
		return listed{}, false
	}
	return l.at(l.items[i]), true
}

// parseListing reads ["a"] or {"entries": [{"name": "a", "kind": "dir"}]}. Of
// two entries with one name the first counts.
func parseListing(data []byte, limit int) (l listing, skipped skippedNames, err error) {
	array, err := entriesOf(data)
	if err != nil {
		return l, skipped, err
	}
	count, size := 0, 0
	for raw := range elements(array) {
		if count++; count > limit {
			return l, skipped, Errorf(syscall.EFBIG, "the listing has more than the limit of %d entries", limit)
		}
		name, _ := parseListed(raw)
		size += min(len(name), maxName)
	}
	var names strings.Builder
	names.Grow(size)
	l.items = make([]listingItem, 0, count)
	for raw := range elements(array) {
		if name, folder := parseListed(raw); usableName(string(name)) {
			l.items = append(l.items, listingItem(names.Len())<<9|listingItem(len(name))<<1|folder)
			names.Write(name)
		} else if skipped.count++; skipped.count == 1 {
			skipped.first = fmt.Sprintf("%.100s", raw)
		}
	}
	l.names = names.String()
	slices.SortFunc(l.items, func(a, b listingItem) int { return cmp.Or(strings.Compare(l.name(a), l.name(b)), cmp.Compare(a, b)) })
	l.items = slices.CompactFunc(l.items, func(a, b listingItem) bool { return l.name(a) == l.name(b) })
	return l, skipped, nil
}

// entriesOf finds the array in a listing.
func entriesOf(data []byte) (array []byte, err error) {
	array = bytes.TrimSpace(bytes.TrimPrefix(data, []byte(byteOrderMark)))
	if !json.Valid(array) {
		return nil, errBadListing("it is not JSON")
	}
	if array[0] == '{' {
		for key, value := range members(array) {
			if spells(key, "entries") {
				array = value
			}
		}
		// A Go provider writes an empty slice as null.
		if string(array) == "null" {
			return nil, nil
		}
	}
	if array[0] != '[' {
		return nil, errBadListing("it has no list of entries")
	}
	return array, nil
}

func errBadListing(cause string) error {
	return Errorf(syscall.EIO, `the provider's listing cannot be read (%s); it must be ["a", "b"] or {"entries": [{"name": "a"}]}`, cause)
}

func parseListed(raw []byte) (name []byte, folder listingItem) {
	if raw[0] != '{' {
		return listedText(raw), 0
	}
	for key, value := range members(raw) {
		switch {
		case spells(key, "name"):
			name = listedText(value)
		case spells(key, "kind") && slices.ContainsFunc(folderKinds, func(kind string) bool { return spells(value, kind) }):
			folder = 1
		}
	}
	return name, folder
}

var folderKinds = []string{string(KindDir), string(KindDynamicDir), "directory", "folder"}

// listedText gives a string's text or a number's digits, and nothing for the rest.
func listedText(value []byte) []byte {
	switch {
	case value[0] == '-' || '0' <= value[0] && value[0] <= '9':
		return value
	case value[0] != '"' || !utf8.Valid(value):
		return nil
	case bytes.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1]
	}
	var text string
	_ = json.Unmarshal(value, &text) // the listing is valid
	return []byte(text)
}
