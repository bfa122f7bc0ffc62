package command

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("cut", 1, "b|bytes= c|characters= f|fields= d|delimiter= s|only-delimited complement output-delimiter= z|zero-terminated", cut)
}

// span is a range of places, from 0 and without its end.
type span struct{ from, to int }

// parseSpans reads a list such as 1,3-5,7- and returns it in order, without overlaps.
func parseSpans(list string, complement bool) (spans []span, err error) {
	var given []span
	for item := range strings.SplitSeq(strings.ReplaceAll(list, " ", ","), ",") {
		low, high, isRange := strings.Cut(item, "-")
		if !isRange {
			high = low
		}
		from, errFrom := strconv.Atoi(cmp.Or(low, "1"))
		to, errTo := strconv.Atoi(cmp.Or(high, strconv.Itoa(math.MaxInt)))
		if errFrom != nil || errTo != nil || low+high == "" || from < 1 || to < from {
			return nil, fmt.Errorf("invalid range '%s'; positions are numbered from 1", item)
		}
		given = append(given, span{from - 1, to})
	}
	slices.SortFunc(given, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for _, s := range given {
		if last := len(spans) - 1; last >= 0 && s.from < spans[last].to {
			spans[last].to = max(spans[last].to, s.to)
		} else {
			spans = append(spans, s)
		}
	}
	if !complement {
		return spans, nil
	}
	var gaps []span
	from := 0
	for _, s := range append(spans, span{math.MaxInt, math.MaxInt}) {
		if s.from > from {
			gaps = append(gaps, span{from, s.from})
		}
		from = s.to
	}
	return gaps, nil
}

// cut counts bytes under -c too, as GNU's does.
func cut(p *proc.Proc, f flags.Set) error {
	kind, delim := f.Last("b", "c", "f"), cmp.Or(f.Value("d", "\t"), "\x00")
	switch {
	case len(f.Values("b"))+len(f.Values("c"))+len(f.Values("f")) != 1:
		return errors.New("you must specify one list of bytes, characters, or fields")
	case kind != "f" && f.Has("d", "s"):
		return errors.New("-d and -s make sense only when operating on fields")
	case len(delim) != 1:
		return errors.New("the delimiter must be a single character")
	case kind != "f":
		delim = ""
	}
	spans, err := parseSpans(f.Value(kind, ""), f.Has("complement"))
	if err != nil {
		return err
	}
	joint, end, onlyDelimited := f.Value("output-delimiter", delim), f.Delimiter("z"), f.Has("s")
	var out []byte
	return p.Each(f.Operands, func(_ string, in *proc.Input) error {
		return p.Lines(in, end, func(line []byte) error {
			switch {
			case kind != "f":
				out = cutBytes(out[:0], line, spans, joint)
			case bytes.IndexByte(line, delim[0]) >= 0:
				out = cutFields(out[:0], line, spans, delim[0], joint)
			case onlyDelimited:
				return nil
			default:
				out = append(out[:0], line...)
			}
			p.PutLine(out, end)
			return nil
		})
	})
}

func cutBytes(out, line []byte, spans []span, joint string) []byte {
	for i, s := range spans {
		if s.from >= len(line) {
			break
		}
		if i > 0 {
			out = append(out, joint...)
		}
		out = append(out, line[s.from:min(s.to, len(line))]...)
	}
	return out
}

func cutFields(out, line []byte, spans []span, delim byte, joint string) []byte {
	for field, first := 0, true; len(spans) > 0; field++ {
		end := bytes.IndexByte(line, delim)
		if end < 0 {
			end = len(line)
		}
		if field >= spans[0].from {
			if !first {
				out = append(out, joint...)
			}
			out, first = append(out, line[:end]...), false
		}
		if end == len(line) {
			break
		}
		if line = line[end+1:]; field+1 == spans[0].to {
			spans = spans[1:]
		}
	}
	return out
}
