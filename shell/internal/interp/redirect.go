package interp

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

const maxDescriptor = 255

// redirect applies redirections until the end of the statement.
func (r *runner) redirect(list []*syntax.Redirect) (ok bool) {
	for _, rd := range list {
		err := r.redirectOne(rd)
		if r.flow != flowOn {
			return false
		}
		if err != nil {
			r.warn(err)
			r.lostWrite = true
			return false
		}
	}
	return true
}

func (r *runner) redirectOne(rd *syntax.Redirect) error {
	d, both, err := r.target(rd)
	if err != nil || r.flow != flowOn {
		return err
	}
	n := 1
	switch rd.Op {
	case syntax.RdrIn, syntax.RdrInOut, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		n = 0
	}
	if rd.N != nil {
		number := rd.N.Value
		if name, ok := strings.CutPrefix(strings.TrimSuffix(number, "}"), "{"); ok {
			if d != nil {
				n = r.freeDescriptor()
				r.replace(n, d)
				r.set(name, strconv.Itoa(n))
				return nil
			}
			number = r.get(name)
		}
		if n, err = strconv.Atoi(number); err != nil || n < 0 || n > maxDescriptor {
			r.release(d, true)
			return badDescriptor(number)
		}
	}
	if r.displace(n, d); both {
		r.displace(2, d.retain())
	}
	return nil
}

func badDescriptor(name string) error { return proc.PathError(name, syscall.EBADF, "") }

// target opens what a redirection leads to; nil closes. both is whether it takes
// standard error too.
func (r *runner) target(rd *syntax.Redirect) (d *descriptor, both bool, err error) {
	switch rd.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return &descriptor{in: proc.Text([]byte(r.document(rd)))}, false, nil
	case syntax.WordHdoc:
		return &descriptor{in: proc.Text([]byte(r.text(rd.Word) + "\n"))}, false, nil
	}
	names := r.fields(rd.Word)
	if len(names) != 1 || r.flow != flowOn {
		return nil, false, errors.New("ambiguous redirect")
	}
	name, flag := names[0], proc.Truncate
	switch rd.Op {
	case syntax.DplIn, syntax.DplOut:
		if name == "-" {
			return nil, false, nil
		}
		n, err := strconv.Atoi(name)
		if err != nil && rd.Op == syntax.DplOut && rd.N == nil {
			both = true
			break
		}
		if err != nil || r.descriptor(n) == nil {
			return nil, false, badDescriptor(name)
		}
		return r.descriptor(n).retain(), false, nil
	case syntax.RdrIn:
		flag = os.O_RDONLY
	case syntax.RdrInOut:
		flag = os.O_RDWR | os.O_CREATE
	case syntax.AppOut, syntax.AppAll:
		flag = proc.Append
	}
	path := proc.Abs(r.dir, name)
	if flag == proc.Truncate && rd.Op != syntax.RdrClob && r.has(optNoClobber) {
		if info, err := r.fs.Stat(r.ctx, path); err == nil && info.Content == vfs.ContentStored {
			return nil, false, fmt.Errorf("%s: cannot overwrite existing file", path)
		}
	}
	d, err = r.open(path, flag)
	return d, both || rd.Op == syntax.RdrAll || rd.Op == syntax.AppAll, err
}

func (r *runner) open(path string, flag int) (*descriptor, error) {
	if n, ok := proc.DescriptorAt(path); ok {
		if d := r.descriptor(n); d != nil {
			return d.retain(), nil
		}
		return nil, badDescriptor(path)
	}
	if in := proc.DeviceAt(path); in != nil {
		return &descriptor{in: in, out: proc.Discard{}}, nil
	}
	f, err := proc.OpenFile(r.ctx, r.fs, path, flag, 0o644, r.session.budget.File)
	if err != nil {
		return nil, err
	}
	return &descriptor{in: &f.Input, out: f, close: f.Close}, nil
}

// document expands a here-document.
func (r *runner) document(rd *syntax.Redirect) string {
	if rd.Hdoc == nil {
		return ""
	}
	delimiter := rd.Word.Lit()
	e := expansion{r: r}
	for i, part := range rd.Hdoc.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			e.part(part, inDocument)
			continue
		}
		text := lit.Value
		if rd.Op == syntax.DashHdoc {
			lines := strings.Split(text, "\n")
			for n := range lines {
				if n > 0 || i == 0 {
					lines[n] = strings.TrimLeft(lines[n], "\t")
				}
			}
			text = strings.Join(lines, "\n")
		}
		if delimiter == "" || strings.Contains(delimiter, `\`) {
			e.add(text, true)
		} else {
			e.literal(text, inDocument)
		}
	}
	return e.join(nil)
}
