package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/jq"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("jq", 2, "c|compact-output r|raw-output j|join-output raw-output0 a|ascii-output S|sort-keys tab indent= M|monochrome-output "+
		"n|null-input R|raw-input s|slurp e|exit-status f|from-file arg== argjson== slurpfile== rawfile== args jsonargs unbuffered", jqCommand)
}

// The statuses of jq, beside 2 for bad usage or input.
const (
	jqFalse    = 1
	jqCompile  = 3
	jqNoOutput = 4
	jqRuntime  = 5
)

type jqRun struct {
	p       *proc.Proc
	f       flags.Set
	order   *jq.Order
	encoder jq.Encoder
	raw     bool
	end     string
	file    any // the name of the input
	verdict int // what -e makes of the last output
}

func jqCommand(p *proc.Proc, f flags.Set) error {
	j := &jqRun{p: p, f: f, order: jq.NewOrder(), raw: f.Has("r", "j", "raw-output0"), verdict: jqNoOutput}
	indent, err := f.Count("indent", 2)
	if err != nil || indent > 7 {
		return errors.New("--indent takes a number from 0 to 7")
	}
	j.end = map[string]string{"": "\n", "raw-output0": "\x00"}[f.Last("j", "raw-output0")]
	j.encoder = jq.Encoder{ASCII: f.Has("a"), Indent: map[string]string{"": "       "[:indent], "tab": "\t"}[cmp.Or(f.Last("c"), f.Last("tab"))]}
	if !f.Has("S") {
		j.encoder.Order = j.order
	}
	source, files := ".", f.Operands
	if len(files) > 0 {
		source, files = files[0], files[1:]
	}
	if f.Has("f") {
		data, err := p.ReadFile(source)
		if source = string(data); err != nil {
			return err
		}
	}
	defer jq.WatchHeap(p.Budget.Memory, func() { p.Budget.Kill(proc.ErrMemory) })()
	names, values, err := j.variables(&files)
	if err != nil {
		return err
	}
	inputs := &jqInputs{run: j, names: proc.OrStdin(files), done: func() {}}
	defer func() { inputs.done() }()
	code, err := jq.Compile(source, j.order,
		gojq.WithVariables(names), gojq.WithEnvironLoader(p.Shell.Environ), gojq.WithInputIter(inputs),
		gojq.WithFunction("input_filename", 0, 0, func(any, []any) any { return j.file }),
		gojq.WithFunction("stderr", 0, 0, func(v any, _ []any) any { j.complain(v, ""); return v }))
	if err != nil {
		p.Trouble = jqCompile
		return err
	}
	var each gojq.Iter = inputs
	if f.Has("n") {
		each = gojq.NewIter[any](nil)
	}
	for v, ok := each.Next(); ok; v, ok = each.Next() {
		if err, _ = v.(error); err == nil {
			err = j.print(code.RunWithContext(p.Ctx, v, values...))
		}
		if err != nil {
			return err
		}
	}
	if f.Has("e") && p.Status == 0 {
		p.Status = j.verdict
	}
	return nil
}

