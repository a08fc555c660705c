// Package typing applies the rules of PostgreSQL's "Type Conversion" chapter to expressions that are
// already bound: a Converter changes their types, a Caller chooses among overloads, and Collations
// follows COLLATE through them. It knows no names of columns and no clauses.
//
// Invariants:
//   - Only a quoted literal, NULL or a parameter has the type unknown, until its context converts it.
//   - It fails by a panic of *pgerr.Error.
package typing

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/resolve"
)

// MaxArguments is the most that a call may have, as in PostgreSQL.
const MaxArguments = 100

// Converter gives expressions other types, and so infers those of parameters.
type Converter struct {
	names  *resolve.Resolver
	params parameters
	// isTableRow reports whether a record is the whole row of something in FROM, and so has known fields.
	isTableRow func(*expr.Expr) bool
}

// Collations knows which expressions are in a collation other than the default.
type Collations struct {
	names *resolve.Resolver
	casts *Converter
	// asciiOnly holds the variables of an ASCII-only collation. It is nil until the statement meets one.
	asciiOnly map[expr.VarID]bool
}

// Caller applies functions and operators to expressions.
type Caller struct {
	names      *resolve.Resolver
	casts      *Converter
	collations *Collations
}

// New returns the three for a statement whose first parameters have the given types, or nil to infer them.
func New(names *resolve.Resolver, paramTypes []*types.Type, isTableRow func(*expr.Expr) bool) (*Converter, *Collations, *Caller) {
	casts := &Converter{names, parameters{types: slices.Clone(paramTypes)}, isTableRow}
	collations := &Collations{names: names, casts: casts}
	return casts, collations, &Caller{names, casts, collations}
}
