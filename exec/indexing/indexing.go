// Package indexing does for indexes what storage cannot, as it neither evaluates nor prints SQL.
//
// Invariants:
//   - Keys are computed only for the rows that pass a partial index's condition, so no other row can
//     raise an error.
//   - An error shows a key's values only to a user who may read them.
package indexing

import (
	"errors"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/deparse"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Deriver computes the keys of indexes for one session, and keeps what it has compiled for that.
type Deriver struct {
	catalog  *catalog.Catalog
	compiled map[*catalog.Index]*compiled
}

type compiled struct {
	table *catalog.Table
	scope eval.Scope
	where *eval.Expr
	keys  *eval.List
}

// Derive is a storage.Deriver, given the session and its present catalog.
func (d *Deriver) Derive(env *functions.Env, now *catalog.Catalog, table *catalog.Table, index *catalog.Index, rows types.Batch) (_ types.Batch, err error) {
	if d.catalog != now {
		*d = Deriver{now, map[*catalog.Index]*compiled{}}
	}
	kept := d.compiled
	c := kept[index]
	if kept[index] = nil; c == nil || c.table != table || c.scope.Outdated() { // an expression may come back here
		c = &compiled{table: table, scope: eval.Scope{Env: env}}
		c.where, c.keys = c.scope.Compile(index.Where, table.Vars()), c.scope.CompileList(table.KeyExprs(index), table.Vars())
	}
	if rows, err = c.derive(rows); err == nil {
		kept[index] = c
	}
	return rows, err
}

// derive returns copies, as storage holds on to keys while it derives others.
func (c *compiled) derive(rows types.Batch) (_ types.Batch, err error) {
	if c.scope.Restart(nil); c.where != nil {
		rows.Rows, err = c.where.Select(&rows)
		rows.Rows = slices.Clone(rows.Rows)
	}
	if err != nil || len(rows.Rows) == 0 {
		return types.Batch{}, err
	}
	keys, err := c.keys.Eval(&rows)
	if err != nil {
		return types.Batch{}, err
	}
	rows.Columns = lists.Map(keys, func(key *types.Column) *types.Column { return key.Clone(0, rows.Rows.Extent()) })
	return rows, nil
}

// Explain words the duplicate key of a write as PostgreSQL does, and returns any other error as it is.
func Explain(env *functions.Env, err error) error {
	return explain(env, err, `duplicate key value violates unique constraint "%s"`, "Key (%s)=(%s) already exists.")
}

// ExplainBuild is Explain for the rows over which an index is built.
func ExplainBuild(env *functions.Env, err error) error {
	return explain(env, err, `could not create unique index "%s"`, "Key (%s)=(%s) is duplicated.")
}

func explain(env *functions.Env, err error, message, detail string) error {
	d, ok := errors.AsType[*storage.DuplicateKey](err)
	if !ok {
		return err
	}
	printer := deparse.Printer{Env: bind.Env{Context: env.Context}}
	values := make([]string, len(d.Keys))
	for i, column := range d.Keys {
		if values[i] = "null"; !column.IsNull(d.Row) {
			values[i] = string(column.FormatText(env.Context, nil, d.Row))
		}
	}
	e := pgerr.New(pgerr.UniqueViolation, message, d.Index.Name.Name)
	e.Schema, e.Table, e.Constraint = d.Table.Name.Schema, d.Table.Name.Name, d.Index.Name.Name
	if !d.Table.Discloses(env.Session.User(), lists.Map(d.Index.Keys, func(key catalog.IndexKey) int16 { return key.Column })...) {
		return e
	}
	return e.WithDetail(detail, printer.List(d.Table.KeyExprs(d.Index)), strings.Join(values, ", "))
}
