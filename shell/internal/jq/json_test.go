package jq

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The decoder takes what encoding/json takes, however the text is cut into
// chunks, and the encoder gives the same value back.
func FuzzDecode(f *testing.F) {
	for _, text := range []string{`{"b":[1,-0,2.50e1,{}],"a":"é\n\ud83d\ude00","b":null}`, `[true,false,`, `01`, `"\x"`, `{1:2}`, `[1 2]`, "\"\xff\""} {
		f.Add(text, uint8(3))
	}
	standard := func(text string) (v any) {
		d := json.NewDecoder(strings.NewReader(text))
		d.UseNumber()
		_ = d.Decode(&v)
		return v
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		rest, order := text, NewOrder()
		d := NewDecoder(func() ([]byte, error) {
			if rest == "" {
				return nil, io.EOF
			}
			chunk := rest[:min(int(size)+3, len(rest))]
			rest = rest[len(chunk):]
			return []byte(chunk), nil
		}, order)
		v, err := d.Decode()
		_, after := d.Decode()
		valid := err == nil && errors.Is(after, io.EOF)
		require.Equal(t, json.Valid([]byte(strings.TrimPrefix(text, "\ufeff"))), valid)
		if valid {
			again, err := (&Encoder{Order: order, Indent: " ", ASCII: size%2 == 0}).Text(v)
			require.NoError(t, err)
			require.Equal(t, standard(strings.TrimPrefix(text, "\ufeff")), standard(again))
		}
	})
}
