package providerlocal_test

import (
	"context"
	"encoding/json"
	"math"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	providerlocal "github.com/skills-fs/skills-fs/provider-local"
	"github.com/skills-fs/skills-fs/vfs"
)

type params struct {
	ID    int64     `json:"id,omitzero"`
	Count uint8     `json:"count,omitzero"`
	Ratio float64   `json:"ratio,omitzero"`
	Loud  bool      `json:"loud,omitzero"`
	Text  string    `json:"text,omitzero"`
	Tags  []string  `json:"tags,omitzero"`
	Any   any       `json:"any,omitzero"`
	When  time.Time `json:"when,omitzero"`
	To    struct {
		ID int `json:"id"`
	} `json:"to,omitzero"`
}

func call[P, R any](t *testing.T, intent vfs.Intent, raw string, fn func(P) (R, error)) (string, error) {
	p := providerlocal.New()
	providerlocal.Register(p, "a", func(_ context.Context, params P) (R, error) { return fn(params) })
	result, err := p.Call(t.Context(), vfs.Request{Action: "a", Intent: intent, Params: []byte(raw)})
	return string(result), err
}

func echo[P any](p P) (P, error) { return p, nil }

func TestParametersArriveExact(t *testing.T) {
	for raw, want := range map[string]string{
		``: `{}`,
		`{"id":9007199254740993,"any":9007199254740993}`:                     `{"id":9007199254740993,"any":9007199254740993}`,
		`{"id":"9007199254740993","ratio":"1.5","loud":"true","text":"007"}`: `{"id":9007199254740993,"ratio":1.5,"loud":true,"text":"007"}`,
		`{"id":"-1","text":"<不>","any":"1"}`:                                 `{"id":-1,"text":"<不>","any":"1"}`,
	} {
		got, err := call(t, vfs.IntentWrite, raw, echo[params])
		require.NoError(t, err)
		assert.Equal(t, want+"\n", got)
	}
}

func TestBadParameterIsNamedAndNothingRuns(t *testing.T) {
	for raw, want := range map[string]string{
		`{"id":"seven"}`:    `"id": want an integer of at most 64 bits, got string`,
		`{"id":"null"}`:     `"id": want an integer`,
		`{"id":1.5}`:        `"id": want an integer`,
		`{"count":"256"}`:   `"count": want an unsigned integer of at most 8 bits`,
		`{"ratio":[]}`:      `"ratio": want a number`,
		`{"loud":1}`:        `"loud": want true or false`,
		`{"text":1}`:        `"text": want a string`,
		`{"tags":"a"}`:      `"tags": want an array`,
		`{"to":1}`:          `"to": want an object`,
		`{"to":{"id":[]}}`:  `at to.id`,
		`{"when":"today"}`:  `"when": parsing time`,
		`{"txet":"hi"}`:     `"txet": unknown field`,
		`{"id":"1","ID":9}`: `"ID" and "id" are the same field`,
		`[]`:                `not a JSON object`,
	} {
		_, err := call(t, vfs.IntentWrite, raw, func(*params) (string, error) { panic("it ran") })
		assert.ErrorIs(t, err, syscall.EINVAL, raw)
		assert.ErrorContains(t, err, want)
	}
}

func TestReadIgnoresParametersThatItDoesNotNeed(t *testing.T) {
	got, err := call(t, vfs.IntentRead, `{"id":"7","group":"x"}`, echo[params])
	require.NoError(t, err)
	assert.Equal(t, "{\"id\":7}\n", got)
}

func TestMapTakesAnyMembers(t *testing.T) {
	got, err := call(t, vfs.IntentWrite, `{"A":1,"a":"2"}`, echo[map[string]int])
	require.NoError(t, err)
	assert.Equal(t, "{\"A\":1,\"a\":2}\n", got)
}

func TestResults(t *testing.T) {
	returning := func(result any, err error) (string, error) {
		return call(t, vfs.IntentRead, "", func(struct{}) (any, error) { return result, err })
	}
	for want, result := range map[string]any{
		"text": "text", "\xff": []byte{0xff}, "[]\n": []string(nil), "{}\n": map[string]int(nil),
		"[1]\n": json.RawMessage("[ 1 ]"), "null\n": nil,
	} {
		got, err := returning(result, nil)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := returning(math.NaN(), nil)
	assert.ErrorContains(t, err, "EIO: the action ran")
	got, err := returning("half", vfs.Errorf(syscall.EBUSY, "later"))
	assert.ErrorIs(t, err, syscall.EBUSY)
	assert.Empty(t, got)
}

func FuzzParameters(f *testing.F) {
	f.Add(`{"id":"1","count":2,"loud":"true","tags":["a"],"to":{"id":1}}`)
	f.Fuzz(func(t *testing.T, raw string) {
		_, err := call(t, vfs.IntentWrite, raw, func(params) (string, error) { return "", nil })
		if err != nil || raw != "" && !json.Valid([]byte(raw)) {
			require.ErrorIs(t, err, syscall.EINVAL)
		}
	})
}
