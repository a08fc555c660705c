// Package coerce holds PostgreSQL's rules on types alone: which convert to which, what several have in
// common, what a polymorphic parameter stands for, and which overload fits a call best. It builds no
// expressions; package bind does that with its answers.
//
// Invariants:
//   - An answer depends only on the arguments and the built-in casts, never on a session.
//   - Like the binder, it raises an error by panicking with a *pgerr.Error.
package coerce

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/types"
)

// Route is the way in which values of one type become values of another.
type Route uint8

// The routes.
const (
	NoRoute Route = iota
	SameValues
	ByFunction
	ByElement
	ByField
	ByText
)

// FindRoute says how one type converts to another. It looks beneath domains, which share
// the casts of their base types.
func FindRoute(from, to *types.Type, context functions.CastContext) Route {
	from, to = from.Underlying(), to.Underlying()
	if from.Is(to) {
		return SameValues
	}
	if cast := builtin.Cast(from, to); cast != nil {
		switch {
		case cast.CastContext < context:
			return NoRoute
		case cast.NewKernel == nil:
			return SameValues
		}
		return ByFunction
	}
	switch {
	case from.Elem != nil && to.IsArray() && FindRoute(from.Elem, to.Elem, context) != NoRoute:
		return ByElement
	case to.Is(types.Record) && IsRow(from):
		return SameValues
	case from.Is(types.Record) && IsRow(to):
		return ByField
	case to.Category == types.StringCategory && context <= functions.Assignment,
		from.Category == types.StringCategory && context == functions.Explicit:
		return ByText
	}
	return NoRoute
}

// IsImplicit reports whether a conversion applies unasked in an expression.
func IsImplicit(from, to *types.Type) bool {
	return from.Is(types.Unknown) || FindRoute(from, to, functions.Implicit) != NoRoute
}

// IsRow reports whether t is a composite type or record.
func IsRow(t *types.Type) bool { return t.Category == types.CompositeCategory || t.Is(types.Record) }
