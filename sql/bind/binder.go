// Package bind turns parse trees into resolved trees: it finds what each name refers to, chooses
// among overloads, and spells out every conversion. It reads a catalog and nothing else: it takes no
// locks and runs no query.
//
// This package descends the parse tree. Each of its parts is built on the one before, and has its own state:
//
//	exprBinder   expressions, in the current level of query; jsonBinder adds SQL/JSON
//	queryBinder  SELECT and its clauses, VALUES and WITH
//	writeBinder  INSERT, UPDATE, DELETE, MERGE and COPY, through any views
//	Binder       where a statement, or the expression of a definition, starts
//
// What does not descend the tree lies in the packages under internal:
//
//	resolve  relations and types by name, and the locks and privileges that they take
//	scope    the columns and tables that a name can reach
//	typing   conversions, overloads, parameters and collations
//	build    the nodes in which constructs are spelled out
//
// Invariants:
//   - Parse trees are never modified, so a statement can be bound again, and by several sessions at once.
//   - Inside, an error travels as a panic of *pgerr.Error, as in go/parser. Each exported method turns
//     it back into a result, after which the Binder must not bind anything else.
package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/resolve"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/storage/catalog"
)

type (
	// Env is what names and literals mean to a session.
	Env = resolve.Env
	// Intent is a lock that a statement must hold on an object.
	Intent = resolve.Intent
)

// Binder binds one statement.
type Binder struct {
	*resolve.Uses
	writeBinder
}

// New returns a Binder for a statement whose first parameters have the given types. It infers the
// types of nil entries and of further parameters.
func New(env Env, paramTypes []*types.Type) *Binder {
	b, names := new(Binder), &resolve.Resolver{Env: env}
	b.Uses, b.names, b.scopes = &names.Uses, names, scope.NewSet(names)
	b.casts, b.collations, b.calls = typing.New(names, paramTypes, func(e *expr.Expr) bool { return b.scopes.ItemOfRow(e) != nil })
	b.bindSubquery, b.bindWrite = b.subquery, b.write
	return b
}

// Query binds SELECT, VALUES, INSERT, UPDATE or DELETE.
func (b *Binder) Query(node *pg.Node) (q *expr.Query, err error) {
	defer pgerr.Catch(&err)
	return b.query(node), nil
}

// Type resolves a type name and its modifiers.
func (b *Binder) Type(name *pg.TypeName) (t *types.Type, typmod types.Typmod, err error) {
	defer pgerr.Catch(&err)
	t, typmod = b.names.Type(name)
	return t, typmod, nil
}

// Relation finds a relation of any kind.
func (b *Binder) Relation(name *pg.RangeVar) (object catalog.Object, err error) {
	defer pgerr.Catch(&err)
	return b.names.Relation(name), nil
}

// Collation fails unless text can be kept in the given collation.
func (b *Binder) Collation(clause *pg.CollateClause) (err error) {
	defer pgerr.Catch(&err)
	b.collations.Find(clause)
	return nil
}

// Default binds the default value of a column or domain.
func (b *Binder) Default(node *pg.Node, field types.Field) (e *expr.Expr, err error) {
	defer pgerr.Catch(&err)
	defer b.leave(b.enter())
	return b.casts.AsDefault(b.exprIn(defaultClause, node), field), nil
}

// Check binds a constraint on vars, which it finds by their names, optionally qualified by alias.
func (b *Binder) Check(node *pg.Node, alias string, vars []*expr.Expr) (e *expr.Expr, err error) {
	defer pgerr.Catch(&err)
	defer b.leave(b.enter())
	b.scope.Visible = b.scope.NewItem(alias, vars).InFull()
	return b.condition(checkClause, node, "CHECK"), nil
}

// Argument binds the value that EXECUTE gives to the parameter of type t at index, counted from 0.
func (b *Binder) Argument(node *pg.Node, t *types.Type, index int) (e *expr.Expr, err error) {
	defer pgerr.Catch(&err)
	defer b.leave(b.enter())
	value := b.exprIn(executeClause, node)
	if e = b.casts.Convert(value, t, types.NoTypmod, functions.Assignment); e == nil {
		return nil, typing.NeedsCast(value.Location(), "parameter $%d of type %s cannot be coerced to the expected type %s", index+1, value.Type, t)
	}
	return e, nil
}

// WithoutParams makes any $n an error, as it is in a simple query. It returns b.
func (b *Binder) WithoutParams() *Binder {
	b.withoutParams = true
	return b
}

// ParamTypes returns the type of each parameter, once the statement is bound.
func (b *Binder) ParamTypes() ([]*types.Type, error) { return b.casts.ParamTypes() }

// Assigned returns the columns that the statement's SET lists name.
func (b *Binder) Assigned() []catalog.Ref { return b.assigned }
