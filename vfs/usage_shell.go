package vfs

import (
	"fmt"
	"strings"
	"unicode"
)

// shellBlock is the only form in which guidance gives commands to run: one a
// line, each working from the top of the tree.
func shellBlock(commands ...string) string {
	return "```sh\n" + strings.Join(commands, "\n") + "\n```\n"
}

// shellWord quotes s so that a shell reads it back as it is, from one line.
func shellWord(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./", r)
	}
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	if !strings.ContainsFunc(s, unicode.IsControl) {
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	word := []byte("$'")
	for _, b := range []byte(s) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			word = fmt.Appendf(word, `\x%02x`, b)
		} else {
			word = append(word, b)
		}
	}
	return string(word) + "'"
}

// shellPath spells a path from the top of the tree. A command that is run in the
// wrong folder then fails, where a bare name would make a stray file.
func shellPath(path string) string {
	if strings.HasPrefix(path, "/-") {
		return shellWord("." + path)
	}
	return shellWord(path[1:])
}

// shellWrite is a command that writes payload and a newline to path.
func shellWrite(payload, path string) string {
	command := "echo "
	// The echo of one shell or another would take these for escapes or options.
	if strings.Contains(payload, `\`) || strings.HasPrefix(payload, "-") {
		command = `printf '%s\n' `
	}
	return command + shellWord(payload) + " > " + shellPath(path)
}
