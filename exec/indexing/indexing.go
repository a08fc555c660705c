// Package indexing does for indexes what storage cannot, as it neither evaluates nor prints SQL.
//
// Invariants:
//   - Keys are computed only for the rows that pass a partial index's condition, so no other row can
//     raise an error.
//   - An error shows a key's values only to a user who may read them.
package indexing

import (
	"errors"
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

// Derive is a storage.Deriver for a session.
func Derive(env *functions.Env, table *catalog.Table, index *catalog.Index, rows types.Batch) (_ types.Batch, err error) {
	scope, vars := eval.Scope{Env: env}, table.Vars()
	if index.Where != nil {
		rows.Rows, err = scope.Compile(index.Where, vars).Select(&rows)
	}
	if err != nil || len(rows.Rows) == 0 {
		return types.Batch{}, err
	}
	rows.Columns, err = scope.CompileList(table.KeyExprs(index), vars).Eval(&rows)
	return rows, err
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
