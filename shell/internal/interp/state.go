package interp

import (
	"maps"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// State is what a shell keeps between scripts. It is never changed, so any
// number of scripts can start from one.
type State struct {
	dir   string
	vars  map[string]*variable
	funcs map[string]*function
}

type function struct {
	body     *syntax.Stmt
	exported bool
}

// NewState returns the state of a new shell.
func NewState(dir string, uid uint32, env map[string]string) *State {
	s := &State{dir: dir, vars: make(map[string]*variable, 8)}
	user := &variable{text: strconv.FormatUint(uint64(uid), 10), set: true, attrs: attrReadOnly}
	s.vars["UID"], s.vars["EUID"], s.vars["HOME"] = user, user, defaultHome
	for name, value := range env {
		s.vars[name] = &variable{text: value, set: true, attrs: attrExported}
	}
	s.vars["PWD"] = &variable{text: dir, set: true, attrs: attrExported}
	s.vars["IFS"] = defaultIFS
	return s
}

var (
	defaultHome = &variable{text: "/", set: true}
	defaultIFS  = &variable{text: " \t\n", set: true}
)

// Dir returns the working directory.
func (s *State) Dir() string { return s.dir }

// Var returns the value of a variable.
func (s *State) Var(name string) (string, bool) { return s.vars[name].scalar() }

// Merge returns s with the changes that led from before to after, so that a
// long script does not undo what others did while it ran.
func (s *State) Merge(before, after *State) *State {
	if s == before {
		return after
	}
	merged := &State{dir: s.dir, vars: mergeMaps(s.vars, before.vars, after.vars), funcs: mergeMaps(s.funcs, before.funcs, after.funcs)}
	if after.dir != before.dir {
		merged.dir = after.dir
	}
	return merged
}

func mergeMaps[V comparable](into, before, after map[string]V) map[string]V {
	merged := make(map[string]V, len(into))
	maps.Copy(merged, into)
	for name := range before {
		if _, kept := after[name]; !kept {
			delete(merged, name)
		}
	}
	for name, v := range after {
		if before[name] != v {
			merged[name] = v
		}
	}
	return merged
}
