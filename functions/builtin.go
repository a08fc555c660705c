// Package functions defines what a built-in function, operator, cast or aggregate is. The packages
// below it hold the families, each a table of rows made by the constructors here, and package
// builtin lists the families. The binder and the executor read the same row.
//
// Invariants:
//   - A row is shared by all sessions and never changes once it is listed. State belongs to what its New
//     functions return, which serves one call site.
//   - Such state may serve many statements under one catalog. Of the settings it may depend only on the
//     Env's Formats, and only in a SelfContained function.
//   - A strict function never sees a NULL argument, and no kernel sees a row outside its selection, so
//     neither can raise an error for one.
package functions

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Builtin is one overload. Its methods return a changed copy, so that a row is one expression.
type Builtin struct {
	expr.Routine

	ArgNames    []string // for calls in named notation
	Defaults    []string // the text of the default of each of the last arguments
	IsVariadic  bool     // the last of Args stands for one or more arguments of that type
	DirectArgs  int      // of an ordered-set aggregate; -1 if as many as are sorted
	Extension   string   // must be installed for the row to be visible
	Schema      string   // of a row that is neither in pg_catalog nor in an extension
	Yields      bool     // to a user's function of the same signature
	CastContext CastContext
	AnyOrder    bool // the aggregate's result does not depend on the order of its input

	// Chains is set if the kernel takes f(f(a, b), c) as the arguments a, b and c.
	Chains bool
	// SelfContained is set if the function, though it may be stable, uses only the Env's plain settings.
	SelfContained bool

	// Via, if set, makes the row an operator without code: both operands are converted to this
	// type, whose own operator applies.
	Via *types.Type

	// One of these is set, according to Class. It is called once for each site in an execution, so
	// what it returns may keep state. A cast without one only relabels its value.
	NewKernel      func(*Site) Kernel
	NewGenerator   func(*Site) Generator
	NewAccumulator func(*Site) Accumulator
	Window         WindowFunction // has no state

	// NewDirect, if set, is the kernel for row 0 of columns that never move. Its result may be ErrNull.
	NewDirect func(args []*types.Column, out *types.Column) func() error

	// Fire is set for a trigger function.
	Fire func(*Env, Firing) (*types.Column, error)
}

// Site is one place at which a running statement calls a function.
type Site struct {
	*Env
	Args   []*types.Type // the actual types
	Result *types.Type
	Typmod types.Typmod   // of the result, for a cast that depends on it
	Order  []expr.SortKey // of an ordered-set aggregate
}

// CastContext says where a cast applies unasked. A higher one includes the lower.
type CastContext uint8

// The cast contexts; 0 for a row that is not a cast.
const (
	Explicit CastContext = iota + 1
	Assignment
	Implicit
)

// Args lists argument types.
func Args(refs ...types.Ref) []*types.Type {
	list := make([]*types.Type, len(refs))
	for i, ref := range refs {
		list[i] = ref.Untyped()
	}
	return list
}

// Declare returns a strict, immutable row without an implementation.
func Declare(class expr.Class, name string, args []*types.Type, result types.Ref) Builtin {
	return Builtin{Routine: expr.Routine{Name: name, Args: args, Result: result.Untyped(), Class: class, Strict: true}}
}

// Relabel returns a cast between types whose values are the same.
func Relabel(from, to types.Ref, context CastContext) Builtin {
	return Declare(expr.Scalar, "", Args(from), to).Cast(context)
}

// Widened returns an operator on mixed types that converts both operands to via.
func Widened(symbol string, left, right, via, result types.Ref) Builtin {
	b := Declare(expr.Scalar, "", Args(left, right), result).Operator(symbol)
	b.Via = via.Untyped()
	return b
}

// Operator makes the function an operator too: infix with two arguments, prefix with one.
func (b Builtin) Operator(symbol string) Builtin { b.Symbol = symbol; return b }

// Cast makes the function the cast from its argument's type to its result's.
func (b Builtin) Cast(context CastContext) Builtin { b.CastContext = context; return b }

// Stable marks a result that depends on settings or the transaction.
func (b Builtin) Stable() Builtin { b.Volatility = expr.Stable; return b }

// Volatile marks a function that must run once for each row.
func (b Builtin) Volatile() Builtin { b.Volatility = expr.Volatile; return b }

// AcceptsNull passes NULL arguments on to a function that takes a Row.
func (b Builtin) AcceptsNull() Builtin { b.Strict = false; return b }

// InAnyOrder marks an aggregate whose DISTINCT input need not be sorted.
func (b Builtin) InAnyOrder() Builtin { b.AnyOrder = true; return b }

// Chaining sets Chains.
func (b Builtin) Chaining() Builtin { b.Chains = true; return b }

// Variadic lets the last argument repeat.
func (b Builtin) Variadic() Builtin { b.IsVariadic = true; return b }

// Named names the arguments.
func (b Builtin) Named(names ...string) Builtin { b.ArgNames = names; return b }

// Default gives the last arguments defaults, which the binder fills in.
func (b Builtin) Default(texts ...string) Builtin { b.Defaults = texts; return b }

// From makes the function part of an extension.
func (b Builtin) From(extension string) Builtin { b.Extension = extension; return b }

// In puts the function into another of the system's schemas.
func (b Builtin) In(schema string) Builtin { b.Schema = schema; return b }

// Returning names the result column or, with several fields, gives the shape of a record result.
func (b Builtin) Returning(outputs ...types.Field) Builtin { b.Outputs = outputs; return b }

// Out returns a field for Returning.
func Out(name string, t types.Ref) types.Field {
	return types.Field{Name: name, Type: t.Untyped(), Typmod: types.NoTypmod}
}
