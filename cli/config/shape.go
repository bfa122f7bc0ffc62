package config

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
)

// shape is one form of value: how it is read, and how the JSON Schema says so.
// A read that is not ok has reported why.
type shape[V any] struct {
	schema schema
	read   func(value) (V, bool)
}

// refine checks or converts what another shape has read.
func refine[A, B any](s shape[A], next func(A, value) (B, bool)) shape[B] {
	return shape[B]{s.schema, func(v value) (b B, ok bool) {
		a, ok := s.read(v)
		if !ok {
			return b, false
		}
		return next(a, v)
	}}
}

func (s shape[V]) with(keyword string, argument any) shape[V] {
	s.schema = s.schema.with(keyword, argument)
	return s
}

func stringLike(example string) shape[string] {
	return shape[string]{schema{"type": "string"}, func(v value) (string, bool) {
		if !v.is('"', example) {
			return "", false
		}
		return v.literal(), true
	}}
}

// prose is text that is taken as it is written.
var prose = stringLike(`"text", in quotes`)

// word is prose that must not be empty, since empty would read as not set.
var word = refine(prose, notEmpty).with("minLength", 1)

// identifier is a word that something else must match exactly, so that what
// cannot be seen in it is a mistake.
var identifier = refine(word, func(s string, v value) (string, bool) {
	if s != strings.TrimSpace(s) || strings.ContainsFunc(s, unicode.IsControl) {
		return "", v.fail(quote(s)+" has a space at one end, or a control character", "remove it")
	}
	return s, true
})

func notEmpty(s string, v value) (string, bool) {
	return s, s != "" || v.fail(quote(v.key)+" is empty", "give it a value")
}

var boolean = shape[bool]{schema{"type": "boolean"}, func(v value) (bool, bool) {
	return v.kind() == 't', v.kind() == 'f' || v.is('t', "true or false, without quotes")
}}

var negated = refine(boolean, func(b bool, _ value) (bool, bool) { return !b, true })

func oneOf[S ~string](words ...S) shape[S] {
	known := make([]string, len(words))
	for i, w := range words {
		known[i] = string(w)
	}
	return refine(stringLike(alternatives(known)), func(s string, v value) (S, bool) {
		if slices.Contains(known, s) {
			return S(s), true
		}
		_, remedy := suggest(s, known)
		return "", v.fail("unknown "+v.key+" "+quote(s), remedy)
	}).with("enum", known)
}

func integer[N int | int64 | uint32](least, most N) shape[N] {
	return shape[N]{schema{"type": "integer", "minimum": least, "maximum": most}, func(v value) (N, bool) {
		if !v.is('0', "10, without quotes") {
			return 0, false
		}
		// As in JSON Schema, 1.0 and 1e3 are whole numbers.
		n, err := strconv.ParseFloat(v.literal(), 64)
		if err != nil || n != math.Trunc(n) || n < float64(least) || n > float64(most) {
			return 0, v.fail(quote(v.key)+" is out of range", fmt.Sprintf("give a whole number from %d to %d", least, most))
		}
		return N(n), true
	}}
}

var count = integer[int](1, math.MaxInt32)

// The unit must end in B: tools disagree on whether "64M" is 64 MB or 64 MiB.
var sizePattern = regexp.MustCompile(`^[0-9]+((\.[0-9]+)? ?([kKmMgGtT][iI]?)?[bB])?$`)

// size is a number of bytes.
func size[N int | int64](most N) shape[N] {
	number := integer(1, most)
	either := schema{"anyOf": []schema{number.schema, {"type": "string", "pattern": sizePattern.String()}}}
	return shape[N]{either, func(v value) (N, bool) {
		if v.kind() == '0' {
			return number.read(v)
		}
		if !v.is('"', `"64MiB", or a number of bytes`) {
			return 0, false
		}
		if !sizePattern.MatchString(v.literal()) {
			return 0, v.fail(quote(v.literal())+" is not a size", `write it like "64MiB" or "500kB", or as a number of bytes`)
		}
		n, err := humanize.ParseBytes(v.literal())
		if err != nil || n < 1 || n > uint64(most) {
			return 0, v.fail(quote(v.key)+" is out of range", "give a size from 1 B to "+humanize.IBytes(uint64(most)))
		}
		return N(n), true
	}}
}

