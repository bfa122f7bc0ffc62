package providermcp

import (
	"slices"
	"strings"
	"sync"
)

// tail keeps the end of what a server prints, where a traceback names its cause.
type tail struct {
	mu   sync.Mutex
	text []byte // guarded by mu
}

// tailSize is far more than is shown, so that a secret split by this cut is not.
const tailSize = 64 << 10

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text = append(t.text, p[max(len(p)-tailSize, 0):]...); len(t.text) > 2*tailSize {
		t.text = slices.Delete(t.text, 0, len(t.text)-tailSize)
	}
	return len(p), nil
}

func (t *tail) quote(s *secrets) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := s.line(string(t.text))
	if extra := len(text) - maxQuote/2; extra > 0 {
		text = "..." + text[extra:]
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
