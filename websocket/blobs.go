package websocket

import (
	"context"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skills-fs/skills-fs/vfs"
)

const (
	// minQuoted is the size below which quoting a blob costs no more than finding it.
	minQuoted = 256
	// maxQuoted bounds the bytes of all the blobs that are kept quoted.
	maxQuoted = 16 << 20
)

// knownBlobs is what earlier reads have shown of the blobs. It only saves work:
// each read still goes through the filesystem, as its caller.
type knownBlobs struct {
	small sync.Map // the paths of those that fit in one write

	mu     sync.RWMutex
	byData map[span][]byte // guarded by mu; nil for a blob that is not UTF-8
	size   int             // guarded by mu
}

type span struct {
	start  *byte
	length int
}

func (k *knownBlobs) saw(mount *vfs.MountEntry) {
	if _, known := k.small.Load(mount.Path); !known && len(mount.BlobData) <= piece {
		k.small.Store(mount.Path, struct{}{})
	}
}

// isSmall reports whether path is a small blob. It looks up only a path that has
// been one, since looking up another may have to wait for a provider.
func (k *knownBlobs) isSmall(ctx context.Context, client vfs.Client, path string) bool {
	if _, known := k.small.Load(path); !known {
		return false
	}
	mount, err := client.MountOf(ctx, path)
	return err == nil && mount.Kind == vfs.KindBlob && len(mount.BlobData) <= piece
}

// quoted returns a blob as a JSON string, or nil if it is not kept as one. Quoting
// text takes several times as long as sending it. A blob is known by where its
// bytes are, as they never change.
func (k *knownBlobs) quoted(blob []byte) []byte {
	if len(blob) < minQuoted {
		return nil
	}
	key := span{&blob[0], len(blob)}
	k.mu.RLock()
	quoted, known := k.byData[key]
	fits := k.size+len(blob) <= maxQuoted
	k.mu.RUnlock()
	if known || !fits {
		return quoted
	}
	quoted, err := jsontext.AppendQuote(nil, blob)
	if err != nil {
		quoted = nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.byData == nil {
		k.byData = map[span][]byte{}
	}
	if _, known := k.byData[key]; !known {
		k.byData[key] = quoted
		k.size += max(len(blob), len(quoted))
	}
	return quoted
}

// forget lets go of the blobs that a reload has replaced, along with the rest.
func (k *knownBlobs) forget() {
	k.small.Clear()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.byData, k.size = nil, 0
}
