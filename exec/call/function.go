package call

import (
	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/scope"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
)

// Kernel implements functions.Routines.
func (c *Caller) Kernel(site *functions.Site, oid types.OID) functions.Kernel {
	s := c.site(oid, site.Args)
	if body := c.inlined(oid, site.Args, site.Result); body != nil {
		f := eval.NewFormula(c.env, body)
		return func(args []*types.Column, rows types.Selection, out *types.Column) error {
			if err := s.resolve(); err != nil {
				return err
			}
			return f.Apply(args, rows, func(result *types.Column) { out.CopyRows(result, rows) })
		}
	}
	result := site.Result.NewColumn(1)
	return func(args []*types.Column, rows types.Selection, out *types.Column) error {
		for _, i := range rows {
			result.Reset(0)
			if err := s.invoke(args, int(i), result); err != nil {
				return err
			}
			out.Set(int(i), result, 0)
		}
		return nil
	}
}

// Generator implements functions.Routines.
func (c *Caller) Generator(site *functions.Site, oid types.OID) functions.Generator {
	s, hasFields := c.site(oid, site.Args), len(site.Result.Underlying().Fields) > 0
	return func(args functions.Row) (functions.Stream, error) {
		values, reserved := site.Result.NewColumn(0), site.Reserved()
		err := s.invoke(args.Columns, args.Index, values)
		site.Release(site.Reserved() - reserved)
		return func(out []*types.Column) (bool, error) {
			if !hasFields {
				out[0].AppendRange(values, 0, values.Len())
				return true, nil
			}
			unpack(values, out)
			return true, nil
		}, err
	}
}

// unpack appends the fields of rows to out. Most come in stretches that lie side by side in the same columns.
func unpack(values *types.Column, out []*types.Column) {
	rows := types.Values[types.Row](values)
	for i := 0; i < len(rows); {
		first, n := rows[i], 1
		for !values.IsNull(i) && i+n < len(rows) && !values.IsNull(i+n) && first.Precedes(&rows[i+n], n) {
			n++
		}
		for k, column := range out {
			if values.IsNull(i) {
				column.AppendNull()
			} else {
				column.AppendRange(first.Columns[k], first.Index, first.Index+n)
			}
		}
		i += n
	}
}

// Select implements functions.Routines.
func (c *Caller) Select(query string) ([]*types.Column, error) {
	statements, err := parse.SQL(query)
	outer, body := c.tx.Frame, c.scope.Body
	switch {
	case err != nil:
		return nil, err
	case len(statements) != 1:
		return nil, pgerr.New(pgerr.InvalidCursorDefinition, "cannot open multi-query plan as cursor")
	case outer.Depth >= limit.CallDepth.Get():
		return nil, pgerr.TooDeep()
	}
	c.tx.Frame, c.scope.Body = transaction.Frame{Depth: outer.Depth + 1, ReadOnly: true}, scope.Body{}
	defer func() { c.tx.Frame, c.scope.Body = outer, body }()
	result, err := c.Prepare(statements[0].Node).Run(nil, nil, cursor.All)
	return result.Columns, err
}

// TriggerDepth implements functions.Routines.
func (c *Caller) TriggerDepth() int32 { return c.tx.TriggerDepth }
