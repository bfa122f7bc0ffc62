package toolkit

import (
	"io"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// maxScript bounds what is parsed, and with it the depth of the parser's stack.
const maxScript = 256 << 10

// script judges every command of a script before any runs. lookup gives the
// shell's variables, and is nil where they are not known.
func (g guard) script(source, dir string, lookup func(name string) (string, bool)) error {
	if g.depth++; g.depth > 16 || len(source) > maxScript {
		return errorf(InvalidInput, "the command is over %d bytes or nested too deeply to check; use write for long content", maxScript)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		// The shell reports it, and runs nothing.
		return nil
	}
	r := reading{guard: g, dir: dir, lookup: lookup, vars: map[string]string{}, refused: new(error)}
	syntax.Walk(file, r.visit)
	return *r.refused
}

// reading follows a script from top to bottom, with what can be told of its
// working directory and variables.
type reading struct {
	guard   guard
	dir     string
	lookup  func(string) (string, bool)
	vars    map[string]string
	refused *error
}

func (r *reading) visit(node syntax.Node) bool {
	if *r.refused != nil {
		return false
	}
	switch node := node.(type) {
	case *syntax.Subshell:
		return r.apart(node.Stmts)
	case *syntax.CmdSubst:
		return r.apart(node.Stmts)
	case *syntax.WordIter:
		r.vars[node.Name.Value] = unknown
	case *syntax.Assign:
		if node.Name != nil {
			value := unknown
			if node.Value != nil && !node.Append {
				value = strings.Join(r.fields(node.Value), " ")
			}
			r.vars[node.Name.Value] = value
		}
	case *syntax.CallExpr:
		var args []string
		for _, word := range node.Args {
			args = append(args, r.fields(word)...)
		}
		r.call(args)
	}
	return true
}

func (r *reading) apart(stmts []*syntax.Stmt) bool {
	inner := *r
	inner.vars = maps.Clone(r.vars)
	syntax.Walk(&syntax.Block{Stmts: stmts}, inner.visit)
	return false
}

func (r *reading) call(args []string) {
	if len(args) == 0 {
		return
	}
	switch _, operands := splitFlags(args[1:]); args[0] {
	case "cd", "pushd", "popd":
		if len(operands) == 1 && operands[0] != "-" {
			r.dir = from(r.dir, operands[0])
		} else {
			r.dir = unknown
		}
	case "read", "mapfile":
		for _, name := range operands {
			r.vars[name] = unknown
		}
	case "source", ".":
		r.lookup = nil
	default:
		*r.refused = r.guard.command(args, r.dir)
	}
}

// fields expands a word without running anything or matching any glob. Only plain
// variables are expanded, so that a short word cannot take much memory.
func (r *reading) fields(word *syntax.Word) []string {
	plain := true
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ProcSubst, *syntax.ArithmExp:
			plain = false
		case *syntax.ParamExp:
			plain = plain && node.Repl == nil && node.Index == nil && node.Slice == nil && !node.Excl
		}
		return plain
	})
	if !plain {
		return []string{unknown}
	}
	fields, err := expand.Fields(&expand.Config{
		Env: expand.FuncEnviron(r.variable),
		CmdSubst: func(w io.Writer, _ *syntax.CmdSubst) error {
			_, err := io.WriteString(w, unknown)
			return err
		},
	}, word)
	if err != nil || slices.ContainsFunc(fields, func(field string) bool { return len(field) > maxScript }) {
		return []string{unknown}
	}
	return fields
}

func (r *reading) variable(name string) string {
	value, assigned := r.vars[name]
	switch {
	case name == "IFS":
		return " \t\n"
	case assigned && len(value) <= 4096:
		return value
	case name == "PWD":
		return r.dir
	// Whoever writes ~ means a real home, not the temp folder that stands in for it.
	case name == "HOME" || strings.HasPrefix(name, "HOME "):
		return "/~"
	case assigned || r.lookup == nil || !syntax.ValidName(name):
		return unknown
	}
	value, _ = r.lookup(name)
	return value
}
