// Package logfile appends to a file that can be rotated or switched while it is
// being written.
package logfile

import (
	"os"
	"sync"
	"syscall"
)

// Open opens path for appending, and makes it, for its owner alone, if it is missing.
func Open(path string) (*os.File, error) {
	// Without O_NONBLOCK, a FIFO that nobody reads would be waited for.
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NONBLOCK, 0o600)
}

// Writer writes to the file that it was last given, and discards what comes
// while it has none. It is safe for concurrent use.
type Writer struct {
	mu   sync.Mutex // guards file
	file *os.File
}

// Switch sends later writes to file, which may be nil, and closes the one before.
func (w *Writer) Switch(file *os.File) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	old := w.file
	if w.file = file; old == nil {
		return nil
	}
	return old.Close()
}

func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.file == nil {
		return len(p), nil
	}
	return w.file.Write(p)
}
