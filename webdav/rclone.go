package webdav

import (
	"net/http"
	"strings"
)

// rclone needs two answers that would be wrong for other clients.

func (q *request) fromRclone() bool { return strings.HasPrefix(q.header("User-Agent"), "rclone/") }

// unknownLength is rclone's length for a file that only reading would measure.
// With a nominal one it takes every transfer for corrupt, and repeats it.
const unknownLength = -1

// unrepeated returns the failure of an action. rclone repeats a PUT ten times
// for a 5xx, although an action that timed out may have happened.
func (q *request) unrepeated(err error) error {
	if q.fromRclone() && statusOf(err) >= http.StatusInternalServerError {
		return &refusal{status: http.StatusFailedDependency, cause: err}
	}
	return err
}
