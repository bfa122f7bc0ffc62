package config

import (
	"fmt"
	"maps"
	"strings"
	"unicode/utf8"
)

var (
	// expanded is a string in which variables expand, and that may be a secret.
	expanded = refine(prose, func(s string, v value) (string, bool) { return v.expand(s, true) })
	// confidential is expanded text whose variables are credentials, whatever their names.
	confidential = refine(prose, func(s string, v value) (string, bool) {
		l := v.source.loader
		earlier := l.expanded
		l.expanded = map[string]string{}
		s, ok := v.expand(s, true)
		maps.Copy(l.config.credentials, l.expanded)
		maps.Copy(l.expanded, earlier)
		return s, ok
	})
	// filled is expanded text that must not come out empty.
	filled = notBlank(expanded)
	// pathText is like filled, but is no secret.
	pathText = notBlank(refine(prose, func(s string, v value) (string, bool) { return v.expand(s, false) }))
)

func (v value) expand(s string, secret bool) (string, bool) {
	if v.source.loader.dormant {
		return s, true
	}
	e := expansion{value: v, text: s, secret: secret, insert: func(content string) string { return content }, ok: true}
	e.run(0, true)
	if strings.ContainsRune(e.out.String(), 0) {
		return "", v.fail(quote(v.key)+" holds a NUL character", "remove it")
	}
	return e.out.String(), e.ok
}

func notBlank(text shape[string]) shape[string] {
	return refine(text, func(s string, v value) (string, bool) {
		if s == "" && v.literal() != "" {
			return "", v.fail(quote(v.key)+" is empty once "+quote(v.literal())+" is expanded", "give the variable a value")
		}
		return notEmpty(s, v)
	}).with("minLength", 1)
}

// expansion replaces $NAME, ${NAME}, ${NAME:-default} and $$ in one string. Any
// other dollar sign stays, so a shell's $1, $@, ${2:-x} and $(...) need no
// escape. What a variable holds is never expanded again.
type expansion struct {
	value
	text   string
	secret bool
	insert func(content string) string // what stands for a variable
	at     int
	out    strings.Builder
	ok     bool
	// malformed ends the reading, with one problem for all the open braces.
	malformed bool
}

const escapeRemedy = "write $$ for a dollar sign that is meant as it is, or for a program to expand"

// run goes to the end of the text or, in a default, to its closing brace. A
// default that is not needed is passed over, and may name what is not set.
func (e *expansion) run(depth int, needed bool) {
	emit := func(s string) {
		if needed {
			e.out.WriteString(s)
		}
	}
	for e.at < len(e.text) {
		rest := e.text[e.at:]
		switch {
		case rest[0] == '}' && depth > 0:
			return
		case e.source.loader.bracesOnly && !strings.HasPrefix(rest, "${"):
			emit(rest[:1])
			e.at++
		case strings.HasPrefix(rest, "$$"):
			emit("$")
			e.at += 2
		case rest[0] == '$' && leadingName(strings.TrimPrefix(rest[1:], "{")) != "":
			e.variable(depth, needed)
		default:
			emit(rest[:1])
			e.at++
		}
	}
}

func (e *expansion) variable(depth int, needed bool) {
	start := e.at
	braced := e.text[start+1] == '{'
	if e.at++; braced {
		e.at++
	}
	name := leadingName(e.text[e.at:])
	e.at += len(name)
	content, set := e.source.loader.opts.LookupEnv(name)
	if braced {
		if strings.HasPrefix(e.text[e.at:], ":-") && depth < maxNesting {
			e.at += 2
			e.run(depth+1, needed && content == "")
			set = true
		}
		if !strings.HasPrefix(e.text[e.at:], "}") {
			if !e.malformed {
				e.ok = e.fail(fmt.Sprintf("the ${ at character %d of %s is neither ${NAME} nor ${NAME:-default}",
					utf8.RuneCountInString(e.text[:start])+1, quote(e.key)), "correct it, or "+escapeRemedy)
			}
			e.at, e.malformed = len(e.text), true
			return
		}
		e.at++
	}
	switch {
	case !needed:
	case set:
		if content != "" {
			e.source.loader.expanded[name] = content
		}
		e.out.WriteString(e.insert(content))
	case !braced && e.mayBeSecret(start, name):
		e.ok = e.fail("a $ in "+quote(e.key)+" starts the name of a variable that is not set (not shown, as it may be part of a secret)",
			"write ${NAME} for a variable, or "+escapeRemedy)
	default:
		e.ok = e.fail("the variable "+name+" is not set", "set it, give a default with ${"+name+":-...}, or "+escapeRemedy)
	}
}

// mayBeSecret tells a bare name that is likely the tail of a secret with a
// dollar sign in it, as in "pa$sword", from one that was meant as a variable.
func (e *expansion) mayBeSecret(start int, name string) bool {
	midWord := start > 0 && isNameByte(e.text[start-1])
	return e.secret && (midWord || e.key == "password" && name != strings.ToUpper(name))
}

func leadingName(s string) string {
	if s == "" || '0' <= s[0] && s[0] <= '9' {
		return ""
	}
	n := 0
	for n < len(s) && isNameByte(s[n]) {
		n++
	}
	return s[:n]
}

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
