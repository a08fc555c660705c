package bind

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
)

// level is a level of query: its names, and what its clauses have asked for so far.
type level struct {
	scope.Level
	outer *level

	with      *withList
	lastSet   *expr.Expr // the latest call of a set-returning function
	taken     *expr.Expr // what merge_action() stands for, in the RETURNING list of a MERGE
	recursive bool       // FROM reads the working table of a recursive CTE

	aggregates   []*expr.AggregateCall
	groupings    []*groupingCall
	windows      []*expr.WindowCall
	namedWindows []*namedWindow
	computed     map[expr.VarID]computation // the variables that those calls define
}

// enter starts a level within the current one, and returns it for leave.
func (b *exprBinder) enter() *level {
	var parent *scope.Level
	if b.scope != nil {
		parent = &b.scope.Level
	}
	b.scope = &level{Level: b.scopes.Level(parent), outer: b.scope}
	return b.scope
}

func (b *exprBinder) leave(s *level) { b.scope = s.outer }

// computation is a kind of value that a query computes from many rows.
type computation uint8

const (
	aggregation computation = iota + 1
	windowing
)

// define returns a variable for a value that the level computes.
func (s *level) define(kind computation, name string, t *types.Type, at int32) *expr.Expr {
	if s.computed == nil {
		s.computed = map[expr.VarID]computation{}
	}
	v := expr.NewVar(name, t, types.NoTypmod).At(at)
	s.computed[v.ID] = kind
	return v
}

// firstComputed returns the first of references that is a value of the given kind, or nil.
func (s *level) firstComputed(kind computation, references []*expr.Expr) *expr.Expr {
	for _, ref := range references {
		if s.computed[ref.ID] == kind {
			return ref
		}
	}
	return nil
}
