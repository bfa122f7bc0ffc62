package config

import (
	"bytes"
	"iter"

	"github.com/tailscale/hujson"
)

// value is a JSON value that knows where it stands, so that whatever reads it
// can report a problem there.
type value struct {
	node   *hujson.Value
	source *source
	key    string // the nearest key above it
}

func (v value) position() Position { return v.source.position(v.node.StartOffset) }

// fail reports a problem, and is false so that a reader can return it.
func (v value) fail(message, remedy string) bool {
	v.source.loader.problems.add(v.position(), message, remedy)
	return false
}

func (v value) warn(message, remedy string) {
	v.source.loader.config.Warnings.add(v.position(), message, remedy)
}

var typeNames = map[hujson.Kind]string{
	'n': "null", 't': "true or false", 'f': "true or false", '0': "a number", '"': "a string", '[': "a list", '{': "an object",
}

func (v value) kind() hujson.Kind { return v.node.Value.Kind() }

// is reports a problem unless v has the kind. It names the type that it found
// and never the value, which may be a secret.
func (v value) is(kind hujson.Kind, example string) bool {
	if v.kind() == kind {
		return true
	}
	subject := "the configuration"
	if v.key != "" {
		subject = quote(v.key)
	}
	return v.fail(subject+" needs "+typeNames[kind]+" here, not "+typeNames[v.kind()], "write it like "+example)
}

// literal is the text of a string, or a number or a keyword as it is written.
func (v value) literal() string {
	literal, _ := v.node.Value.(hujson.Literal)
	if literal.Kind() == '"' && bytes.IndexByte(literal, '\\') < 0 {
		return string(literal[1 : len(literal)-1])
	}
	return literal.String()
}

// elements yields the items of a list, and nothing for any other value.
func (v value) elements() iter.Seq[value] {
	return func(yield func(value) bool) {
		list, _ := v.node.Value.(*hujson.Array)
		for i := 0; list != nil && i < len(list.Elements); i++ {
			if !yield(value{&list.Elements[i], v.source, v.key}) {
				return
			}
		}
	}
}

// members yields the names and values of an object, and nothing for any other
// value. Both have the name as their key.
func (v value) members() iter.Seq2[value, value] {
	return func(yield func(name, member value) bool) {
		object, _ := v.node.Value.(*hujson.Object)
		for i := 0; object != nil && i < len(object.Members); i++ {
			name := value{node: &object.Members[i].Name, source: v.source}
			name.key = name.literal()
			if !yield(name, value{&object.Members[i].Value, v.source, name.key}) {
				return
			}
		}
	}
}

// distinctMembers is members without the repeats of a name, which it reports.
func (v value) distinctMembers() iter.Seq2[value, value] {
	return func(yield func(name, member value) bool) {
		seen := map[string]*hujson.Value{}
		for name, member := range v.members() {
			if first := seen[name.key]; first != nil {
				name.fail("the key "+quote(name.key)+" is repeated", "keep either this one or the one at "+v.source.position(first.StartOffset).String())
				continue
			}
			seen[name.key] = name.node
			if !yield(name, member) {
				return
			}
		}
	}
}

// member finds the value of a key.
func (v value) member(key string) (value, bool) {
	for name, member := range v.members() {
		if name.key == key {
			return member, true
		}
	}
	return v, false
}

func (v value) failRepeat(noun, name string, first value) {
	v.fail("the "+noun+" "+quote(name)+" is already defined at "+first.position().String(), "rename or remove one of them")
}
