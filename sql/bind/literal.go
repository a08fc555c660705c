package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

func (b *converter) constant(c *pg.A_Const) *expr.Expr {
	switch v := c.Val.(type) {
	case *pg.A_Const_Ival:
		return integer(v.Ival.GetIval())
	case *pg.A_Const_Fval:
		return b.number(v.Fval.Fval, c.Location)
	case *pg.A_Const_Boolval:
		return expr.NewBool(v.Boolval.GetBoolval())
	case *pg.A_Const_Sval:
		return expr.NewConst(types.Unknown.Column(v.Sval.GetSval()))
	case *pg.A_Const_Bsval:
		return b.parseLiteral(v.Bsval.Bsval, types.Bit.Type, types.NoTypmod, c.Location)
	}
	return null(types.Unknown.Type)
}

// number gives a numeric literal the narrowest of integer, bigint and numeric that holds it.
func (b *converter) number(digits string, at int32) *expr.Expr {
	if !strings.Contains(digits, ".") {
		switch v, err := types.Int8.Def().ParseText(b.env.Context, []byte(digits)); {
		case err == nil && v == int64(int32(v)):
			return integer(int32(v))
		case err == nil:
			return expr.NewConst(types.Int8.Column(v))
		}
	}
	return b.parseLiteral(digits, types.Numeric.Type, types.NoTypmod, at)
}

func (b *resolver) parseLiteral(spelling string, t *types.Type, typmod types.Typmod, at int32) *expr.Expr {
	value := t.NewColumn(1)
	if err := value.ParseText(b.env.Context, []byte(spelling), typmod); err != nil {
		panic(pgerr.From(err).At(at))
	}
	return located(expr.NewConst(value), at)
}

// resolveLiteral reads an unknown value as t, which is not a domain.
func (b *converter) resolveLiteral(e *expr.Expr, t *types.Type, typmod types.Typmod) *expr.Expr {
	switch {
	case e.Kind != expr.Const: // a field of a record
		return b.validated(expr.New(expr.ViaText, t, e))
	case e.Value.IsNull(0):
		return located(null(t), location(e))
	case t.Category != types.TimespanCategory:
		// An interval's fields say what its numbers mean. Other modifiers apply afterwards, where a
		// cast may truncate.
		typmod = types.NoTypmod
	}
	return b.validated(b.parseLiteral(types.Values[string](e.Value)[0], t, typmod, location(e)))
}
