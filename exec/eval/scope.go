package eval

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Scope is what the expressions of one execution may use besides their input.
type Scope struct {
	Env    *functions.Env
	Params []*types.Column
	// Subplan returns the kernel for a Subplan node. It is given every row, NULL arguments or not.
	Subplan func(e *expr.Expr, args []*Expr) functions.Kernel

	clock, restartedAt uint64 // counts bindings
	knowsFormats       bool
	formats            types.Formats

	// The rest describes what has been compiled so far.
	visible   []declaration
	uses      []*Variable
	volatiles int
}

// Outdated reports whether a setting has changed that what has been compiled may have learnt.
func (s *Scope) Outdated() bool { return s.knowsFormats && s.formats != s.Env.Formats() }

// Restart makes every kept result stale, for an execution with other parameters.
func (s *Scope) Restart(params []*types.Column) {
	s.clock++
	s.Params, s.restartedAt = params, s.clock
}

type declaration struct {
	id       expr.VarID
	variable *Variable
}

// Variable holds the value of an outer variable.
type Variable struct {
	scope   *Scope
	value   *types.Column
	depth   int // its place in scope.visible
	boundAt uint64
	used    bool
}

// Declare makes v an outer variable of what is compiled until Undeclare. It starts as NULL.
func (s *Scope) Declare(v *expr.Expr) *Variable {
	variable := &Variable{scope: s, value: v.Type.Null(), depth: len(s.visible)}
	s.Alias(v, variable)
	return variable
}

// Alias is Declare for another name of a variable that is visible already.
func (s *Scope) Alias(v *expr.Expr, variable *Variable) {
	s.visible = append(s.visible, declaration{v.ID, variable})
}

// Undeclare ends the last n declarations.
func (s *Scope) Undeclare(n int) { s.visible = s.visible[:len(s.visible)-n] }

// Frame is the outer variables at some place in a plan.
type Frame []declaration

// Frame returns those that are visible now.
func (s *Scope) Frame() Frame { return slices.Clone(s.visible) }

// Enter makes a frame visible again, to compile for its place later, until leave is called.
func (s *Scope) Enter(frame Frame) (leave func()) {
	before := s.visible
	s.visible = slices.Clip(frame)
	return func() { s.visible = before }
}

// Use returns the outer variable v, and notes that what is being compiled depends on it.
func (s *Scope) Use(v *expr.Expr) *Variable {
	for _, d := range slices.Backward(s.visible) {
		if d.id == v.ID {
			d.variable.used = true
			s.uses = append(s.uses, d.variable)
			return d.variable
		}
	}
	panic("eval: variable " + v.Name + " is neither input nor declared")
}

// Used reports whether anything compiled so far depends on v.
func (v *Variable) Used() bool { return v.used }

// Bind sets the variable to one row of src.
func (v *Variable) Bind(src *types.Column, row int) {
	v.value.Set(0, src, row)
	v.Touch()
}

// Touch makes what depends on v stale, as Bind does.
func (v *Variable) Touch() {
	v.scope.clock++
	v.boundAt = v.scope.clock
}

// NoteCall notes that what is being compiled calls f, which may be nil, and reports whether that is volatile.
func (s *Scope) NoteCall(f *expr.Routine) (volatile bool) {
	if volatile = f != nil && f.Volatility == expr.Volatile; volatile {
		s.volatiles++
	}
	return volatile
}

// Mark is a point in compilation.
type Mark struct{ uses, volatiles int }

// Mark returns the present point.
func (s *Scope) Mark() Mark { return Mark{len(s.uses), s.volatiles} }

// Watch tells when a kept result must be computed again. It starts out stale.
type Watch struct {
	// Volatile is set if the computation calls a volatile function, which alone makes nothing stale.
	Volatile bool

	scope     *Scope // nil for what never changes
	variables []*Variable
	validTo   uint64 // one past the clock when last refreshed
}

// Since returns a watch on the visible outer variables used by what was compiled after mark.
func (s *Scope) Since(mark Mark) Watch {
	w := Watch{Volatile: s.volatiles > mark.volatiles, scope: s}
	for _, v := range s.uses[mark.uses:] {
		if v.depth < len(s.visible) && s.visible[v.depth].variable == v && !slices.Contains(w.variables, v) {
			w.variables = append(w.variables, v)
		}
	}
	return w
}

// Correlated reports whether any variable is watched.
func (w *Watch) Correlated() bool { return len(w.variables) > 0 }

// Stale reports whether a watched variable has been bound since Refresh.
func (w *Watch) Stale() bool {
	for _, v := range w.variables {
		if v.boundAt >= w.validTo {
			return true
		}
	}
	return w.validTo == 0 || w.scope != nil && w.scope.restartedAt >= w.validTo
}

// Refresh notes that the kept result fits the variables as they are.
func (w *Watch) Refresh() {
	w.validTo = 1
	if w.scope != nil {
		w.validTo += w.scope.clock
	}
}
