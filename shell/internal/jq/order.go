// Package jq is what the jq command needs around gojq: JSON in and out, with the
// members of objects in the order that jq keeps and Go's maps do not.
package jq

import (
	"cmp"
	"hash/maphash"
	"iter"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// Order remembers in which order keys were written, in the program or the input.
type Order struct {
	seed    maphash.Seed
	shapes  map[uint64][]string // by the hash of a set of keys
	literal map[uint64]bool     // the shape is of an object that the program builds
	ranks   map[string]int      // by first sight; the program's come last
}

// maxRemembered bounds the shapes and the keys; past it, keys come out sorted.
const maxRemembered = 1 << 18

// NewOrder returns an order that knows no keys.
func NewOrder() *Order {
	return &Order{seed: maphash.MakeSeed(), shapes: map[uint64][]string{}, literal: map[uint64]bool{}, ranks: map[string]int{}}
}

func (o *Order) hash(keys iter.Seq[string]) (sum uint64) {
	for key := range keys {
		sum += maphash.String(o.seed, key)
	}
	return sum
}

// saw notes the keys of an object.
func (o *Order) saw(keys []string, inProgram bool) {
	id := o.hash(slices.Values(keys))
	if o.literal[id] || slices.Equal(o.shapes[id], keys) || len(o.shapes)+len(o.ranks) > maxRemembered {
		return
	}
	kept := make([]string, len(keys))
	for i, key := range keys {
		kept[i] = strings.Clone(key) // or it would pin its whole chunk of input
		if rank, known := o.ranks[key]; !known || rank >= maxRemembered && !inProgram {
			rank = len(o.ranks) + len(o.shapes) + i
			if inProgram {
				rank += maxRemembered
			}
			o.ranks[kept[i]] = rank
		}
	}
	if o.shapes[id] = kept; inProgram {
		o.literal[id] = true
	}
}

// learn notes the keys that a part of a program names.
func (o *Order) learn(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return
		}
		switch node := v.Interface().(type) {
		case *gojq.Index:
			o.saw([]string{node.Name}, true)
		case *gojq.Object:
			var keys []string
			for _, kv := range node.KeyVals {
				key := strings.TrimPrefix(kv.Key, "$")
				if kv.KeyString != nil {
					key = kv.KeyString.Str
				}
				keys = append(keys, key)
			}
			o.saw(keys, true)
		}
		o.learn(v.Elem())
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanInterface() {
				o.learn(field)
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			o.learn(v.Index(i))
		}
	}
}

// keys lists an object's keys: sorted, if o is nil. The result must not be changed.
func (o *Order) keys(object map[string]any) []string {
	if o == nil {
		return slices.Sorted(maps.Keys(object))
	}
	if shape := o.shapes[o.hash(maps.Keys(object))]; len(shape) == len(object) {
		return shape
	}
	rank := func(key string) int {
		if rank, known := o.ranks[key]; known {
			return rank
		}
		return math.MaxInt
	}
	return slices.SortedFunc(maps.Keys(object), func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
}
