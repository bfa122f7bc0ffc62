package config

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// object is the form of a JSON object with fixed keys, which fills in a T.
// Both the reader and the JSON Schema come from these tables.
type object[T any] struct {
	noun string // "a user"
	keys []key[T]
	// elsewhere names the kinds or types of this object that take a key which
	// this one does not.
	elsewhere func(name string) []string
	// unsupported are keys of the format that this version does not have.
	unsupported []string
	// foreign, if there is one, gets the unknown keys of an object that other
	// programs read too. They are then no problem, unless they look misspelt.
	foreign func(name value)
}

// key is one key of an object.
type key[T any] struct {
	name, doc string
	schema    schema
	required  bool
	excludes  string // a key that cannot stand beside this one
	read      func(*T, value) bool
}

// field is a key whose value is stored in a field of T.
func field[T, V any](name, doc string, s shape[V], place func(*T) *V) key[T] {
	return key[T]{name: name, doc: doc, schema: s.schema, read: func(t *T, v value) (ok bool) {
		*place(t), ok = s.read(v)
		return ok
	}}
}

func (k key[T]) require() key[T] {
	k.required = true
	return k
}

func (k key[T]) insteadOf(name string) key[T] {
	k.excludes = name
	return k
}

// entry is an object that has been read.
type entry struct {
	value
	// failed are the keys that already have a problem. Later checks keep quiet
	// about them, so that one mistake is one problem.
	failed []string
}

func (o *object[T]) read(t *T, v value) entry {
	e := entry{value: v}
	if !v.is('{', `{"`+o.keys[0].name+`": ...}`) {
		e.failed = o.names()
		return e
	}
	var seen uint64
	var misspelt []string
	for name, member := range v.distinctMembers() {
		i := o.index(name.key)
		if i < 0 {
			if meant := o.refuse(name); meant != "" && !slices.Contains(misspelt, meant) {
				misspelt = append(misspelt, meant)
			}
			continue
		}
		seen |= 1 << i
		k := &o.keys[i]
		if k.excludes != "" {
			if _, both := v.member(k.excludes); both {
				name.fail(quote(k.name)+" and "+quote(k.excludes)+" are both set", "keep one of them")
			}
		}
		if !k.read(t, member) {
			e.failed = append(e.failed, k.name)
		}
	}
	for _, meant := range misspelt {
		if _, alsoSet := v.member(meant); !alsoSet || o.index(meant) < 0 {
			e.failed = append(e.failed, meant)
		}
	}
	for i := range o.keys {
		if k := &o.keys[i]; k.required && seen&(1<<i) == 0 && !slices.Contains(e.failed, k.name) {
			v.fail(o.noun+" needs "+quote(k.name), "add it")
			e.failed = append(e.failed, k.name)
		}
	}
	return e
}

func (o *object[T]) index(name string) int {
	for i := range o.keys {
		if o.keys[i].name == name {
			return i
		}
	}
	return -1
}

func (o *object[T]) names() []string {
	var names []string
	for _, k := range o.keys {
		names = append(names, k.name)
	}
	return names
}

// refuse reports a key that the object does not take, and gives the key that
// was probably meant.
func (o *object[T]) refuse(name value) (meant string) {
	if o.elsewhere != nil {
		if others := o.elsewhere(name.key); len(others) > 0 {
			name.fail(quote(name.key)+" does not apply to "+o.noun, "remove it: it is for "+alternatives(others))
			return name.key
		}
	}
	if slices.Contains(o.unsupported, name.key) {
		name.fail(quote(name.key)+" is not supported by this version of skills-fs", "remove it")
		return name.key
	}
	meant, remedy := suggest(name.key, o.names())
	if o.foreign != nil && (meant == "" || levenshtein.ComputeDistance(name.key, meant) > 1) {
		o.foreign(name)
		return ""
	}
	name.fail("unknown key "+quote(name.key)+" in "+o.noun, remedy)
	return meant
}

// suggest gives the known word that is nearest to a wrong one, if any is near,
// and the remedy.
func suggest(wrong string, known []string) (nearest, remedy string) {
	best := min(len(wrong)/3+1, 4) + 1
	for _, word := range known {
		if len(wrong) > 3*len(word) {
			continue
		}
		a, b := strings.ToLower(wrong), strings.ToLower(word)
		if distance := levenshtein.ComputeDistance(a, b); distance < best {
			nearest, best = word, distance
		}
	}
	if nearest == "" {
		return "", "use " + alternatives(known)
	}
	return nearest, "did you mean " + quote(nearest) + "?"
}

func (o *object[T]) schema() schema {
	properties, excluded := schema{}, schema{}
	var required []string
	for _, k := range o.keys {
		properties[k.name] = k.schema.with("description", k.doc)
		if k.required {
			required = append(required, k.name)
		}
		if k.excludes != "" {
			excluded[k.name] = schema{"not": schema{"required": []string{k.excludes}}}
		}
	}
	s := schema{"type": "object", "properties": properties, "additionalProperties": o.foreign != nil}
	if len(required) > 0 {
		s["required"] = required
	}
	if len(excluded) > 0 {
		s["dependencies"] = excluded
	}
	return s
}

// nested is a key whose own keys fill in the same T.
func nested[T any](name, doc string, keys ...key[T]) key[T] {
	o := &object[T]{noun: quote(name), keys: keys}
	return key[T]{name: name, doc: doc, schema: o.schema(), read: func(t *T, v value) bool {
		before := len(v.source.loader.problems)
		o.read(t, v)
		return len(v.source.loader.problems) == before
	}}
}
