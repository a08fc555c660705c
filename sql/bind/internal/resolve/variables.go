package resolve

import (
	"github.com/pgflat/pgflat/internal/expr"
)

// Variables is the parameters and variables of the function in whose body a statement stands.
type Variables interface {
	// Named returns the variable with which a dotted name starts and how many parts name it, or nil.
	Named(path []string) (value *expr.Expr, parts int)
	// Numbered returns $n, or nil.
	Numbered(n int) *expr.Expr
	// Table returns the rows of a trigger's transition table as an array, or nil.
	Table(name string) *expr.Expr
	Conflict() Conflict
}

// Conflict says what a name means that is both a variable's and a column's.
type Conflict uint8

// The ways to settle a conflict.
const (
	Ambiguous Conflict = iota
	UseColumn
	UseVariable
)
