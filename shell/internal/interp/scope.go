package interp

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

// scope holds what local variables hide, to put it back when they end.
type scope struct {
	function bool // else it is of the assignments before a command
	hidden   map[string]*variable
}

// store puts v, or nothing, under name, and returns what was there.
func (r *runner) store(name string, v *variable) *variable {
	if generation := r.generation.Load(); r.ownVars != generation {
		r.vars, r.ownVars = maps.Clone(r.vars), generation
	}
	old := r.vars[name]
	if r.vars[name] = v; v == nil {
		delete(r.vars, name)
	}
	return old
}

// replaceVar is store for a variable whose predecessor is gone for good.
func (r *runner) replaceVar(name string, v *variable) {
	r.charge(v.weight() - r.store(name, v).weight())
}

// shadow makes v the variable of that name until s ends.
func (r *runner) shadow(s *scope, name string, v *variable) {
	if _, local := s.hidden[name]; local {
		r.replaceVar(name, v)
		return
	}
	if s.hidden == nil {
		s.hidden = map[string]*variable{}
	}
	s.hidden[name] = r.store(name, v)
	r.charge(v.weight())
}

func (r *runner) restore(s *scope) {
	for name, v := range s.hidden {
		r.charge(-r.store(name, v).weight())
	}
}

func (r *runner) within(s *scope, f func()) {
	r.scopes = append(r.scopes, s)
	f()
	r.scopes = r.scopes[:len(r.scopes)-1]
	r.restore(s)
}

// functionScope returns the scope of the function that is running, or nil.
func (r *runner) functionScope() *scope {
	for _, s := range slices.Backward(r.scopes) {
		if s.function {
			return s
		}
	}
	return nil
}

// resolve follows name references.
func (r *runner) resolve(name string) string {
	const most = 16
	for range most {
		v := r.vars[name]
		if !v.is(attrReference) || v.text == "" {
			break
		}
		name = v.text
	}
	return name
}

// lookup finds a variable or a special parameter, other than $@ and $*.
func (r *runner) lookup(name string) *variable {
	v := r.vars[name]
	if v.is(attrReference) {
		return r.vars[r.resolve(name)]
	}
	if v != nil {
		return v
	}
	number := func(n int) *variable { return scalarOf(strconv.Itoa(n)) }
	switch name {
	case "?":
		return number(r.status)
	case "#":
		return number(len(r.params))
	case "$", "BASHPID", "OPTIND":
		return number(1)
	case "!":
		if r.lastJob != 0 {
			return number(r.lastJob)
		}
	case "-":
		return scalarOf(r.optionLetters())
	case "0":
		return scalarOf(r.name)
	case "RANDOM":
		return number(rand.IntN(1 << 15))
	case "SECONDS":
		return number(int(time.Since(r.session.started) / time.Second))
	case "EPOCHSECONDS":
		return number(int(time.Now().Unix()))
	case "FUNCNAME":
		names := slices.Clone(r.calls)
		slices.Reverse(names)
		return arrayOf(names)
	case "PIPESTATUS":
		v = arrayOf([]string{strconv.Itoa(r.status)})
		for i, status := range r.pipeStatus {
			v.put(key{index: i}, strconv.Itoa(status))
		}
		return v
	}
	if isDigits(name) {
		if n, _ := strconv.Atoi(name); n > 0 && n <= len(r.params) {
			return scalarOf(r.params[n-1])
		}
	}
	return nil
}

func isDigits(s string) bool {
	return s != "" && s[0] >= '0' && s[0] <= '9' && strings.Trim(s, "0123456789") == ""
}

func (r *runner) get(name string) string {
	s, _ := r.lookup(name).scalar()
	return s
}

// edit lets f change the variable of exactly that name, even a read-only one.
func (r *runner) edit(name string, f func(*variable)) {
	v, generation := r.vars[name], r.generation.Load()
	before := v.weight()
	if v == nil || v.generation != generation {
		if v == nil {
			v = new(variable)
		}
		v = v.clone()
		v.generation = generation
		r.store(name, v)
	}
	f(v)
	r.charge(v.weight() - before)
}

// change is edit for an assignment.
func (r *runner) change(name string, f func(*variable)) {
	if name = r.resolve(name); r.vars[name].is(attrReadOnly) {
		r.abandon("%s: readonly variable", name)
	}
	if r.flow != flowOn {
		return
	}
	r.edit(name, func(v *variable) {
		if f(v); r.has(optAllExport) {
			v.attrs |= attrExported
		}
	})
}

func (r *runner) set(name, value string) { r.setAt(name, firstKey, value, false) }

// setAt assigns or appends to an element, as the variable's attributes have it.
func (r *runner) setAt(name string, k key, value string, appending bool) {
	v := r.vars[r.resolve(name)]
	old := ""
	if appending {
		old, _ = v.at(k)
	}
	switch {
	case v.is(attrInteger):
		value = strconv.FormatInt(r.evaluate(old)+r.evaluate(value), 10)
	case !r.session.budget.Fits(len(old) + len(value)):
		return
	case v.is(attrLower):
		value = old + strings.ToLower(value)
	case v.is(attrUpper):
		value = old + strings.ToUpper(value)
	default:
		value = old + value
	}
	r.change(name, func(v *variable) {
		if k != firstKey {
			v.toArray(attrIndexed)
		}
		v.put(k, value)
	})
}

// setArray replaces a variable's value with an indexed array.
func (r *runner) setArray(name string, list []string) {
	r.change(name, func(v *variable) {
		filled := arrayOf(list)
		filled.generation, filled.attrs = v.generation, v.attrs&^attrAssociative|attrIndexed
		*v = *filled
	})
}

func (r *runner) setFunc(name string, f *function) {
	if generation := r.generation.Load(); r.ownFuncs != generation {
		funcs := make(map[string]*function, len(r.funcs)+1)
		maps.Copy(funcs, r.funcs)
		r.funcs, r.ownFuncs = funcs, generation
	}
	if f == nil {
		delete(r.funcs, name)
		return
	}
	if r.funcs[name] == nil {
		r.charge(treeWeight * int(f.body.End().Offset()-f.body.Pos().Offset()))
	}
	r.funcs[name] = f
}

// Environ implements [proc.Shell].
func (r *runner) Environ() (list []string) {
	for name, v := range r.vars {
		if v.is(attrExported) && v.set && !v.isArray() {
			list = append(list, name+"="+v.text)
		}
	}
	slices.Sort(list)
	return list
}

// Getenv implements [proc.Shell].
func (r *runner) Getenv(name string) string {
	if v := r.vars[name]; v.is(attrExported) {
		return v.text
	}
	return ""
}
