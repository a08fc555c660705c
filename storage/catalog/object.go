package catalog

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Object is a *Table, *Index, *View, *Type or *Extension.
type Object interface{ Identity() *Ident }

// Ident is what every object has.
type Ident struct {
	OID  types.OID
	Name Name
	// Needs lists the objects that cannot be dropped while this one stays.
	Needs []types.OID
}

// Identity returns id.
func (id *Ident) Identity() *Ident { return id }

// Name is a schema-qualified name.
type Name struct{ Schema, Name string }

// Table is the definition of a table.
type Table struct {
	Ident
	// Storage identifies the table's rows. A table that is emptied or rewritten gets a new one.
	Storage types.OID
	Columns []Column
	Keys    []Key
	Indexes []*Index // oldest first
	Checks  []Check  // on Vars, in order of name
	RowType *types.Type
}

// Vars returns the Var of each column.
func (t *Table) Vars() []*expr.Expr {
	vars := make([]*expr.Expr, len(t.Columns))
	for i, column := range t.Columns {
		vars[i] = column.Var
	}
	return vars
}

// Column is a column of a table.
type Column struct {
	types.Field
	// Number identifies the column within its table, from 1. It is never used again.
	Number int16
	// Missing is its value in rows that were stored before it was added; nil means NULL.
	Missing *types.Column
	NotNull bool
	Default *expr.Expr // of the column's type, or nil
	Var     *expr.Expr // stands for the column in the table's own expressions
}

// Key is a primary key or unique constraint.
type Key struct {
	Name    string
	Columns []int
	Primary bool
}

// Check is a condition that must not be false.
type Check struct {
	Name      string
	Condition *expr.Expr
}

// View is a stored query. The Fields of RowType name its outputs.
type View struct {
	Ident
	Query   *expr.Query
	RowType *types.Type
}

// Type is an enum, a domain or a free-standing composite type.
type Type struct {
	Ident
	Type *types.Type

	// The rest is for a domain, and does not repeat what a domain beneath it states.
	NotNull bool
	Default *expr.Expr
	Value   *expr.Expr // the variable, of the base type, that stands for VALUE in Checks
	Checks  []Check
}

// Extension makes the built-in types and functions that bear its name visible in Name.Schema.
type Extension struct {
	Ident
}
