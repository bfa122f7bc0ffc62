package httpserve_test

import (
	"testing"

	"github.com/skills-fs/skills-fs/httpserve"
	"github.com/skills-fs/skills-fs/vfs"
)

func BenchmarkObserve(b *testing.B) {
	m := httpserve.NewMetrics()
	for b.Loop() {
		m.Observe(vfs.Operation{Op: vfs.OpRead, Kind: vfs.KindBlob, Duration: 200})
	}
}
