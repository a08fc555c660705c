package catalog

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// Object is a pointer to a struct of this package that embeds Ident.
type Object interface{ Identity() *Ident }

// Ident is what every object has.
type Ident struct {
	OID     types.OID
	Name    Name
	Comment string
	Owner   types.OID // a role; 0 for an index
	ACL     acl.List
	// Needs lists the other objects that this one, or a part of it, refers to.
	Needs []types.OID
}

// Identity returns id.
func (id *Ident) Identity() *Ident { return id }

// Name is a schema-qualified name.
type Name struct{ Schema, Name string }

// Ref refers to an object or, unless Column is 0, to its column of that Number.
type Ref struct {
	OID    types.OID
	Column int16
}

// Table is the definition of a table or of a materialized view.
type Table struct {
	Ident
	// Storage identifies the table's rows. A table that is emptied or rewritten gets a new one.
	Storage types.OID
	Columns []Column
	// LastNumber is the highest Number that a column has had.
	LastNumber int16
	Indexes    []*Index // oldest first
	Checks     []Check  // on Vars, in order of name
	RowType    *types.Type

	ForeignKeys []ForeignKey // oldest first
	// DisabledKeys are the foreign keys, from or to this table, that DISABLE TRIGGER ALL keeps from watching its rows.
	DisabledKeys []types.OID
	Triggers     []Trigger // in order of name
	Security     RowSecurity

	Options  []string // the storage parameters, as name=value
	Unlogged bool
	OnCommit OnCommit
	// ReplicaIdentity is as in pg_class, or 0 for the default.
	ReplicaIdentity byte

	// Query is set for a materialized view, which cannot be read while it is Unpopulated.
	Query       *expr.Query
	Unpopulated bool
	// Converted says that Storage was last replaced for a change after which PostgreSQL keeps the rows that it had.
	Converted bool
}

// OnCommit says what becomes of a temporary table when a transaction ends.
type OnCommit uint8

// The choices of ON COMMIT.
const (
	PreserveRows OnCommit = iota
	DeleteRows
	DropTable
)

// Vars returns the Var of each column.
func (t *Table) Vars() []*expr.Expr {
	vars := make([]*expr.Expr, len(t.Columns))
	for i, column := range t.Columns {
		vars[i] = column.Var
	}
	return vars
}

// Column is a column of a table or view, or an attribute of a composite type.
type Column struct {
	types.Field
	// Number identifies the column within its table, from 1. It is never used again.
	Number int16
	// Missing is its value in rows that were stored before it was added; nil means NULL.
	Missing   *types.Column
	Var       *expr.Expr // stands for the column in the table's own expressions
	Collation string     // "" unless one was written
	Comment   string
	ACL       acl.List // nil unless something is granted on the column alone
	// Tuning that is only kept. Zero values are the defaults.
	Statistics               *int32
	Options                  []string // as name=value
	StorageMode, Compression string

	NotNull           bool
	NotNullConstraint Constraint // set with NotNull

	// Default is of the column's type, or nil. That of a Generated column is on the table's Vars. That
	// of an identity column draws on the Sequence that it owns, and has no DefaultOID.
	Default    *expr.Expr
	DefaultOID types.OID
	Generated  bool
	Virtual    bool // of a Generated column: how it was declared. Its values are stored all the same.
	Identity   Identity
}

// MayChange reports whether an update that assigns value may leave the column other than the variable old.
func (c *Column) MayChange(old, value *expr.Expr) bool { return c.Generated || !old.Equal(value) }

// Identity says whether a column is an identity column, in the letters of pg_attribute.
type Identity byte

// The kinds of identity column.
const (
	NoIdentity Identity = 0
	Always     Identity = 'a'
	ByDefault  Identity = 'd'
)

// Constraint is what every constraint has.
type Constraint struct {
	OID      types.OID
	Name     string
	Comment  string
	NotValid bool // rows from before it was added may break it
}

// Check is a condition that must not be false.
type Check struct {
	Constraint
	Condition *expr.Expr
}

// View is a stored query, whose outputs are its Columns.
type View struct {
	Ident
	Query    *expr.Query
	Columns  []Column
	RowType  *types.Type
	Options  []string  // as name=value; WITH CHECK OPTION is among them
	Triggers []Trigger // in order of name
}

// CheckOption returns "local", "cascaded" or "".
func (v *View) CheckOption() string {
	for _, option := range v.Options {
		if level, ok := strings.CutPrefix(option, "check_option="); ok {
			return strings.ToLower(level)
		}
	}
	return ""
}

// Type is an enum, a domain or a free-standing composite type.
type Type struct {
	Ident
	Type *types.Type

	LabelOIDs []types.OID // of an enum

	// For a composite type, as in Table.
	Columns    []Column
	LastNumber int16

	// The rest is for a domain, and does not repeat what a domain beneath it states.
	Collation         string
	NotNull           bool
	NotNullConstraint Constraint
	Default           *expr.Expr
	Value             *expr.Expr // the variable, of the base type, that stands for VALUE in Checks
	Checks            []Check
}

// Extension makes the built-in types and functions that bear its name visible in Name.Schema.
type Extension struct {
	Ident
	Version string
	// Grants has the lists of those of its functions that do not have the default.
	Grants []Grant
}

// TypeOf returns the type that an object defines, or nil.
func TypeOf(object Object) *types.Type {
	switch o := object.(type) {
	case *Table:
		return o.RowType
	case *View:
		return o.RowType
	case *Type:
		return o.Type
	}
	return nil
}

// ColumnsOf returns the columns of a table, view or composite type, or nil.
func ColumnsOf(object Object) []Column {
	switch o := object.(type) {
	case *Table:
		return o.Columns
	case *View:
		return o.Columns
	case *Type:
		return o.Columns
	}
	return nil
}

// ColumnNamed returns the position of the column with that name, or -1.
func ColumnNamed(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(c Column) bool { return c.Name == name })
}

// ColumnNumbered returns the position of the column with that Number, or -1.
func ColumnNumbered(columns []Column, number int16) int {
	return lists.IndexNear(columns, int(number)-1, func(c *Column) bool { return c.Number == number })
}

// Constraints returns the constraints of a table or domain, except those that are indexes.
func Constraints(object Object) (all []*Constraint) {
	var checks []Check
	switch o := object.(type) {
	case *Table:
		checks = o.Checks
		for i := range o.Columns {
			if o.Columns[i].NotNull {
				all = append(all, &o.Columns[i].NotNullConstraint)
			}
		}
		for i := range o.ForeignKeys {
			all = append(all, &o.ForeignKeys[i].Constraint)
		}
		for i := range o.Triggers {
			if o.Triggers[i].Constraint.OID != 0 {
				all = append(all, &o.Triggers[i].Constraint)
			}
		}
	case *Type:
		if checks = o.Checks; o.NotNull {
			all = append(all, &o.NotNullConstraint)
		}
	}
	for i := range checks {
		all = append(all, &checks[i].Constraint)
	}
	return all
}

// ConstraintNames returns the names of all the constraints of a table or domain.
func ConstraintNames(object Object) (names []string) {
	for _, c := range Constraints(object) {
		names = append(names, c.Name)
	}
	if table, ok := object.(*Table); ok {
		for _, index := range table.Indexes {
			if index.Constraint != 0 {
				names = append(names, index.Name.Name)
			}
		}
	}
	return names
}
