package deparse

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

func isOperator(e *expr.Expr) bool {
	return e.Kind == expr.Call && e.Func.Symbol != "" && e.Written == expr.Plainly
}

// isOperation reports whether e is written without brackets of its own.
func isOperation(e *expr.Expr) bool {
	switch e.Kind {
	case expr.And, expr.Or, expr.Not, expr.IsNull, expr.FieldsNull, expr.Distinct, expr.AnyOf, expr.AllOf:
		return true
	}
	return isOperator(e) || e.Written == expr.AsTest
}

// test returns the operand and the words of IS [NOT] NULL, TRUE or FALSE; or nil.
func test(e *expr.Expr) (operand *expr.Expr, words string) {
	negated := e.Kind == expr.Not && e.Written == expr.AsTest
	if negated {
		e = e.Args[0]
	}
	switch words = " IS " + when(negated, "NOT "); {
	case e.Kind == expr.IsNull || e.Kind == expr.FieldsNull:
		return e.Args[0], words + "NULL"
	case e.Kind != expr.Coalesce:
		return nil, ""
	case e.Args[0].Kind == expr.Not && e.Args[0].Written == expr.Plainly:
		return e.Args[0].Args[0], words + "FALSE"
	}
	return e.Args[0], words + "TRUE"
}

func (p *Printer) operation(e *expr.Expr) string {
	if operand, words := test(e); operand != nil {
		return p.operand(operand, e) + words
	}
	join := func(operands []*expr.Expr, separator string) string {
		return strings.Join(lists.Map(operands, func(operand *expr.Expr) string { return p.operand(operand, e) }), separator)
	}
	switch operands := p.operands(e); e.Kind {
	case expr.And:
		return join(operands, " AND ")
	case expr.Or:
		return join(operands, " OR ")
	case expr.Not:
		if inner := p.resolve(e.Args[0]); inner.Kind == expr.Subquery && p.isAll(inner.Sub) {
			return p.quantifiedTest(inner.Sub)
		}
		return "NOT " + join(operands, "")
	case expr.Distinct:
		return join(operands, " IS DISTINCT FROM ")
	case expr.AnyOf, expr.AllOf:
		array := p.operand(operands[1], e)
		if list := p.resolve(operands[1]); list.Kind == expr.Subquery && list.Sub.Kind != expr.ArraySub { // or its rows would be compared
			array += "::" + p.exactType(list.Type, types.NoTypmod)
		}
		return join(operands[:1], "") + " " + p.symbol(e) + map[expr.Kind]string{expr.AnyOf: " ANY (", expr.AllOf: " ALL ("}[e.Kind] + array + ")"
	default:
		return when(len(operands) == 1, p.symbol(e)+" ") + join(operands, " "+p.symbol(e)+" ")
	}
}

func (p *Printer) symbol(e *expr.Expr) string {
	if prefix := p.extensionPrefix(builtin.Of(e.Func).Extension); prefix != "" {
		return "OPERATOR(" + prefix + e.Func.Symbol + ")"
	}
	return e.Func.Symbol
}

// kin lists the types among which PostgreSQL has operators on mixed pairs, where pgflat converts.
var kin = [][]types.Ref{
	{types.Int2, types.Int4, types.Int8}, {types.Float4, types.Float8},
	{types.Date, types.Timestamp, types.TimestampTZ},
}

// operands returns the operands of an operation without such conversions.
func (p *Printer) operands(e *expr.Expr) []*expr.Expr {
	e = p.resolve(e)
	if e.Kind != expr.Call && e.Kind != expr.Distinct || len(e.Args) != 2 {
		return e.Args
	}
	return e.MapArgs(func(operand *expr.Expr) *expr.Expr {
		cast := p.resolve(operand)
		if from := p.converted(cast); from != nil && !cast.Explicit && from.Type.Is(types.Name) && (e.Func == nil || e.Func.Comparison != 0) {
			return from // a name compares with text as it is
		}
		if cast.Kind != expr.Call || cast.Explicit || !isCast(cast) {
			return operand
		}
		for _, family := range kin {
			if slices.ContainsFunc(family, cast.Type.Is) && slices.ContainsFunc(family, cast.Args[0].Type.Is) {
				return cast.Args[0]
			}
		}
		return operand
	}).Args
}

// operand prints e beneath parent, in parentheses if the pretty form needs them.
func (p *Printer) operand(e, parent *expr.Expr) string {
	if p.Pretty && !p.standsAlone(e, parent) {
		return "(" + p.expr(e) + ")"
	}
	return p.expr(e)
}

func isLogic(e *expr.Expr) bool {
	return e.Kind == expr.And || e.Kind == expr.Or || e.Kind == expr.Not && e.Written != expr.AsTest
}

// precedence ranks the arithmetic operators, and is 0 for all else.
func precedence(e *expr.Expr) int {
	if !isOperator(e) || len(e.Args) != 2 {
		return 0
	}
	return map[string]int{"+": 1, "-": 1, "*": 2, "/": 2, "%": 2}[e.Func.Symbol]
}

func (p *Printer) standsAlone(operand, parent *expr.Expr) bool {
	e := p.resolve(operand)
	switch inner := p.converted(e); {
	case p.hasSyntax(e):
		return true
	case inner != nil:
		return e.Kind == expr.Call || e.Kind == expr.Fit || p.standsAlone(inner, e)
	case e.Kind == expr.AnyOf || e.Kind == expr.AllOf:
		return false
	case isLogic(e):
		return parent.Kind == expr.Or || parent.Kind == expr.And && e.Kind != expr.Or
	case precedence(e) > 0 && precedence(parent) > 0:
		return precedence(e) > precedence(parent) || precedence(e) == precedence(parent) && p.operands(parent)[0] == operand
	case isOperation(e) || e.Kind == expr.Subquery:
		return isLogic(parent)
	}
	return true
}
