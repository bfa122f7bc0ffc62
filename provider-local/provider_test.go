package providerlocal_test

import (
	"context"
	"errors"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	providerlocal "github.com/skills-fs/skills-fs/provider-local"
	"github.com/skills-fs/skills-fs/vfs"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func feed(t *testing.T, feeder vfs.Feeder, limit int64) (records []string, err error) {
	err = feeder.Feed(t.Context(), vfs.Request{Action: "a", MaxResponse: limit}, func(record []byte) error {
		records = append(records, string(record))
		return nil
	})
	return records, err
}

func TestUnknownActionIsNamed(t *testing.T) {
	p := providerlocal.New()
	_, err := p.Call(t.Context(), vfs.Request{Action: "sned"})
	assert.ErrorIs(t, err, syscall.ENOTSUP)
	assert.ErrorContains(t, err, `"sned"`)
	_, err = feed(t, p, 0)
	assert.ErrorIs(t, err, syscall.ENOTSUP)
}

func TestPanicIsEIO(t *testing.T) {
	p := providerlocal.New()
	p.Handle("a", func(context.Context, vfs.Request) ([]byte, error) { panic("boom") })
	p.HandleFeed("a", func(context.Context, vfs.Request, func([]byte) error) error { panic(syscall.ENOENT) })
	_, err := p.Call(t.Context(), vfs.Request{Action: "a"})
	assert.EqualError(t, err, `EIO: action "a" panicked: boom`)
	_, err = feed(t, p, 0)
	assert.Equal(t, syscall.EIO, vfs.Code(err))
}

func TestLatestHandlerAnswersWithoutAllocating(t *testing.T) {
	p, ctx := providerlocal.New(), t.Context()
	p.Handle("a", func(context.Context, vfs.Request) ([]byte, error) { return nil, errors.New("old") })
	p.Handle("a", func(_ context.Context, req vfs.Request) ([]byte, error) { return req.Params, nil })
	req := vfs.Request{Action: "a", Params: []byte(`{"n":1}`)}
	result, err := p.Call(ctx, req)
	require.NoError(t, err)
	assert.Equal(t, `{"n":1}`, string(result))
	assert.Zero(t, testing.AllocsPerRun(100, func() { _, _ = p.Call(ctx, req) }))
}

func TestFeedRecordsAreSingleBoundedLines(t *testing.T) {
	for last, code := range map[string]syscall.Errno{"a\nb": syscall.EINVAL, "12345": syscall.EFBIG} {
		p := providerlocal.New()
		p.HandleFeed("a", func(_ context.Context, _ vfs.Request, emit func([]byte) error) error {
			return errors.Join(emit([]byte("1234\r\n")), emit([]byte("x")), emit([]byte(last)))
		})
		records, err := feed(t, p, 4)
		assert.ErrorIs(t, err, code)
		assert.Equal(t, []string{"1234", "x"}, records)
	}
}
