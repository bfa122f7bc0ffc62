package config

import (
	"slices"
	"strings"
)

// checkTree gives a place in a file to each problem that vfs finds.
func (l *loader) checkTree() {
	problems := l.config.FS.Check(l.config.Tree)
	if len(problems) == 0 {
		return
	}
	firstWithPath := map[string]int{}
	for i := range slices.Backward(l.config.Tree.Mounts) {
		firstWithPath[l.config.Tree.Mounts[i].Path] = i
	}
	for _, p := range problems {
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
		if first := firstWithPath[p.Name]; p.Section == "mounts" && p.Key == "path" && first < p.Index {
			message += " (first defined at " + l.mountEntries[first].position().String() + ")"
		}
		if p.Warning {
			at.warn(message, remedy)
		} else {
			at.fail(message, remedy)
		}
	}
}

// judgedWith gives the other keys on which a problem of a key rests; under "",
// those of a whole entry.
var judgedWith = map[string][]string{"": {"read", "write"}, "flush": {"writeParams"}}

// blame finds the value of a key, or of its twin that names a file, or else the
// whole entry. It is not fresh if it may follow from a problem already reported.
func (e entry) blame(key string) (at value, fresh bool) {
	at, found := e.member(key)
	if !found {
		at, _ = e.member(key + "File")
	}
	return at, !slices.ContainsFunc(e.failed, func(failed string) bool {
		return failed == key || failed == key+"File" || slices.Contains(judgedWith[key], failed)
	})
}

// splitRemedy parts a message of the form "cause; remedy", and puts it on
// one line.
func splitRemedy(text string) (message, remedy string) {
	text = strings.ReplaceAll(text, "\n", " ")
	if i := strings.LastIndex(text, "; "); i >= 0 {
		return text[:i], text[i+2:]
	}
	return text, "correct it"
}
