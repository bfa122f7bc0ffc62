package providerhttp

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
)

var errRecordTooLong = errors.New("record too long")

// readLines emits each line that is not empty: empty ones are keep-alives.
func readLines(r io.Reader, limit int64, emit func([]byte) error) error {
	record := func(line []byte) error {
		switch line = bytes.TrimSuffix(line, []byte("\r")); {
		case len(line) == 0:
			return nil
		case int64(len(line)) > limit:
			return errRecordTooLong
		}
		return emit(line)
	}
	rest, err := eachLine(r, "\n", limit, record)
	if err != nil {
		return err
	}
	return record(rest)
}

// readEvents emits the data of each server-sent event. A record is one line, so
// the lines of an event are joined by spaces, which keeps JSON valid. An event
// that the stream ends in the middle of is dropped, as the standard says.
func readEvents(r io.Reader, limit int64, emit func([]byte) error) error {
	var data []byte // each line so far, after a space
	_, err := eachLine(r, "\r\n", limit, func(line []byte) error {
		if len(line) == 0 {
			event := data
			if data = data[:0]; len(event) <= 1 {
				return nil
			}
			return emit(event[1:])
		}
		if field, value, _ := bytes.Cut(line, []byte(":")); string(field) == "data" {
			data = append(append(data, ' '), bytes.TrimPrefix(value, []byte(" "))...)
		}
		if int64(len(data)-1) > limit {
			return errRecordTooLong
		}
		return nil
	})
	return err
}

// lineOverhead is room beside a record for a field's name, or for a comment.
const lineOverhead = 4096

// eachLine calls fn with each line that one of the bytes in ends finishes, as
// soon as that byte arrives, and returns the unfinished rest. bufio.ScanLines
// would pass that rest off as a line even when the connection broke.
func eachLine(r io.Reader, ends string, limit int64, fn func([]byte) error) (rest []byte, err error) {
	searched, afterCR, first := 0, false, true
	trim := func(line []byte) []byte {
		if first {
			first = false
			return bytes.TrimPrefix(line, byteOrderMark)
		}
		return line
	}
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 32<<10), math.MaxInt)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		start := 0
		if afterCR && len(data) > 0 && data[0] == '\n' {
			start = 1
		}
		searched = max(searched, start)
		if i := bytes.IndexAny(data[searched:], ends); i >= 0 {
			end := searched + i
			searched, afterCR = 0, data[end] == '\r'
			return end + 1, trim(data[start:end]), nil
		}
		if searched = len(data); int64(searched) > limit+lineOverhead {
			return 0, nil, errRecordTooLong
		}
		if atEOF {
			rest = trim(data[start:])
		}
		return 0, nil, nil
	})
	for lines.Scan() {
		if err := fn(lines.Bytes()); err != nil {
			return nil, err
		}
	}
	return rest, lines.Err()
}
