package vfs

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"sync"
	"syscall"
	"time"
)

// auditVersion changes when a member of [auditEntry] changes its meaning.
const auditVersion = 1

// AuditLog is an [Observer] that writes one line of JSON for each action and for
// each refusal, before the caller learns the outcome. It never holds a payload,
// a result, or anything that a provider said.
type AuditLog struct {
	logger *slog.Logger

	mu   sync.Mutex
	w    io.Writer // guarded by mu
	torn bool      // guarded by mu; a failed write left half a line
}

// NewAuditLog returns a log that gives w each line in one Write, never two at a
// time. A line that cannot be written goes to logger with the cause; nil means
// slog.Default().
func NewAuditLog(w io.Writer, logger *slog.Logger) *AuditLog {
	return &AuditLog{w: w, logger: cmp.Or(logger, slog.Default())}
}

type auditEntry struct {
	Version  int       `json:"v"`
	Time     time.Time `json:"time"`
	Outcome  string    `json:"outcome"`
	Op       Op        `json:"op"`
	Path     string    `json:"path"`
	User     string    `json:"user,omitempty"`
	Profile  string    `json:"profile,omitempty"`
	UID      uint32    `json:"uid"`
	Via      string    `json:"via,omitempty"`
	Provider string    `json:"provider,omitempty"`
	Action   string    `json:"action,omitempty"`
	Errno    string    `json:"errno,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Millis   float64   `json:"ms"`
}

// Observe writes op's line, if it is an action or a refusal.
func (a *AuditLog) Observe(op Operation) {
	if op.Op == OpAction || op.Refused {
		a.write(auditEntryOf(&op))
	}
}

func auditEntryOf(op *Operation) auditEntry {
	entry := auditEntry{
		Version: auditVersion, Time: op.Start.UTC(), Outcome: "ok", Op: op.Op, Path: op.Path,
		User: op.Caller.User, Profile: op.Caller.Profile, UID: op.Caller.UID, Via: op.Caller.Origin,
		Provider: op.Provider, Action: op.Action, Millis: float64(op.Duration.Microseconds()) / 1000,
	}
	if op.Err == nil {
		return entry
	}
	entry.Outcome, entry.Errno = "failed", CodeName(Code(op.Err))
	if !op.Refused {
		return entry
	}
	entry.Outcome = "refused"
	// The reason for any other refusal may quote the payload.
	if failure, ok := errors.AsType[*Error](op.Err); ok {
		switch failure.Code {
		case syscall.EACCES, syscall.EPERM, syscall.EROFS, syscall.ENOENT:
			entry.Reason = failure.Reason
		}
	}
	return entry
}

func (a *AuditLog) write(entry auditEntry) {
	line, err := json.Marshal(entry)
	if err == nil {
		err = a.append(append(line, '\n'))
	}
	if err != nil {
		a.logger.Error("the audit log cannot be written", "error", err, "entry", string(line))
	}
}

func (a *AuditLog) append(line []byte) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.torn {
		line = append([]byte{'\n'}, line...)
	}
	n, err := a.w.Write(line)
	if n > 0 {
		a.torn = line[n-1] != '\n'
	}
	return err
}
