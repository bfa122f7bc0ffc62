package command

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// announce says where the tree is, and for the demo what to try.
func (s *service) announce(w io.Writer, front *frontEnds) {
	var text strings.Builder
	if front.dir != "" {
		fmt.Fprintln(&text, "Mounted at", front.dir)
	}
	if front.url != "" {
		fmt.Fprintln(&text, "Listening at", front.url)
	}
	if s.daemon && s.pidFile == "" {
		fmt.Fprintf(&text, "Stop it with: kill %d\n", os.Getpid())
	}
	if s.options.Source.IsDemo() && !s.options.ReadOnly {
		fmt.Fprintf(&text, "\nThis is the demo, a small chat. Try:\n\n  %s\n", strings.Join(s.demoCommands(front), "\n  "))
		if !s.daemon {
			text.WriteString("\nUse another terminal: Ctrl-C here stops the demo.\n")
		}
	}
	fmt.Fprint(w, text.String())
}

func (s *service) demoCommands(front *frontEnds) []string {
	const hello, send, messages = `'{"text":"hello"}'`, "/channels/general/send", "/channels/general/messages"
	switch {
	case front.dir != "":
		top := shellWord(front.dir)
		return []string{"cat " + top + "/SKILL.md", "echo " + hello + " > " + top + send, "cat " + top + messages}
	case s.http.webDAV:
		top := shellWord(front.url)
		return []string{"curl " + top + "/SKILL.md", "curl -d " + hello + " " + top + send, "curl " + top + messages}
	}
	return []string{ // messages, for any WebSocket client
		`{"op":"read","path":"/SKILL.md"}`,
		`{"op":"write","path":"` + send + `","data":{"text":"hello"}}`,
		`{"op":"read","path":"` + messages + `"}`,
	}
}

// shellWord quotes text, if need be, for a command that the user will paste.
func shellWord(text string) string {
	word, _ := syntax.Quote(text, syntax.LangBash) // it fails only for a NUL, which no path holds
	return word
}

// nearby shortens a path in the working folder.
func nearby(path string) string {
	here, _ := os.Getwd() // without it, the path stays whole
	if rel, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}
