package bridge

// briefWrite is the most that is written on the thread of a caller with a queue.
const briefWrite = 64 << 10

// worthTrying reports whether a call may be tried on its caller's thread, where
// the filesystem refuses whatever would wait. A caller with a queue may have an
// event loop to get back to, so its work must have a small bound too.
func worthTrying(c *call, op string) bool {
	switch target, _ := lookup[target](c.target); t := target.(type) {
	case *file:
		return c.private && t.atHand
	case *filesystem:
		switch op {
		case "stat", "lstat", "exists", "readlink", "realpath", "mkdir":
			return true
		case "write":
			return c.private || len(c.data) <= briefWrite
		case "read", "open", "list", "remove":
			return c.private
		}
	}
	return false
}
