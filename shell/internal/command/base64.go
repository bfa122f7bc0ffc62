package command

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"io"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() { define("base64", 1, "d|decode w|wrap=", base64Command) }

func base64Command(p *proc.Proc, f flags.Set) error {
	width, err := f.Count("w", 76)
	if err := cmp.Or(err, f.Need(0, 1)); err != nil {
		return err
	}
	return p.Each(f.Operands, func(_ string, in *proc.Input) error {
		if f.Has("d") {
			return decodeBase64(p, in)
		}
		lines := &wrapper{p: p, width: width}
		encoder := base64.NewEncoder(base64.StdEncoding, lines)
		_, err := io.Copy(encoder, p.Reader(in))
		if err = cmp.Or(err, encoder.Close()); lines.column > 0 {
			p.Print("\n")
		}
		return err
	})
}

// decodeBase64 goes on after padding, where several encodings were joined.
func decodeBase64(p *proc.Proc, in *proc.Input) error {
	var text, out []byte
	decode := func(encoding *base64.Encoding, n int) (err error) {
		out, err = encoding.AppendDecode(out[:0], text[:n])
		p.Put(out)
		text = text[n:]
		return err
	}
	err := p.Chunks(in, func(chunk []byte) (err error) {
		text = append(text, bytes.ReplaceAll(chunk, []byte("\n"), nil)...)
		for len(text) >= 4 && err == nil {
			n := len(text) &^ 3
			if i := bytes.IndexByte(text[:n], '='); i >= 0 {
				n = i&^3 + 4
			}
			err = decode(base64.StdEncoding, n)
		}
		return err
	})
	if err == nil && len(text) > 0 {
		err = cmp.Or[error](decode(base64.RawStdEncoding, len(text)), base64.CorruptInputError(0))
	}
	if _, corrupt := errors.AsType[base64.CorruptInputError](err); corrupt {
		return errors.New("invalid input")
	}
	return err
}

// wrapper breaks output into lines, unless its width is 0.
type wrapper struct {
	p             *proc.Proc
	width, column int
}

func (w *wrapper) Write(data []byte) (int, error) {
	rest := data
	for w.width > 0 && w.column+len(rest) >= w.width {
		w.p.PutLine(rest[:w.width-w.column], '\n')
		rest, w.column = rest[w.width-w.column:], 0
	}
	if w.p.Put(rest); w.width > 0 {
		w.column += len(rest)
	}
	return len(data), w.p.Err()
}
