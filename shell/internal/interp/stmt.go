package interp

import (
	"fmt"
	"slices"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func (r *runner) stmts(list []*syntax.Stmt) {
	for _, s := range list {
		if r.stmt(s); r.flow != flowOn {
			return
		}
	}
}

func (r *runner) stmt(s *syntax.Stmt) {
	switch {
	case !r.nest():
	case s.Background:
		r.background(s)
	default:
		r.foreground(s)
	}
	r.nesting--
}

func (r *runner) foreground(s *syntax.Stmt) {
	if s.Negated {
		r.tested(func() { r.redirected(s) })
		if r.flow == flowOn {
			r.status = statusOf(r.status != 0)
		}
		return
	}
	if own := r.redirected(s); own && r.status != 0 && !r.testing && r.flow == flowOn {
		if r.trap("ERR"); r.has(optErrExit) {
			r.flow = flowExit
		}
	}
}

// tested runs f as a condition, whose failure does not end a script under set -e.
func (r *runner) tested(f func()) {
	outer := r.testing
	r.testing = true
	f()
	r.testing = outer
}

// redirected runs a statement's command within its redirections. It reports
// whether the status is the statement's own, and not that of one inside it.
func (r *runner) redirected(s *syntax.Stmt) (own bool) {
	var undo []displaced
	outer := r.undo
	r.undo = &undo
	own, piped := true, false
	switch cmd := s.Cmd.(type) {
	case nil:
		r.call(&syntax.CallExpr{}, s.Redirs)
	case *syntax.CallExpr:
		r.call(cmd, s.Redirs)
	default:
		if r.redirect(s.Redirs) {
			own, piped = r.compound(cmd), isPipe(cmd)
		}
	}
	r.undo = outer
	if !r.unredirect(undo) {
		own = true
	}
	if own && !piped {
		r.pipeStatus = nil
	}
	return own
}

func (r *runner) compound(cmd syntax.Command) (own bool) {
	switch cmd := cmd.(type) {
	case *syntax.Block:
		r.stmts(cmd.Stmts)
	case *syntax.Subshell:
		child := r.subshell()
		r.status = child.live(func() { child.stmts(cmd.Stmts) })
		return true
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			r.pipeline(cmd)
			return true
		}
		r.tested(func() { r.stmt(cmd.X) })
		if (r.status == 0) == (cmd.Op == syntax.AndStmt) {
			r.stmt(cmd.Y)
		}
	case *syntax.IfClause:
		r.ifClause(cmd)
	case *syntax.WhileClause:
		r.loop(cmd.Do, func() bool { return r.holds(cmd.Cond) != cmd.Until })
	case *syntax.ForClause:
		r.forClause(cmd)
	case *syntax.CaseClause:
		r.caseClause(cmd)
	case *syntax.FuncDecl:
		r.setFunc(cmd.Name.Value, &function{body: cmd.Body})
		r.status = 0
	case *syntax.TimeClause:
		r.timeClause(cmd)
	default:
		r.clause(cmd)
		return true
	}
	return false
}

// clause runs the commands that are syntax but hold no statements.
func (r *runner) clause(cmd syntax.Command) {
	status := 0
	err := r.attempt(func() {
		switch cmd := cmd.(type) {
		case *syntax.ArithmCmd:
			status = statusOf(r.arithmetic(cmd.X) != 0)
		case *syntax.LetClause:
			for _, expr := range cmd.Exprs {
				status = statusOf(r.arithmetic(expr) != 0)
			}
		case *syntax.TestClause:
			status = r.testClause(cmd.X)
		case *syntax.DeclClause:
			status = r.declClause(cmd)
		default:
			r.abandon("coproc is not supported")
		}
	})
	if err != nil {
		r.warn(err)
	} else if r.flow == flowOn {
		r.status = status
	}
}

func (r *runner) holds(condition []*syntax.Stmt) bool {
	r.tested(func() { r.stmts(condition) })
	return r.status == 0
}

func (r *runner) ifClause(c *syntax.IfClause) {
	for ; c != nil && r.flow == flowOn; c = c.Else {
		if len(c.Cond) == 0 || r.holds(c.Cond) {
			r.stmts(c.Then)
			return
		}
	}
	if r.flow == flowOn {
		r.status = 0
	}
}

// loop runs body for as long as next allows.
func (r *runner) loop(body []*syntax.Stmt, next func() bool) {
	r.loops++
	status := 0
	for !r.stopped() && (next() || r.flow != flowOn) {
		if r.flow == flowOn {
			r.stmts(body)
		}
		status = r.status
		if r.flow != flowBreak && r.flow != flowContinue {
			continue
		}
		if r.levels--; r.levels > 0 {
			break
		}
		left := r.flow == flowBreak
		if r.flow = flowOn; left {
			break
		}
	}
	if r.loops--; r.flow == flowOn {
		r.status = status
	}
}

func (r *runner) forClause(c *syntax.ForClause) {
	switch loop := c.Loop.(type) {
	case *syntax.CStyleLoop:
		step := loop.Init
		r.loop(c.Do, func() bool {
			r.arithmetic(step)
			step = loop.Post
			return loop.Cond == nil || r.arithmetic(loop.Cond) != 0
		})
	case *syntax.WordIter:
		if c.Select {
			r.abandon("select is not supported")
			return
		}
		items := r.params
		if loop.InPos.IsValid() {
			items = r.fields(loop.Items...)
		}
		weight := weightOf(items)
		r.charge(weight)
		r.loop(c.Do, func() bool {
			if len(items) == 0 {
				return false
			}
			r.set(loop.Name.Value, items[0])
			items = items[1:]
			return true
		})
		r.charge(-weight)
	}
}

func (r *runner) caseClause(c *syntax.CaseClause) {
	subject := r.text(c.Word)
	ran, falling := false, false
	for _, item := range c.Items {
		if !falling && !slices.ContainsFunc(item.Patterns, func(w *syntax.Word) bool { return r.matches(w, subject) }) {
			continue
		}
		r.stmts(item.Stmts)
		ran, falling = len(item.Stmts) > 0, item.Op == syntax.Fallthrough
		if item.Op == syntax.Break {
			break
		}
	}
	if !ran && r.flow == flowOn {
		r.status = 0
	}
}

func (r *runner) timeClause(c *syntax.TimeClause) {
	start := time.Now()
	if c.Stmt != nil {
		r.stmt(c.Stmt)
	}
	took := time.Since(start)
	if c.PosixFormat {
		r.printError(fmt.Sprintf("real %.2f\n", took.Seconds()))
	} else {
		r.printError(fmt.Sprintf("\nreal\t%dm%.3fs\n", took/time.Minute, (took % time.Minute).Seconds()))
	}
}

// capture runs a command substitution.
func (r *runner) capture(list []*syntax.Stmt) []byte {
	child := r.subshell()
	if !r.has(optInheritErrExit) {
		child.options &^= optErrExit
	}
	out := newCapture(&r.session.budget)
	child.replace(1, out.descriptor())
	r.status = child.live(func() {
		child.status = r.status
		if len(list) == 1 && list[0].Cmd == nil && len(list[0].Redirs) == 1 && list[0].Redirs[0].Op == syntax.RdrIn {
			child.undo = new([]displaced)
			if child.redirect(list[0].Redirs) {
				child.run(Command{Run: func(p *proc.Proc) error { return p.Copy(p.Stdin) }}, []string{shellName})
			}
			child.unredirect(*child.undo)
			return
		}
		child.stmts(list)
	})
	r.captured = r.status
	return out.wait()
}
