package interp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

// statusAlarm is that of a read that timed out.
const statusAlarm = 142

// Nothing here is a terminal, so -p, -s and -e have no effect, as in bash.
var readFlags = flags.New("r a= d= n= N= t= u= p= s e +")

// lineOptions gives the input and the delimiter of read and mapfile.
func (r *runner) lineOptions(p *proc.Proc, spec *flags.Spec) (f flags.Set, in *proc.Input, delim byte, err error) {
	if f, err = p.Flags(spec); err != nil {
		p.Trouble = proc.StatusUsage
		return f, nil, 0, err
	}
	fd, err := f.Count("u", 0)
	return f, r.input(fd), (f.Value("d", "\n") + "\x00")[0], err
}

func (r *runner) read(p *proc.Proc) error {
	f, in, delim, err := r.lineOptions(p, readFlags)
	if err != nil {
		return err
	}
	l := line{raw: f.Has("r"), delim: delim, exact: f.Has("N")}
	if l.most, err = f.Count(f.Last("n", "N"), math.MaxInt); err != nil {
		return err
	}
	ctx := p.Ctx
	if f.Has("t") {
		seconds, err := strconv.ParseFloat(f.Value("t", ""), 64)
		if err != nil || !(seconds > 0) {
			return fmt.Errorf("%s: invalid timeout specification", f.Value("t", ""))
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(min(seconds, 1e9)*float64(time.Second)))
		defer cancel()
	}
	switch err := l.read(ctx, in, p.Budget); {
	case errors.Is(err, io.EOF):
		p.Status = 1
	case err != nil && ctx.Err() != nil:
		p.Status = statusAlarm
	case err != nil:
		return err
	}
	if !l.exact {
		l.ifs = r.ifs()
	}
	switch {
	case f.Has("a"):
		var fields []string
		for l.skipBlanks(); l.at < len(l.text) && p.Hold(stringWeight) == nil; {
			fields = append(fields, l.field())
		}
		return r.attempt(func() { r.setArray(f.Value("a", ""), fields) })
	case len(f.Operands) == 0:
		return r.setReference("REPLY", string(l.text))
	}
	l.skipBlanks()
	for i, name := range f.Operands {
		start := l.at
		value := l.field()
		if i == len(f.Operands)-1 && l.at < len(l.text) {
			value = l.rest(start)
		}
		if err := r.setReference(name, value); err != nil {
			return err
		}
	}
	return nil
}

// line is what read takes in, and splits.
type line struct {
	raw, exact bool
	delim      byte
	most       int // characters

	text    []byte
	escaped map[int]bool // places in text
	ifs     string
	at      int
}

func (l *line) read(ctx context.Context, in *proc.Input, budget *proc.Budget) error {
	for escaping := false; l.most > 0; {
		chunk, err := in.Next(ctx)
		if err != nil {
			return err
		}
		if !budget.Fits(len(l.text)) {
			return proc.ErrMemory
		}
		for len(chunk) > 0 && l.most > 0 {
			c, size := chunk[0], 1
			if c >= utf8.RuneSelf {
				_, size = utf8.DecodeRune(chunk)
			}
			switch {
			case escaping && c == '\n':
			case !escaping && c == l.delim && !l.exact:
				l.most = 0
			case c == 0, !escaping && c == '\\' && !l.raw:
			default:
				if escaping {
					if l.escaped == nil {
						l.escaped = map[int]bool{}
					}
					l.escaped[len(l.text)] = true
				}
				l.text = append(l.text, chunk[:size]...)
				l.most--
			}
			escaping, chunk = !escaping && c == '\\' && !l.raw, chunk[size:]
		}
		in.Unread(chunk)
	}
	return nil
}

// separator gives the size of the character at i, and whether it is one of IFS.
func (l *line) separator(i int) (size int, is bool) {
	c, size := utf8.DecodeRune(l.text[i:])
	return size, size > 0 && strings.ContainsRune(l.ifs, c) && !l.escaped[i]
}

func (l *line) blank(i int) bool {
	_, is := l.separator(i)
	return is && isBlank(l.text[i])
}

func (l *line) skipBlanks() {
	for l.blank(l.at) {
		l.at++
	}
}

// field takes the next field and the delimiter after it.
func (l *line) field() string {
	start := l.at
	for size, is := l.separator(l.at); size > 0 && !is; size, is = l.separator(l.at) {
		l.at += size
	}
	field := string(l.text[start:l.at])
	l.skipBlanks()
	if size, is := l.separator(l.at); is {
		l.at += size
		l.skipBlanks()
	}
	return field
}

func (l *line) rest(start int) string {
	end := len(l.text)
	for end > start && l.blank(end-1) {
		end--
	}
	return string(l.text[start:end])
}

var mapfileFlags = flags.New("t d= n= s= u= +")

func (r *runner) mapfile(p *proc.Proc) error {
	f, in, delim, err := r.lineOptions(p, mapfileFlags)
	most, errMost := f.Count("n", 0)
	skip, errSkip := f.Count("s", 0)
	if err := errors.Join(err, errMost, errSkip); err != nil {
		return err
	}
	var lines []string
	s := p.Scan(in, delim)
	defer s.Release()
	for most == 0 || len(lines) < most {
		text, ok := s.Line()
		if !ok || p.Hold(stringWeight+len(text)) != nil {
			break
		}
		if !f.Has("t") && !s.Unterminated {
			text = append(bytes.Clone(text), delim)
		}
		if skip--; skip < 0 {
			lines = append(lines, strings.TrimSuffix(string(text), "\x00"))
		}
	}
	return errors.Join(s.Err, r.attempt(func() { r.setArray(append(f.Operands, "MAPFILE")[0], lines) }))
}
