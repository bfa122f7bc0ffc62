package providerlocal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

type members map[string]json.RawMessage

func decodeParams[P any](raw json.RawMessage, strict bool) (P, error) {
	if len(raw) == 0 {
		raw = json.RawMessage("{}")
	}
	params, err := decode[P](raw, strict)
	if err == nil && !strict {
		return params, nil
	}
	var all members
	if json.Unmarshal(raw, &all) != nil {
		return params, vfs.Errorf(syscall.EINVAL, "the parameters are not a JSON object")
	}
	if err := refuseTwins(reflect.TypeFor[P](), all); err != nil {
		return params, err
	}
	if err == nil {
		return params, nil
	}
	// encoding/json does not always say which member failed, so each is tried alone.
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if all[name], err = fit[P](name, all[name], strict); err != nil {
			return params, vfs.Errorf(syscall.EINVAL, "parameter %.100q: %.300s", name, explain(err))
		}
	}
	if params, err = decodeMembers[P](all, strict); err != nil {
		return params, vfs.Errorf(syscall.EINVAL, "the parameters: %.300s", explain(err))
	}
	return params, nil
}

// refuseTwins exists because encoding/json matches a struct's fields in any
// case, so that {"ID": 9} could overrule the path parameter id.
func refuseTwins(target reflect.Type, all members) error {
	for target.Kind() == reflect.Pointer {
		target = target.Elem()
	}
	if target.Kind() != reflect.Struct {
		return nil
	}
	seen := make(map[string]string, len(all))
	for name := range all {
		folded := strings.ToLower(strings.ToUpper(name))
		if twin, ok := seen[folded]; ok {
			return vfs.Errorf(syscall.EINVAL, "parameters %.100q and %.100q are the same field: give it once", min(name, twin), max(name, twin))
		}
		seen[folded] = name
	}
	return nil
}

// fit returns value as P accepts it: unchanged, or out of its quotes.
func fit[P any](name string, value json.RawMessage, strict bool) (json.RawMessage, error) {
	_, err := decodeMembers[P](members{name: value}, strict)
	var text string
	if err != nil && json.Unmarshal(value, &text) == nil && spellsScalar(text) {
		value = json.RawMessage(text)
		_, err = decodeMembers[P](members{name: value}, strict)
	}
	return value, err
}

func spellsScalar(text string) bool {
	return text == "true" || text == "false" || strings.Trim(text, "0123456789+-.eE") == "" && json.Valid([]byte(text))
}

func decodeMembers[P any](all members, strict bool) (P, error) {
	raw, _ := json.Marshal(all) // every value is valid JSON
	return decode[P](raw, strict)
}

func decode[P any](raw []byte, strict bool) (params P, err error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if strict {
		decoder.DisallowUnknownFields()
	}
	err = decoder.Decode(&params)
	return params, err
}

// explain speaks of JSON, since the reader has never seen the Go types.
func explain(err error) string {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return strings.TrimPrefix(err.Error(), "json: ")
	}
	want := "a string"
	switch zero := reflect.Zero(mismatch.Type); {
	case zero.CanInt():
		want = fmt.Sprintf("an integer of at most %d bits", mismatch.Type.Bits())
	case zero.CanUint():
		want = fmt.Sprintf("an unsigned integer of at most %d bits", mismatch.Type.Bits())
	case zero.CanFloat():
		want = "a number"
	case zero.Kind() == reflect.Bool:
		want = "true or false"
	case zero.Kind() == reflect.Slice, zero.Kind() == reflect.Array:
		want = "an array"
	case zero.Kind() == reflect.Map, zero.Kind() == reflect.Struct:
		want = "an object"
	}
	if strings.Contains(mismatch.Field, ".") {
		want += " at " + mismatch.Field
	}
	return "want " + want + ", got " + mismatch.Value
}
