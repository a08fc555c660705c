package bind

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// This file holds constructors for the nodes in which larger constructs are spelled out.

func null(t *types.Type) *expr.Expr { return expr.NewConst(t.Null()) }

func written(e *expr.Expr, as expr.Spelling) *expr.Expr {
	e.Written = as
	return e
}

func integer(v int32) *expr.Expr { return expr.NewConst(types.Int4.Column(v)) }

func text(v string) *expr.Expr { return expr.NewConst(types.Text.Column(v)) }

// connect returns the AND or the OR of one or more conditions.
func connect(kind expr.Kind, conditions ...*expr.Expr) *expr.Expr {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return expr.New(kind, types.Bool.Type, conditions...)
}

// fieldAt returns field i of a row whose type is not a domain.
func fieldAt(row *expr.Expr, i int) *expr.Expr {
	if row.Kind == expr.RowOf {
		return row.Args[i]
	}
	field := row.Type.Fields[i]
	e := expr.New(expr.Field, field.Type, row)
	e.Index, e.Typmod = i, field.Typmod
	return e
}

// sharing lets a construct use an operand several times, and yet evaluate it once.
type sharing []expr.Binding

// add returns what stands for e. A row constructor stays one, and a literal stays unknown.
func (s *sharing) add(e *expr.Expr) *expr.Expr {
	switch e.Kind {
	case expr.Const, expr.Param, expr.Var:
		return e
	case expr.RowOf:
		return e.MapArgs(s.add)
	default:
		v := located(expr.NewVar("value", e.Type, e.Typmod), location(e))
		*s = append(*s, expr.Binding{Var: v, Expr: e})
		return v
	}
}

// in returns body with the shared operands defined.
func (s *sharing) in(body *expr.Expr) *expr.Expr {
	for _, binding := range slices.Backward(*s) {
		let := expr.New(expr.Let, body.Type, binding.Expr, body)
		let.ID, let.Typmod = binding.Var.ID, body.Typmod
		body = let
	}
	return body
}
