package config

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/skills-fs/skills-fs/vfs"
)

// providerTypes lists every type of provider. Each adds itself, from a file of
// its own.
var providerTypes []anyProviderType

// providerType is a type of provider whose definition is a D. Two equal
// definitions must make providers that can stand in for each other.
type providerType[D any] struct {
	// keys starts with the key that selects this type.
	keys []key[D]
	// build must start nothing, and keep secrets out of its error.
	build func(D) (vfs.Provider, error)
	// complete, if there is one, runs when all the keys have been read.
	complete func(*D, *loader)
	// bringsMounts says that build gives a [Mounter]. It adds the key "mountAt",
	// which is no part of D, so a provider that only moves is kept.
	bringsMounts bool
	// direct is set if it can be served with no configuration file.
	direct *DirectType
}

type anyProviderType interface {
	names() []string
	schema() schema
	directType() *DirectType
	// define gives old if that has the same definition, and nil if problems keep
	// the provider from being made.
	define(v value, old *provider) *provider
}

type provider struct {
	definition any
	instance   vfs.Provider

	start sync.Once       // of a Starter
	tried <-chan struct{} // set by start
}

func (t providerType[D]) allKeys() []key[D] {
	if !t.bringsMounts {
		return t.keys
	}
	return append(slices.Clip(t.keys), mountAtKey[D]())
}

func (t providerType[D]) directType() *DirectType { return t.direct }

func (t providerType[D]) object() *object[D] {
	id := field("id", "The name by which mounts refer to it.", identifier, func(*D) *string { return new(string) })
	return &object[D]{
		noun: "a " + quote(t.keys[0].name) + " provider",
		keys: slices.Concat([]key[D]{id.require(), t.keys[0].require()}, t.allKeys()[1:]),
	}
}

func (t providerType[D]) names() []string { return (&object[D]{keys: t.allKeys()}).names() }
func (t providerType[D]) schema() schema  { return t.object().schema() }

func (t providerType[D]) define(v value, old *provider) *provider {
	form := t.object()
	form.elsewhere = typesWithKey
	var definition D
	clear(v.source.loader.expanded)
	if len(form.read(&definition, v).failed) > 0 {
		return nil
	}
	if t.complete != nil {
		t.complete(&definition, v.source.loader)
	}
	return t.make(definition, v, old)
}

func (t providerType[D]) make(definition D, v value, old *provider) *provider {
	if old != nil && reflect.DeepEqual(old.definition, definition) {
		return old
	}
	instance, err := t.build(definition)
	if err != nil {
		v.fail(splitRemedy(err.Error()))
		return nil
	}
	return &provider{definition: definition, instance: instance}
}

// pairs is a map of names to texts. A provider's constructor stops at its first
// fault, so try shows it each pair alone. The name goes first: a bad one may be
// a whole "NAME=secret", which other problems would quote.
func pairs(text shape[string], remedy string, try func(map[string]string) error) shape[map[string]string] {
	return mapOf(shape[string]{text.schema, func(v value) (string, bool) {
		if !v.accepted(try(map[string]string{v.key: ""}), remedy) {
			return "", false
		}
		s, ok := text.read(v)
		return s, ok && v.accepted(try(map[string]string{v.key: s}), remedy)
	}})
}

// accepted reports the error of a provider's constructor, if there is one.
func (v value) accepted(err error, remedy string) bool {
	return err == nil || v.fail(err.Error(), remedy)
}

func typesWithKey(name string) (types []string) {
	for _, t := range providerTypes {
		if names := t.names(); slices.Contains(names, name) {
			types = append(types, names[0])
		}
	}
	return types
}

func (l *loader) readProviders() {
	first := map[string]value{}
	for _, v := range l.providers {
		if !v.is('{', `{"id": "app", "url": "http://localhost:9000"}`) {
			l.partial = true
			continue
		}
		idValue, _ := v.member("id")
		id := strings.TrimSpace(idValue.literal()) // a stray space is reported here, not at each mount
		var p *provider
		if t := typeOf(v); t != nil {
			p = t.define(v, l.opts.Previous.defined[id])
		}
		l.register(first, id, idValue, v, p)
	}
	l.readMCPServers(first)
}

// register adds p, which v defines and is nil if it has problems. first holds the
// ids so far.
func (l *loader) register(first map[string]value, id string, idValue, v value, p *provider) {
	earlier, taken := first[id]
	switch {
	case id == "":
		l.partial = true
	case taken:
		idValue.failRepeat("provider", id, earlier)
	case l.opts.Providers[id] != nil:
		idValue.fail("the program itself supplies a provider "+quote(id), "give this one another id")
	case p == nil:
		first[id], l.config.Tree.Providers[id] = idValue, brokenProvider{}
	default:
		first[id], l.config.Tree.Providers[id], l.config.defined[id] = idValue, p.instance, p
		if _, brings := p.instance.(Mounter); brings {
			l.invite(id, p, v)
		}
	}
}

// typeOf picks the type of a provider by the key that selects it, and reports
// why if there is not exactly one.
func typeOf(v value) anyProviderType {
	var found []anyProviderType
	var selectors []string
	// Without a type, only the names of the keys can be checked.
	untyped := object[struct{}]{noun: "a provider"}
	for _, t := range providerTypes {
		names := t.names()
		selectors = append(selectors, names[0])
		if _, ok := v.member(names[0]); ok {
			found = append(found, t)
		}
		for _, name := range append(names, "id") {
			if untyped.index(name) < 0 {
				untyped.keys = append(untyped.keys, field(name, "", later(schema{}), func(*struct{}) *value { return new(value) }))
			}
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	explained := slices.ContainsFunc(untyped.read(nil, v).failed, func(key string) bool {
		return slices.Contains(selectors, key)
	})
	if len(found) > 1 {
		v.fail("a provider has both "+quote(found[0].names()[0])+" and "+quote(found[1].names()[0]), "keep one, or make two providers")
	} else if !explained {
		v.fail("a provider needs "+alternatives(selectors), "add one of them")
	}
	return nil
}

func providerSchema() schema {
	var types []schema
	for _, t := range providerTypes {
		types = append(types, t.schema())
	}
	return schema{"oneOf": types}
}

// brokenProvider holds the place of a provider that has problems, so that its
// mounts are not blamed too. Such a configuration is never served.
type brokenProvider struct {
	vfs.Provider
	vfs.Feeder
}
