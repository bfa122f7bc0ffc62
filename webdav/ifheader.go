package webdav

import "strings"

// ifList is one list of the If header (RFC 4918, section 10.4). It holds if all
// its conditions do.
type ifList struct {
	tag        string // the URL that it is about; empty for that of the request
	conditions []ifCondition
}

// ifCondition has a token or an entity tag.
type ifCondition struct {
	not         bool
	token, etag string
}

// maxIfConditions bounds the lookups that one header can ask for.
const maxIfConditions = 256

func parseIf(header string) (lists []ifList, err error) {
	rest, tag, count := skipSpace(header), "", 0
	malformed := func(want string) error {
		return invalid("the If header needs %s at byte %d", want, len(header)-len(rest))
	}
	for ok := false; rest != ""; rest = skipSpace(rest[1:]) {
		// Tagged and untagged lists cannot be mixed.
		if rest[0] == '<' && (tag != "" || lists == nil) {
			if tag, rest, ok = cutCodedURL(rest); !ok {
				return nil, malformed("a URL between < and >")
			}
		}
		if rest, ok = strings.CutPrefix(skipSpace(rest), "("); !ok {
			return nil, malformed(`"("`)
		}
		list := ifList{tag: tag}
		for rest = skipSpace(rest); list.conditions == nil || !strings.HasPrefix(rest, ")"); rest = skipSpace(rest) {
			var condition ifCondition
			if condition, rest, ok = cutCondition(rest); !ok {
				return nil, malformed(`a <token> or an ["etag"]`)
			}
			if count++; count > maxIfConditions {
				return nil, invalid("the If header has more than %d conditions", maxIfConditions)
			}
			list.conditions = append(list.conditions, condition)
		}
		lists = append(lists, list)
	}
	return lists, nil
}

func cutCondition(s string) (c ifCondition, rest string, ok bool) {
	if c.not = len(s) >= 3 && strings.EqualFold(s[:3], "Not"); c.not {
		s = skipSpace(s[3:])
	}
	if inner, isTag := strings.CutPrefix(s, "["); isTag {
		if c.etag, rest, ok = cutETag(skipSpace(inner)); ok {
			rest, ok = strings.CutPrefix(skipSpace(rest), "]")
		}
		return c, rest, ok
	}
	c.token, rest, ok = cutCodedURL(s)
	return c, rest, ok
}

func cutCodedURL(s string) (url, rest string, ok bool) {
	if end := strings.IndexByte(s, '>'); end > 1 && s[0] == '<' {
		return s[1:end], s[end+1:], true
	}
	return "", s, false
}

// cutETag returns the entity tag at the start of s, with its quotes and any "W/".
func cutETag(s string) (etag, rest string, ok bool) {
	if inner, quoted := strings.CutPrefix(strings.TrimPrefix(s, "W/"), `"`); quoted {
		if _, rest, ok = strings.Cut(inner, `"`); ok {
			return s[:len(s)-len(rest)], rest, true
		}
	}
	return "", s, false
}

func skipSpace(s string) string { return strings.TrimLeft(s, " \t") }