var (
	largeSize = size[int64](1 << 50)
	smallSize = size[int](1 << 30)
)

var durationPattern = regexp.MustCompile(`^(0|([0-9]*\.?[0-9]+(ns|us|µs|ms|s|m|h))+)$`)

// durationOrZero takes no bare number, which could be seconds or milliseconds.
var durationOrZero = refine(stringLike(`"30s" or "500ms", with a unit`), func(s string, v value) (time.Duration, bool) {
	d, err := time.ParseDuration(s)
	if err != nil || !durationPattern.MatchString(s) {
		return 0, v.fail(quote(s)+" is not a duration", `write it like "500ms", "30s", "5m" or "1h30m"`)
	}
	return d, true
}).with("pattern", durationPattern.String())

var duration = refine(durationOrZero, func(d time.Duration, v value) (time.Duration, bool) {
	return d, d > 0 || v.fail(quote(v.key)+" cannot be zero", "give a longer time, or remove the key for the default")
})

var modePattern = regexp.MustCompile(`^(0o?)?[0-7]{3}$`)

var permissions = refine(stringLike(`"0644", in quotes`), func(s string, v value) (fs.FileMode, bool) {
	if !modePattern.MatchString(s) {
		return 0, v.fail(quote(s)+" is not a mode", `give three octal digits, like "0644"; there are no setuid, setgid or sticky bits`)
	}
	bits, _ := strconv.ParseUint(s[len(s)-3:], 8, 32) // the pattern has checked them
	return fs.FileMode(bits), bits != 0 || v.fail("a mount cannot have the mode 0000", "allow something, remove the mount, or hide it with a profile")
}).with("pattern", modePattern.String())

func listOf[V any](item shape[V]) shape[[]V] {
	return shape[[]V]{schema{"type": "array", "items": item.schema}, func(v value) (list []V, ok bool) {
		ok = v.is('[', "[..., ...], even for one item")
		for element := range v.elements() {
			x, good := item.read(element)
			if ok = ok && good; good {
				list = append(list, x)
			}
		}
		return list, ok
	}}
}

func mapOf[V any](item shape[V]) shape[map[string]V] {
	return shape[map[string]V]{schema{"type": "object", "additionalProperties": item.schema}, func(v value) (map[string]V, bool) {
		m, ok := map[string]V{}, v.is('{', `{"NAME": ...}`)
		for name, member := range v.distinctMembers() {
			x, good := item.read(member)
			m[name.key], ok = x, ok && good
		}
		return m, ok
	}}
}

// later is a value that is kept as it is, to be read once every file is in.
func later(s schema) shape[value] {
	return shape[value]{s, func(v value) (value, bool) { return v, true }}
}

// anyObject is an object of the user's own form, as plain JSON.
var anyObject = shape[json.RawMessage]{schema{"type": "object"}, func(v value) (json.RawMessage, bool) {
	if !v.is('{', `{"type": "object"}, without quotes around it`) {
		return nil, false
	}
	checkRepeats(v)
	plain := v.node.Clone()
	plain.Minimize()
	return plain.Pack(), true
}}

func checkRepeats(v value) {
	for _, member := range v.distinctMembers() {
		checkRepeats(member)
	}
	for element := range v.elements() {
		checkRepeats(element)
	}
}

// proseOrObject spares help that is itself JSON from being escaped.
var proseOrObject = shape[string]{schema{"type": []string{"string", "object"}}, func(v value) (string, bool) {
	if v.kind() != '{' {
		return prose.read(v)
	}
	plain, ok := anyObject.read(v)
	return string(plain), ok
}}
