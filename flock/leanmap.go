package flock

import (
	"iter"
	"maps"
)

// smallMapLen is how many entries a Go map holds in its smallest form.
const smallMapLen = 8

// leanMap is a map for what usually has one entry and now and then very many.
// One entry is stored in place, with no hashing or allocation, and unlike a Go
// map it gives memory back as it empties.
type leanMap[K comparable, V any] struct {
	key   K
	value V
	used  bool
	rest  map[K]V
	peak  int // the most that rest has held
}

func (m *leanMap[K, V]) get(key K) (value V, ok bool) {
	if m.used && m.key == key {
		return m.value, true
	}
	if len(m.rest) > 0 {
		value, ok = m.rest[key]
	}
	return value, ok
}

func (m *leanMap[K, V]) set(key K, value V) {
	if m.used && m.key == key {
		m.value = value
		return
	}
	if !m.used {
		if _, ok := m.get(key); !ok {
			m.key, m.value, m.used = key, value, true
			return
		}
	}
	if m.rest == nil {
		m.rest = map[K]V{}
	}
	m.rest[key] = value
	m.peak = max(m.peak, len(m.rest))
}

func (m *leanMap[K, V]) delete(key K) {
	if m.used && m.key == key {
		*m = leanMap[K, V]{rest: m.rest, peak: m.peak}
		return
	}
	delete(m.rest, key)
	if m.peak > smallMapLen && len(m.rest) < m.peak/4 {
		rest := make(map[K]V, len(m.rest))
		maps.Copy(rest, m.rest) // maps.Clone would keep the old size
		m.rest, m.peak = rest, len(rest)
	}
}

func (m *leanMap[K, V]) keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		if !m.used || yield(m.key) {
			maps.Keys(m.rest)(yield)
		}
	}
}
