package assemble

import (
	"log/slog"
	"os"
	"sync/atomic"

	"github.com/skills-fs/skills-fs/cli/internal/logfile"
	"github.com/skills-fs/skills-fs/vfs"
)

// auditLog lets a reload start, move or stop the audit log, though the observers
// of a filesystem are fixed.
type auditLog struct {
	on    atomic.Bool
	file  logfile.Writer
	lines *vfs.AuditLog
}

func (a *auditLog) Observe(op vfs.Operation) {
	if a.on.Load() {
		a.lines.Observe(op)
	}
}

// use sends later lines to file, or nowhere if that is nil.
func (a *auditLog) use(file *os.File, log *slog.Logger) {
	if err := a.file.Switch(file); err != nil {
		log.Warn("the end of the audit log may be lost", "error", err)
	}
	a.on.Store(file != nil)
}
