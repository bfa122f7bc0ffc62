package command

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("head", 1, "n|lines= c|bytes= #n q|quiet|silent v|verbose z|zero-terminated", head)
}

// lineWeight is what keeping a line costs beside its bytes.
const lineWeight = 48

// amount is the -n or -c of head and tail.
type amount struct {
	n     int64
	bytes bool
	sign  byte
	delim byte
}

var amountSyntax = regexp.MustCompile(`^([-+]?)([0-9]+)(?:([kKMG])(B|iB)?)?$`)

func parseAmount(f flags.Set) (amount, error) {
	flag := cmp.Or(f.Last("n", "c"), "n")
	m := amountSyntax.FindStringSubmatch(f.Value(flag, "10"))
	if m == nil {
		return amount{}, fmt.Errorf("invalid number for -%s: '%s'", flag, f.Value(flag, ""))
	}
	n, _ := strconv.ParseFloat(m[2], 64)
	if m[3] != "" {
		base := 1024.0
		if m[4] == "B" {
			base = 1000
		}
		n *= math.Pow(base, float64(strings.Index(" KMG", strings.ToUpper(m[3]))))
	}
	return amount{int64(min(n, 1<<62)), flag == "c", (m[1] + " ")[0], f.Delimiter("z")}, nil
}

// skip takes the first a.n lines or bytes of in, and no more, and gives them to f.
func (a amount) skip(p *proc.Proc, in *proc.Input, f func([]byte)) error {
	for left := a.n; left > 0; {
		chunk, err := p.Read(in)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		end := 0
		if a.bytes {
			end = int(min(left, int64(len(chunk))))
			left -= int64(end)
		}
		for ; left > 0 && end < len(chunk); left-- {
			i := bytes.IndexByte(chunk[end:], a.delim)
			if i < 0 {
				end = len(chunk)
				break
			}
			end += i + 1
		}
		f(chunk[:end])
		in.Unread(chunk[end:])
	}
	return nil
}

// startOfLast returns where the last a.n lines or bytes of data start.
func (a amount) startOfLast(data []byte) int {
	if a.bytes {
		return int(max(int64(len(data))-a.n, 0))
	}
	start := len(data)
	for left := a.n; left > 0 && start > 0; left-- {
		start = bytes.LastIndexByte(data[:start-1], a.delim) + 1
	}
	return start
}

// keepLast returns the last a.n lines or bytes of in, and gives f the others.
func (a amount) keepLast(p *proc.Proc, in *proc.Input, f func([]byte)) (kept []byte, err error) {
	trim := func() {
		start := a.startOfLast(kept)
		f(kept[:start])
		kept = append(kept[:0], kept[start:]...)
	}
	threshold := 0
	err = p.Chunks(in, func(chunk []byte) error {
		if !p.Budget.Fits(len(kept) + len(chunk)) {
			return proc.ErrMemory
		}
		if kept = append(kept, chunk...); len(kept) > threshold {
			trim()
			threshold = 2 * len(kept)
		}
		return nil
	})
	trim()
	return kept, err
}

// headings returns what prints "==> name <==" where head and tail do.
func headings(p *proc.Proc, f flags.Set) func(name string) {
	shown, last, gap := f.Last("q", "v") == "v" || len(f.Operands) > 1 && !f.Has("q"), "", ""
	return func(name string) {
		if name == "-" {
			name = "standard input"
		}
		if shown && (name != last || !f.Has("f")) {
			p.Print(gap, "==> ", name, " <==\n")
			last, gap = name, "\n"
		}
	}
}

func head(p *proc.Proc, f flags.Set) error {
	a, err := parseAmount(f)
	if err != nil {
		return err
	}
	heading := headings(p, f)
	return p.Each(f.Operands, func(name string, in *proc.Input) (err error) {
		if heading(name); a.sign != '-' {
			return a.skip(p, in, p.Put)
		}
		_, err = a.keepLast(p, in, p.Put)
		return err
	})
}
