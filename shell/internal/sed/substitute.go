package sed

import (
	"cmp"
	"unicode"
	"unicode/utf8"
)

func (e *Editor) substitute(c *command) {
	s := c.subst
	if !e.use(s.re) {
		return
	}
	out, end, seen, changed := e.next[:0], 0, 0, false
	for m := range e.lastUsed.All(e.pattern) {
		if seen++; seen < s.nth {
			continue
		}
		out, end, changed = s.expand(append(out, e.pattern[end:m[0]]...), e.pattern, m, e.fits), m[1], true
		if !s.global || e.err != nil {
			break
		}
	}
	if e.err = cmp.Or(e.err, e.lastUsed.Err()); !changed || e.err != nil {
		return
	}
	e.pattern, e.next, e.replaced = append(out, e.pattern[end:]...), e.pattern, true
	if s.print {
		e.put(e.pattern, e.terminated)
	}
	if c.text != "" {
		e.write(c.text)
	}
}

var casings = map[byte]func(rune) rune{'L': unicode.ToLower, 'l': unicode.ToLower, 'U': unicode.ToUpper, 'u': unicode.ToUpper}

// expand appends the replacement for the match m in text.
func (s *substitution) expand(out, text []byte, m []int, fits func(int) bool) []byte {
	var once, rest func(rune) rune
	for _, seg := range s.replacement {
		part := []byte(seg.text)
		switch {
		case seg.casing == 'l' || seg.casing == 'u':
			once = casings[seg.casing]
		case seg.casing != 0:
			rest = casings[seg.casing]
		case seg.group >= 0 && 2*seg.group < len(m) && m[2*seg.group] >= 0:
			part = text[m[2*seg.group]:m[2*seg.group+1]]
		}
		if !fits(len(out) + len(part)) {
			break
		}
		if _, size := utf8.DecodeRune(part); once != nil && size > 0 {
			out, part, once = appendMapped(out, part[:size], once), part[size:], nil
		}
		out = appendMapped(out, part, rest)
	}
	return out
}

// appendMapped leaves bytes that are not UTF-8 as they are. change may be nil.
func appendMapped(out, text []byte, change func(rune) rune) []byte {
	for change != nil && len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError {
			out = append(out, text[:size]...)
		} else {
			out = utf8.AppendRune(out, change(r))
		}
		text = text[size:]
	}
	return append(out, text...)
}
