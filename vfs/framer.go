package vfs

import (
	"syscall"
)

// framer cuts what is written to an api file into payloads, each a JSON object.
type framer interface {
	// feed returns the payloads that p completes.
	feed(p []byte) ([][]byte, error)
	// finish returns the payload that the end of writing completes, and starts afresh.
	finish() ([][]byte, error)
	// pending reports whether finish would give a payload or an error.
	pending() bool
}

func errPayloadLimit(limit int64) error {
	return Errorf(syscall.EFBIG, "the payload is larger than the limit of %d bytes; nothing was sent", limit)
}

// grown doubles a buffer that lacks room for n more bytes. Append alone grows a
// large one by a quarter, and so copies it five times over.
func grown(buf []byte, n int) []byte {
	if cap(buf)-len(buf) >= n {
		return buf
	}
	return append(make([]byte, 0, max(2*cap(buf), len(buf)+n)), buf...)
}
