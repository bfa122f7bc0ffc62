package shell

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// The exit codes of a script that was ended.
const (
	StatusTimedOut    = 124 // by Limits.Time or the context's deadline
	StatusInterrupted = 130 // by cancelling the context
	StatusKilled      = 137 // by any other limit or cause
)

// Result is what a script gave.
type Result struct {
	Stdout, Stderr []byte
	ExitCode       int
}

// Text returns standard output as it is.
func (r Result) Text() string { return string(r.Stdout) }

// Lines returns the lines of standard output, without their LF or CRLF.
func (r Result) Lines() (lines []string) {
	for line := range strings.Lines(r.Text()) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	return lines
}

// JSON decodes standard output into v, as [json.Unmarshal] does.
func (r Result) JSON(v any) error { return json.Unmarshal(r.Stdout, v) }

// ShellError is a script that exited with a non-zero status, or was ended.
type ShellError struct { //nolint:revive // the bindings have it under this name too
	Result
	// Err is why the script was ended, such as [ErrTime] or [context.Canceled].
	// It is nil if the script exited by itself.
	Err error
}

func (e *ShellError) Error() string {
	if e.Err != nil {
		return "script stopped: " + e.Err.Error()
	}
	const most = 500
	reason := bytes.TrimSpace(e.Stderr)
	if len(reason) == 0 {
		return fmt.Sprintf("exit status %d", e.ExitCode)
	}
	return fmt.Sprintf("exit status %d: %s", e.ExitCode, bytes.ToValidUTF8(reason[max(len(reason)-most, 0):], nil))
}

func (e *ShellError) Unwrap() error { return e.Err }
