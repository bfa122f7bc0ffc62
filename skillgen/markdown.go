package skillgen

import (
	"strconv"
	"strings"
	"unicode"
)

// Text makes s fit inside one line of Markdown, such as a table cell, where it
// stays plain text. What lies past limit bytes of s is replaced by an ellipsis.
func Text(s string, limit int) string {
	s = strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if len(s) > limit {
		if limit <= 0 {
			return ""
		}
		s = strings.TrimRight(strings.ToValidUTF8(s[:limit], ""), " ") + "…"
	}
	var out strings.Builder
	previous := ' '
	for _, r := range s {
		// Agents read the source, so escape only what can start markup:
		// group_id and [CQ:at] must come through as they are.
		inWord := unicode.IsLetter(previous) || unicode.IsDigit(previous)
		if strings.ContainsRune("\\`|<*~", r) || r == '_' && !inWord || r == '(' && previous == ']' {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		previous = r
	}
	return out.String()
}

// Code makes s a Markdown code span, whatever it holds.
func Code(s string) string {
	if s == "" || strings.ContainsFunc(s, unicode.IsControl) {
		s = strconv.Quote(s)
	}
	fence := "`"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	if fence != "`" || s[0] == ' ' {
		s = " " + s + " "
	}
	return fence + s + fence
}

// Block makes s an indented Markdown code block, which keeps its lines and which
// nothing in s can end. It goes after an empty line, and not after a list.
func Block(s string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.Trim(s, "\r\n")) {
		line = strings.Map(func(r rune) rune {
			if unicode.IsControl(r) && r != '\t' {
				return ' '
			}
			return r
		}, line)
		out.WriteString(strings.TrimRight("    "+line, " ") + "\n")
	}
	return out.String()
}
