package config

import (
	"slices"
	"strings"
)

// checkTree gives a place in a file to each problem that vfs finds.
func (l *loader) checkTree() {
	for _, p := range vfsCheck(l.config.Tree) {
		var e entry
		switch p.Section {
		case "mounts":
			e = l.mountEntries[p.Index]
		case "users":
			e = l.userEntries[p.Index]
		default:
			e = l.profileEntries[p.Name]
		}
		at, fresh := e.blame(p.Key)
		// What a name refers to may be in the part that could not be read.
		if !fresh || l.partial && (at.key == "provider" || at.key == "profile") {
			continue
		}
		message, remedy := splitRemedy(p.Message)
		message = strings.TrimSuffix(p.Section, "s") + " " + quote(p.Name) + ": " + message
		if p.Warning {
			at.warn(message, remedy)
		} else {
			at.fail(message, remedy)
		}
	}
}

// blame finds the value of a key, or of its twin that names a file, or else the
// whole entry. It is not fresh if that key has a problem already.
func (e entry) blame(key string) (at value, fresh bool) {
	at, found := e.member(key)
	if !found {
		at, _ = e.member(key + "File")
	}
	return at, !slices.Contains(e.failed, key) && !slices.Contains(e.failed, key+"File")
}

// splitRemedy parts a message of the form "cause; remedy".
func splitRemedy(text string) (message, remedy string) {
	if i := strings.LastIndex(text, "; "); i >= 0 {
		return text[:i], text[i+2:]
	}
	return text, "correct it"
}