func (j *jqRun) decodeAll(data []byte) (values []any, err error) {
	in := proc.Text(data)
	d := jq.NewDecoder(func() ([]byte, error) { return in.Next(j.p.Ctx) }, j.order)
	for values = []any{}; ; {
		v, err := d.Decode()
		if errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
}

func (j *jqRun) argument(kind, text string) (any, error) {
	data := []byte(text)
	if strings.HasSuffix(kind, "file") {
		var err error
		if data, err = j.p.ReadFile(text); err != nil {
			return nil, err
		}
	}
	if kind == "arg" || kind == "args" || kind == "rawfile" {
		return string(data), nil
	}
	values, err := j.decodeAll(data)
	if kind == "slurpfile" {
		return values, err
	}
	if err != nil || len(values) != 1 {
		return nil, fmt.Errorf("invalid JSON text passed to --%s", kind)
	}
	return values[0], nil
}

// variables reads --arg and its kin. Under --args the operands are no files.
func (j *jqRun) variables(operands *[]string) (names []string, values []any, err error) {
	named, positional := map[string]any{}, []any{}
	for _, flag := range j.f.Flags {
		if slices.Contains([]string{"arg", "argjson", "slurpfile", "rawfile"}, flag.Name) {
			if named[flag.Value], err = j.argument(flag.Name, flag.Second); err != nil {
				return nil, nil, err
			}
			names, values = append(names, "$"+flag.Value), append(values, named[flag.Value])
		}
	}
	if kind := j.f.Last("args", "jsonargs"); kind != "" {
		for _, text := range *operands {
			v, err := j.argument(kind, text)
			if err != nil {
				return nil, nil, err
			}
			positional = append(positional, v)
		}
		*operands = nil
	}
	return append(names, "$ARGS"), append(values, map[string]any{"positional": positional, "named": named}), nil
}

// complain writes a string as it is, and any other value as JSON and then end.
func (j *jqRun) complain(v any, end string) {
	text, isString := v.(string)
	if !isString {
		text, _ = (&jq.Encoder{Order: j.order}).Text(v)
		text += end
	}
	j.p.Flush()
	_ = j.p.Stderr.Write(j.p.Ctx, []byte(text))
}

func (j *jqRun) print(results gojq.Iter) error {
	p := j.p
	emit := func(piece []byte) error { p.Put(piece); return p.Err() }
	for v, ok := results.Next(); ok && p.Err() == nil; v, ok = results.Next() {
		if halt, halted := v.(*gojq.HaltError); halted {
			if p.Status = halt.ExitCode() & 0xff; halt.Value() != nil {
				j.complain(halt.Value(), "\n")
			}
			return proc.ErrDone
		}
		if err, failed := v.(error); failed {
			p.Fail(fmt.Errorf("error: %s", strings.TrimPrefix(err.Error(), "error: ")))
			p.Status = jqRuntime
			break
		}
		if s, isString := v.(string); isString && j.raw && !j.encoder.ASCII {
			p.Print(s)
		} else if err := j.encoder.Encode(v, emit); err != nil {
			return err
		}
		if j.verdict = 0; v == nil || v == false {
			j.verdict = jqFalse
		}
		p.Print(j.end)
	}
	return p.Err()
}

// jqInputs gives the values of the operands, to the command and to `inputs`.
type jqInputs struct {
	run     *jqRun
	names   []string
	next    func() (any, error) // nil between files
	done    func()
	slurped bool
}

func (in *jqInputs) Next() (any, bool) {
	if !in.run.f.Has("s") {
		return in.value()
	}
	if in.slurped {
		return nil, false
	}
	in.slurped = true
	all := []any{}
	var text strings.Builder
	for v, ok := in.value(); ok; v, ok = in.value() {
		if _, failed := v.(error); failed {
			return v, true
		}
		if all = append(all, v); in.run.f.Has("R") {
			text.WriteString(v.(string))
		}
	}
	if in.run.f.Has("R") {
		return text.String(), true
	}
	return all, true
}

func (in *jqInputs) value() (any, bool) {
	for in.next != nil || len(in.names) > 0 {
		if in.next == nil {
			in.run.p.Fail(in.open(in.names[0]))
			in.names = in.names[1:]
			continue
		}
		v, err := in.next()
		if err == nil {
			return v, true
		}
		in.done()
		if in.next, in.done = nil, func() {}; !errors.Is(err, io.EOF) {
			return err, true
		}
	}
	return nil, false
}

func (in *jqInputs) open(name string) error {
	j := in.run
	source, done, err := j.p.Open(name)
	if err != nil {
		return err
	}
	if in.done = done; name != "-" {
		j.file = name
	}
	read := func() ([]byte, error) { return j.p.Read(source) }
	switch lines := j.p.Scan(source, '\n'); {
	case !j.f.Has("R"):
		in.next = jq.NewDecoder(read, j.order).Decode
	case j.f.Has("s"):
		in.next = func() (any, error) { chunk, err := read(); return string(chunk), err }
	default:
		in.next = func() (any, error) {
			if line, ok := lines.Line(); ok {
				return string(line), nil
			}
			return nil, cmp.Or(lines.Err, io.EOF)
		}
	}
	return nil
}
