package interp

import (
	"maps"
	"slices"
	"strconv"
)

type attrs uint8

// The attributes, in the order of attrLetters.
const (
	attrIndexed attrs = 1 << iota
	attrAssociative
	attrInteger
	attrReference
	attrReadOnly
	attrExported
	attrLower
	attrUpper
)

const attrLetters = "aAinrxlu"

// variable is a string or an array. A nil one is unset.
type variable struct {
	generation uint64
	attrs      attrs
	set        bool
	text       string
	indexes    []int // ascending, one for each of list
	list       []string
	table      map[string]string
	size       int // of the elements
}

// stringWeight is what keeping a string costs beside its bytes.
const stringWeight = 32

func weightOf(list []string) int {
	weight := stringWeight * len(list)
	for _, s := range list {
		weight += len(s)
	}
	return weight
}

func (v *variable) weight() int {
	if v == nil {
		return 0
	}
	return 4*stringWeight + len(v.text) + v.size
}

func (v *variable) is(a attrs) bool { return v != nil && v.attrs&a != 0 }

func (v *variable) isArray() bool { return v.is(attrIndexed | attrAssociative) }

func (v *variable) clone() *variable {
	c := *v
	c.indexes, c.list, c.table = slices.Clone(v.indexes), slices.Clone(v.list), maps.Clone(v.table)
	return &c
}

func scalarOf(text string) *variable { return &variable{text: text, set: true} }

func arrayOf(list []string) *variable {
	v := &variable{attrs: attrIndexed, set: true}
	for i, s := range list {
		v.put(key{index: i}, s)
	}
	return v
}

// key is a place in an array: name in an associative one, else index.
type key struct {
	index int
	name  string
}

var firstKey = key{name: "0"}

func (v *variable) scalar() (string, bool) { return v.at(firstKey) }

func (v *variable) at(k key) (s string, ok bool) {
	switch {
	case v == nil:
	case v.is(attrAssociative):
		s, ok = v.table[k.name]
	case v.is(attrIndexed):
		if i, found := slices.BinarySearch(v.indexes, k.index); found {
			return v.list[i], true
		}
	case k.index == 0:
		return v.text, v.set
	}
	return s, ok
}

// end is the index after the last.
func (v *variable) end() int {
	if v != nil && len(v.indexes) > 0 {
		return v.indexes[len(v.indexes)-1] + 1
	}
	return v.count()
}

func (v *variable) count() int {
	switch {
	case v.isArray():
		return len(v.list) + len(v.table)
	case v != nil && v.set:
		return 1
	}
	return 0
}

// keys lists an associative array in sorted order, where bash's is arbitrary.
func (v *variable) keys() []string {
	if v.is(attrAssociative) {
		return slices.Sorted(maps.Keys(v.table))
	}
	keys := make([]string, v.count())
	for i := range keys {
		if keys[i] = "0"; v.isArray() {
			keys[i] = strconv.Itoa(v.indexes[i])
		}
	}
	return keys
}

func (v *variable) values() []string {
	if v.is(attrIndexed) {
		return slices.Clone(v.list)
	}
	values := v.keys()
	for i, name := range values {
		values[i], _ = v.at(key{name: name})
	}
	return values
}

// toArray makes a string the first element of an array.
func (v *variable) toArray(kind attrs) {
	if v.isArray() {
		return
	}
	if v.attrs |= kind; v.set {
		v.put(firstKey, v.text)
		v.text = ""
	}
}

func (v *variable) put(k key, s string) {
	if v.set = true; !v.isArray() {
		v.text = s
		return
	}
	old, had := v.at(k)
	if v.size += len(s) - len(old); !had {
		v.size += stringWeight + len(k.name)
	}
	if v.is(attrAssociative) {
		if v.table == nil {
			v.table = map[string]string{}
		}
		v.table[k.name] = s
	} else if i, _ := slices.BinarySearch(v.indexes, k.index); had {
		v.list[i] = s
	} else {
		v.indexes, v.list = slices.Insert(v.indexes, i, k.index), slices.Insert(v.list, i, s)
	}
}

func (v *variable) remove(k key) {
	old, had := v.at(k)
	if !had {
		return
	}
	v.size -= stringWeight + len(k.name) + len(old)
	if i, found := slices.BinarySearch(v.indexes, k.index); found {
		v.indexes, v.list = slices.Delete(v.indexes, i, i+1), slices.Delete(v.list, i, i+1)
	}
	delete(v.table, k.name)
}

func (v *variable) letters() string {
	var letters []byte
	for i := range len(attrLetters) {
		if v.is(1 << i) {
			letters = append(letters, attrLetters[i])
		}
	}
	return string(letters)
}
