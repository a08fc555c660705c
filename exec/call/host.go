package call

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/routine"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// The methods in this file make Caller a routine.Host.

func (c *Caller) Env() *functions.Env { return c.env }

func (c *Caller) Prepare(node *pg.Node) routine.Statement { return &nested{caller: c, node: node} }

func (c *Caller) Try(run func() error) error { return c.tx.Try(run) }

func (c *Caller) EndTransaction(commit, chain bool) error { return c.tx.Restart(commit, chain) }

// typeName is the type in a declaration, under one catalog.
type typeName struct {
	catalog *catalog.Catalog
	name    *pg.TypeName
}

func (c *Caller) Type(name *pg.TypeName) (types.Field, error) {
	return c.typeNames.Get(typeName{c.tx.Catalog(), name}, func() (field types.Field, err error) {
		field.Type, field.Typmod, err = bind.New(c.scope.BindEnv(), nil).Type(name)
		return field, err
	})
}

// conversion is a change of type, under one catalog.
type conversion struct {
	catalog  *catalog.Catalog
	from, to *types.Type
	typmod   types.Typmod
}

func (c *Caller) Convert(values *types.Column, to types.Field) (*types.Column, error) {
	if values.Type.Is(to.Type) && to.Typmod == types.NoTypmod && to.Type.Base == nil {
		return values, nil
	}
	key := conversion{c.tx.Catalog(), values.Type, to.Type, to.Typmod}
	convert, err := c.conversions.Get(key, func() (*eval.Formula, error) {
		input := expr.New(expr.Param, values.Type)
		e, err := bind.New(c.scope.BindEnv(), nil).Conversion(input, to)
		if err != nil {
			return nil, err
		}
		return eval.NewFormula(c.env, e), nil
	})
	converted := to.Type.NewColumn(values.Len())
	for lo := 0; err == nil && lo < values.Len(); lo += types.BatchSize {
		hi := min(lo+types.BatchSize, values.Len())
		err = convert.Apply([]*types.Column{values.Slice(lo, hi)}, types.FirstRows(hi-lo), func(result *types.Column) {
			converted.AppendRange(result, 0, hi-lo)
		})
	}
	return converted, err
}

func (c *Caller) CursorName() string {
	for {
		c.unnamedCursors++
		if name := fmt.Sprintf("<unnamed portal %d>", c.unnamedCursors); c.portals.Get(name) == nil {
			return name
		}
	}
}
