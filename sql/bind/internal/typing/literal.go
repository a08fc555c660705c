package typing

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
)

// Constant binds a literal. One in quotes is unknown.
func (cv *Converter) Constant(c *pg.A_Const) *expr.Expr {
	switch v := c.Val.(type) {
	case *pg.A_Const_Ival:
		return build.Integer(v.Ival.GetIval())
	case *pg.A_Const_Fval:
		return cv.number(v.Fval.Fval, c.Location)
	case *pg.A_Const_Boolval:
		return expr.NewBool(v.Boolval.GetBoolval())
	case *pg.A_Const_Sval:
		return expr.NewConst(types.Unknown.Column(v.Sval.GetSval()))
	case *pg.A_Const_Bsval:
		return cv.names.ParseLiteral(v.Bsval.Bsval, types.Bit.Type, types.NoTypmod, c.Location)
	}
	return build.Null(types.Unknown.Type)
}

// number gives a numeric literal the narrowest of integer, bigint and numeric that holds it.
func (cv *Converter) number(digits string, at int32) *expr.Expr {
	if !strings.Contains(digits, ".") {
		switch v, err := types.Int8.Def().ParseText(cv.names.Env.Context, []byte(digits)); {
		case err == nil && v == int64(int32(v)):
			return build.Integer(int32(v))
		case err == nil:
			return expr.NewConst(types.Int8.Column(v))
		}
	}
	return cv.names.ParseLiteral(digits, types.Numeric.Type, types.NoTypmod, at)
}

// ResolveLiteral reads an unknown value as t, which is not a domain.
func (cv *Converter) ResolveLiteral(e *expr.Expr, t *types.Type, typmod types.Typmod) *expr.Expr {
	switch {
	case e.Kind != expr.Const: // a field of a record
		return cv.Validated(expr.New(expr.ViaText, t, e))
	case e.Value.IsNull(0):
		return build.Null(t).At(e.Location())
	case t.Category != types.TimespanCategory:
		// An interval's fields say what its numbers mean. Other modifiers apply afterwards, where a
		// cast may truncate.
		typmod = types.NoTypmod
	}
	return cv.Validated(cv.names.ParseLiteral(types.Values[string](e.Value)[0], t, typmod, e.Location()))
}
