package regex

import (
	"errors"
	"fmt"
	"strings"
)

// classes are the named sets of the C.UTF-8 locale.
var classes = map[string]string{
	"alpha":  `\p{L}`,
	"alnum":  `\p{L}\p{Nd}`,
	"upper":  `\p{Lu}`,
	"lower":  `\p{Ll}`,
	"digit":  `0-9`,
	"xdigit": `0-9A-Fa-f`,
	"punct":  `\p{P}\p{S}`,
	"cntrl":  `\p{Cc}`,
	"graph":  `\p{L}\p{M}\p{N}\p{P}\p{S}`,
	"print":  `\p{L}\p{M}\p{N}\p{P}\p{S}\p{Zs}`,
	"blank":  " \t\u3000",
	"space":  " \t-\r\u2028\u2029\u3000",
}

var errBracket = errors.New("unmatched [, [^, [:, [., or [=")

// bracket translates what follows a [, where a backslash is a plain character.
func (t *translation) bracket() error {
	if name, _, ok := strings.Cut(t.rest, ":]"); ok && name != "" && name[0] == ':' && classes[name[1:]] != "" {
		return fmt.Errorf("character class syntax is [[%s:]], not [%[1]s:]", name)
	}
	t.item("[")
	if strings.HasPrefix(t.rest, "^") {
		t.emit(t.take())
	}
	for first := true; first || !strings.HasPrefix(t.rest, "]"); first = false {
		if rest, ok := strings.CutPrefix(t.rest, "[:"); ok {
			name, rest, _ := strings.Cut(rest, ":]")
			if classes[name] == "" {
				return errors.New("invalid character class name")
			}
			t.emit(classes[name])
			t.rest = rest
			continue
		}
		low, err := t.member()
		if err != nil {
			return err
		}
		if len(t.rest) > 1 && t.rest[0] == '-' && t.rest[1] != ']' {
			t.emit(t.take())
			if high, err := t.member(); err != nil || high < low {
				return errors.New("invalid range end")
			}
		}
	}
	t.emit(t.take())
	return nil
}

func (t *translation) member() (string, error) {
	c := t.take()
	if c == "[" && (strings.HasPrefix(t.rest, ".") || strings.HasPrefix(t.rest, "=")) {
		mark := t.take()
		if c = t.take(); t.take() != mark || t.take() != "]" {
			return "", errBracket
		}
	}
	switch {
	case c == "":
		return "", errBracket
	case len(c) == 1:
		t.emit(fmt.Sprintf(`\x%02x`, c[0]))
	default:
		t.emit(c)
	}
	return c, nil
}
