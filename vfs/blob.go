package vfs

import (
	"context"
	"time"
)

var blobKind = kind{
	mode:  0o444,
	build: func(_ builder, m *mount, _ node) (node, error) { return &blob{m.entry.BlobData}, nil },
}

// blob is static, read-only bytes.
type blob struct{ data []byte }

func (b *blob) describe(place) (int64, time.Time) { return int64(len(b.data)), time.Time{} }

func (b *blob) view(context.Context, Client, place) ([]byte, error) { return b.data, nil }
