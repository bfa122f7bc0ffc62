package sed

import (
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

// input is several files as one run of lines. It reads ahead only when it is
// asked whether a line is the last, so `sed 1q` takes one record of a stream.
type input struct {
	p     *proc.Proc
	names []string
	delim byte

	name    string
	scanner *proc.Scanner
	done    func()
	failed  bool
}

// statusBadInput is that of a file that could not be read.
const statusBadInput = 2

func (in *input) fail(err error) {
	if err != nil {
		in.p.Fail(err)
		in.p.Status, in.failed = statusBadInput, true
	}
}

func (in *input) more() bool {
	for in.scanner == nil || !in.scanner.More() {
		if in.close(); len(in.names) == 0 || in.p.Err() != nil {
			return false
		}
		source, done, err := in.p.Open(in.names[0])
		if in.fail(err); err == nil {
			in.name, in.scanner, in.done = in.names[0], in.p.Scan(source, in.delim), done
		}
		in.names = in.names[1:]
	}
	return true
}

func (in *input) next() (line []byte, terminated, ok bool) {
	for in.more() {
		if line, ok := in.scanner.Line(); ok {
			return line, !in.scanner.Unterminated, true
		}
	}
	return nil, false, false
}

func (in *input) close() {
	if in.scanner != nil {
		in.fail(in.scanner.Err)
		in.scanner.Release()
		in.done()
		in.scanner = nil
	}
}
