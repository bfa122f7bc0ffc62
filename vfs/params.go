package vfs

import (
	"encoding/json"
	"syscall"
)

// paramsRoom is what a payload is given to spare, for those of its path.
const paramsRoom = 128

// pathParams returns the parameters of a place's path, as a JSON object.
func pathParams(at place) json.RawMessage {
	if at.mount.pattern.Fixed() {
		return noParams
	}
	return closeWithPathParams(append(make([]byte, 0, 64+len(at.path)), '{'), at)
}

// closeWithPathParams ends an open object. The path's parameters come last, so
// that they also win with a provider that ignores the case of keys.
func closeWithPathParams(object []byte, at place) []byte {
	for name, value := range at.mount.pattern.Bind(at.path) {
		if len(object) > 1 {
			object = append(object, ',')
		}
		object = appendString(append(appendString(object, name), ':'), value)
	}
	return append(object, '}')
}

// withPathParams adds the path's parameters to a compact, valid payload. A
// member that repeats one gives way to it; one that contradicts it is refused.
// The payload is rewritten in place, as it may be large.
func withPathParams(payload []byte, at place) ([]byte, error) {
	if at.mount.pattern.Fixed() {
		return payload, nil
	}
	merged := payload[:1]
next:
	for key, value := range members(payload) {
		for name, bound := range at.mount.pattern.Bind(at.path) {
			if !spells(key, name) {
				continue
			}
			if !spells(value, bound) {
				return nil, Errorf(syscall.EINVAL, "the payload sets %s to %.80s, but this path is for %q; drop that member or use the other path; nothing was sent", name, value, bound)
			}
			continue next
		}
		if len(merged) > 1 {
			merged = append(merged, ',')
		}
		merged = append(append(append(merged, key...), ':'), value...)
	}
	return closeWithPathParams(merged, at), nil
}
