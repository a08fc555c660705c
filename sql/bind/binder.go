// Package bind turns parse trees into resolved trees: it finds what each name refers to, chooses
// among overloads, and spells out every conversion, by the rules of PostgreSQL's "Type Conversion"
// chapter. It reads a catalog and nothing else: it takes no locks and runs no query.
//
// Invariants:
//   - Parse trees are never modified, so a statement can be bound again under another catalog.
//   - Inside the package an error travels as a panic of *pgerr.Error, as in go/parser. Each exported
//     method turns it back into a result, after which the Binder must not bind anything else.
//   - Only a quoted literal, NULL or a parameter has the type unknown, until its context converts it.
package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// Env is what names and literals mean to a session.
type Env struct {
	Catalog    *catalog.Catalog
	User       *acl.User
	SearchPath []string
	// TemporarySchema is the session's own, which may not exist yet.
	TemporarySchema string
	Database        string
	Context         *types.Context
	Variables       Variables // nil outside the body of a function
	// Settled marks text that was printed from a bound tree, whose names need no USAGE on their schemas.
	Settled       bool
	RestrictViews bool // to those of the system
}

// resolver finds the objects that names stand for, and notes what the statement needs of each.
type resolver struct {
	env     Env
	needs   []types.OID
	demands []*expr.Demand
	// intents has the objects that need more than the weakest lock.
	intents map[types.OID]lock.Mode

	recentTypes [8]foundType
	typesFound  int
}

// converter gives bound expressions other types, and so infers those of parameters.
type converter struct {
	resolver
	params parameters
	// origins describes each variable that the statement has used as a column.
	origins map[expr.VarID]*column
}

// caller applies functions and operators to bound expressions.
type caller struct {
	converter
	// asciiOnly holds the variables of an ASCII-only collation. It is nil until COLLATE names one.
	asciiOnly map[expr.VarID]bool
}

// Binder binds one statement. It descends the parse tree and keeps the scopes. The three layers that
// it is built on know nothing of scopes, nor of the layers above them.
type Binder struct {
	caller
	assigned []catalog.Ref

	scope         *scope
	subqueries    map[*expr.Sub]subqueryInfo
	subqueryNames map[*pg.SubLink]string  // of the first output
	operands      map[*pg.Node]*expr.Expr // of SQL/JSON constructs
	// barriers names the enclosing constructs that a recursive CTE cannot refer to itself through.
	barriers []string

	depth int // of the query being bound

	relations, repeatedNodes int // counted against their limits
}

// New returns a Binder for a statement whose first parameters have the given types. It infers the
// types of nil entries and of further parameters.
func New(env Env, paramTypes []*types.Type) *Binder {
	b := &Binder{subqueries: map[*expr.Sub]subqueryInfo{}, subqueryNames: map[*pg.SubLink]string{}}
	b.converter = converter{resolver: resolver{env: env}, params: parameters{types: slices.Clone(paramTypes)}, origins: map[expr.VarID]*column{}}
	return b
}

// Needs returns the catalog objects that have been used, with those beneath each view.
func (b *resolver) Needs() []types.OID { return b.needs }

// Query binds SELECT, VALUES, INSERT, UPDATE or DELETE.
func (b *Binder) Query(node *pg.Node) (q *expr.Query, err error) {
	defer catch(&err)
	return b.query(node), nil
}

// Type resolves a type name and its modifiers.
func (b *resolver) Type(name *pg.TypeName) (t *types.Type, typmod types.Typmod, err error) {
	defer catch(&err)
	t, typmod = b.typeName(name)
	return t, typmod, nil
}

// Relation finds a relation of any kind.
func (b *Binder) Relation(name *pg.RangeVar) (object catalog.Object, err error) {
	defer catch(&err)
	return b.relation(name), nil
}

// Collation fails unless text can be kept in the given collation.
func (b *caller) Collation(clause *pg.CollateClause) (err error) {
	defer catch(&err)
	b.collation(clause)
	return nil
}

// Default binds the default value of a column or domain.
func (b *Binder) Default(node *pg.Node, field types.Field) (e *expr.Expr, err error) {
	defer catch(&err)
	defer b.enter().leave()
	return b.asDefault(b.exprIn(defaultClause, node), field), nil
}

// Check binds a constraint on vars, which it finds by their names, optionally qualified by alias.
func (b *Binder) Check(node *pg.Node, alias string, vars []*expr.Expr) (e *expr.Expr, err error) {
	defer catch(&err)
	defer b.enter().leave()
	b.scope.visible = b.newItem(alias, vars).inFull()
	return b.condition(checkClause, node, "CHECK"), nil
}

// Argument binds the value that EXECUTE gives to the parameter of type t at index, counted from 0.
func (b *Binder) Argument(node *pg.Node, t *types.Type, index int) (e *expr.Expr, err error) {
	defer catch(&err)
	defer b.enter().leave()
	value := b.exprIn(executeClause, node)
	if e = b.convert(value, t, types.NoTypmod, functions.Assignment); e == nil {
		return nil, needsCast(location(value), "parameter $%d of type %s cannot be coerced to the expected type %s", index+1, value.Type, t)
	}
	return e, nil
}
