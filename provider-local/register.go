package providerlocal

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// Register makes fn answer action, with the parameters decoded into P as by
// encoding/json.
//
// Path parameters are strings, so a string that spells a number or a boolean is
// accepted by a field of that type. Numbers are exact: in an any they are
// json.Number. A value that does not fit is EINVAL and names its field. So is,
// in a write, a member that P has no field for, lest a typo go unnoticed; P
// therefore needs a field for each parameter of a written path too.
//
// A string or []byte result is served as it is, and any other as one line of
// JSON. A nil slice or map is [] or {}, so that an empty listing is a listing.
func Register[P, R any](p *Provider, action string, fn func(ctx context.Context, params P) (R, error)) {
	p.Handle(action, func(ctx context.Context, req vfs.Request) ([]byte, error) {
		params, err := decodeParams[P](req.Params, req.Intent == vfs.IntentWrite)
		if err != nil {
			return nil, err
		}
		result, err := fn(ctx, params)
		if err != nil {
			return nil, err
		}
		return encodeResult(result)
	})
}

func encodeResult(result any) ([]byte, error) {
	switch result := result.(type) {
	case string:
		return []byte(result), nil
	case []byte:
		return result, nil
	case json.Marshaler:
	default:
		switch v := reflect.ValueOf(result); {
		case v.Kind() == reflect.Slice && v.IsNil():
			return []byte("[]\n"), nil
		case v.Kind() == reflect.Map && v.IsNil():
			return []byte("{}\n"), nil
		}
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return nil, vfs.Errorf(syscall.EIO, "the action ran, but its result cannot be written as JSON: %w", err)
	}
	return out.Bytes(), nil
}
