package expr

import (
	"bytes"
	"slices"

	"github.com/pgflat/pgflat/internal/types"
)

// The functions in this file do not enter subqueries, and take nil as the empty tree.

// Contains reports whether match holds for e or a node below it.
func (e *Expr) Contains(match func(*Expr) bool) bool {
	if e == nil {
		return false
	}
	found := match(e)
	for i := 0; i < len(e.Args) && !found; i++ {
		found = e.Args[i].Contains(match)
	}
	return found
}

// MapArgs returns e with each argument replaced by f's result, copying e only if one changes.
func (e *Expr) MapArgs(f func(*Expr) *Expr) *Expr {
	result := e
	for i, arg := range e.Args {
		mapped := f(arg)
		if mapped == arg {
			continue
		}
		if result == e {
			clone := *e
			clone.Args = slices.Clone(e.Args)
			result = &clone
		}
		result.Args[i] = mapped
	}
	return result
}

// Replace returns e with each outermost node for which f returns a tree replaced by that tree.
func (e *Expr) Replace(f func(*Expr) *Expr) *Expr {
	if e == nil {
		return nil
	}
	if replacement := f(e); replacement != nil {
		return replacement
	}
	return e.MapArgs(func(arg *Expr) *Expr { return arg.Replace(f) })
}

// FreeVars calls visit for each use of a variable that e does not itself bind.
func (e *Expr) FreeVars(visit func(*Expr)) {
	switch {
	case e == nil:
	case e.Kind == Var:
		visit(e)
	case e.Kind == Let || e.Kind == MapArray:
		e.Args[0].FreeVars(visit)
		e.Args[1].FreeVars(func(v *Expr) {
			if v.ID != e.ID {
				visit(v)
			}
		})
	default:
		for _, arg := range e.Args {
			arg.FreeVars(visit)
		}
	}
}

// Conjuncts returns the conditions whose AND is e.
func (e *Expr) Conjuncts() []*Expr {
	if e == nil {
		return nil
	}
	if e.Kind != And {
		return []*Expr{e}
	}
	var all []*Expr
	for _, arg := range e.Args {
		all = append(all, arg.Conjuncts()...)
	}
	return all
}

// Equal reports whether e and other compute the same thing in the same way.
func (e *Expr) Equal(other *Expr) bool {
	if e == other || e == nil || other == nil {
		return e == other
	}
	if e.Kind != other.Kind || !e.Type.Is(other.Type) || !e.Func.is(other.Func) || e.Index != other.Index ||
		e.Spread != other.Spread || e.Sub != other.Sub {
		return false
	}
	switch e.Kind {
	case Const:
		return sameConstant(e.Value, other.Value)
	case Var:
		return e.ID == other.ID
	case Let, MapArray:
		return e.Args[0].Equal(other.Args[0]) && e.Args[1].Equal(other.Args[1].renamed(other.ID, e.ID))
	case Fit:
		return e.Typmod == other.Typmod && e.Explicit == other.Explicit && e.Args[0].Equal(other.Args[0])
	default:
		return slices.EqualFunc(e.Args, other.Args, (*Expr).Equal)
	}
}

func (r *Routine) is(other *Routine) bool {
	return r == other || r != nil && other != nil && r.OID != 0 && r.OID == other.OID
}

func (e *Expr) renamed(from, to VarID) *Expr {
	return e.Replace(func(v *Expr) *Expr {
		if v.Kind != Var || v.ID != from {
			return nil
		}
		clone := *v
		clone.ID = to
		return &clone
	})
}

// sameConstant compares spellings, because 1.0 and 1.00 are equal and yet print differently.
func sameConstant(a, b *types.Column) bool {
	if c := a.Type.Category; (c == types.NumericCategory || c == types.StringCategory) && a.Type.Ordered() && a.Compare(0, b, 0) != 0 {
		return false
	}
	var ctx types.Context
	return bytes.Equal(a.FormatNullable(&ctx, nil, 0, false), b.FormatNullable(&ctx, nil, 0, false))
}

// ReturnsSet reports whether e calls a set-returning function.
func ReturnsSet(e *Expr) bool { return e.Kind == Call && e.Func.Class == SetReturning }

// OutputsSets reports whether the select list calls a set-returning function.
func (q *Query) OutputsSets() bool {
	return slices.ContainsFunc(q.Outputs, func(o Output) bool { return o.Expr.Contains(ReturnsSet) })
}
