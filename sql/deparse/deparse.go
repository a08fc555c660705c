// Package deparse prints resolved expressions as SQL, in PostgreSQL's fully parenthesised style.
package deparse

import (
	"fmt"
	"math"
	"strings"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/types"
)

// Printer prints expressions.
type Printer struct {
	Context *types.Context
	// Leaf, if set, spells a Var or a Subplan, or returns "" to leave a variable its own name.
	Leaf func(*expr.Expr) string

	bound map[expr.VarID]string // the variables of enclosing Let and MapArray nodes
}

// Expr returns the text of e.
func (p *Printer) Expr(e *expr.Expr) string {
	switch e.Kind {
	case expr.Const:
		return p.constant(e)
	case expr.Param:
		return fmt.Sprintf("$%d", e.Index+1)
	case expr.Var, expr.Subplan, expr.Subquery:
		return p.leaf(e)
	case expr.Call:
		return p.call(e)
	case expr.Let:
		if p.bound == nil {
			p.bound = map[expr.VarID]string{}
		}
		p.bound[e.ID] = p.Expr(e.Args[0])
		return p.Expr(e.Args[1])
	case expr.Require:
		return p.Expr(e.Args[0])
	case expr.Relabel, expr.ViaText, expr.Fit, expr.MapArray:
		return p.cast(e)
	case expr.Case:
		return p.conditional(e)
	case expr.Coalesce, expr.Greatest, expr.Least, expr.RowOf:
		return keywords[e.Kind] + "(" + p.List(e.Args) + ")"
	case expr.ArrayOf:
		return "ARRAY[" + p.List(e.Args) + "]"
	case expr.Element, expr.Slice:
		return p.subscripted(e.Args[0], e.Args[1:], e.Kind == expr.Slice)
	case expr.SetElement, expr.SetSlice:
		return p.subscripted(e.Args[0], e.Args[2:], e.Kind == expr.SetSlice) + " := " + p.Expr(e.Args[1])
	case expr.Field:
		return "(" + p.Expr(e.Args[0]) + ")." + ident.Quote(e.Args[0].Type.Underlying().Fields[e.Index].Name)
	default:
		return "(" + p.predicate(e) + ")"
	}
}

var keywords = map[expr.Kind]string{
	expr.Coalesce: "COALESCE", expr.Greatest: "GREATEST", expr.Least: "LEAST", expr.RowOf: "ROW",
	expr.And: " AND ", expr.Or: " OR ", expr.Distinct: " IS DISTINCT FROM ", expr.AnyOf: "ANY", expr.AllOf: "ALL",
}

// List returns expressions separated by commas.
func (p *Printer) List(exprs []*expr.Expr) string { return p.join(exprs, ", ") }

func (p *Printer) join(exprs []*expr.Expr, separator string) string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = p.Expr(e)
	}
	return strings.Join(texts, separator)
}

// SortKey returns a term of ORDER BY.
func (p *Printer) SortKey(key expr.SortKey) string {
	text := p.Expr(key.Expr)
	switch {
	case key.Descending && key.NullsFirst:
		return text + " DESC"
	case key.Descending:
		return text + " DESC NULLS LAST"
	case key.NullsFirst:
		return text + " NULLS FIRST"
	}
	return text
}

func (p *Printer) leaf(e *expr.Expr) string {
	if text, ok := p.bound[e.ID]; ok {
		return text
	}
	if p.Leaf != nil {
		if text := p.Leaf(e); text != "" {
			return text
		}
	}
	return ident.Quote(e.Name)
}

func (p *Printer) constant(e *expr.Expr) string {
	label := "::" + e.Type.Format(e.Typmod)
	if e.Value.IsNull(0) {
		return "NULL" + label
	}
	text := string(e.Value.FormatText(p.Context, nil, 0))
	unsigned := text != "" && '0' <= text[0] && text[0] <= '9'
	switch {
	case e.Type.Is(types.Bool):
		return fmt.Sprint(text == "t")
	case unsigned && (e.Type.Is(types.Int4) || e.Type.Is(types.Numeric) && strings.Contains(text, ".")):
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'" + label
}

func (p *Printer) call(e *expr.Expr) string {
	switch {
	case builtin.Of(e.Func).CastContext != 0:
		return p.cast(e)
	case e.Func.Symbol == "":
		return ident.Quote(e.Func.Name) + "(" + p.List(e.Args) + ")"
	case len(e.Args) == 1:
		return "(" + e.Func.Symbol + " " + p.Expr(e.Args[0]) + ")"
	}
	return "(" + p.join(e.Args, " "+e.Func.Symbol+" ") + ")"
}

func (p *Printer) cast(e *expr.Expr) string {
	return "(" + p.Expr(e.Args[0]) + ")::" + e.Type.Format(e.Typmod)
}

func (p *Printer) conditional(e *expr.Expr) string {
	var text strings.Builder
	text.WriteString("CASE")
	for i := 0; i+1 < len(e.Args); i += 2 {
		text.WriteString(" WHEN " + p.Expr(e.Args[i]) + " THEN " + p.Expr(e.Args[i+1]))
	}
	return text.String() + " ELSE " + p.Expr(e.Args[len(e.Args)-1]) + " END"
}

func (p *Printer) subscripted(array *expr.Expr, subscripts []*expr.Expr, sliced bool) string {
	text := p.Expr(array)
	if array.Kind != expr.Var {
		text = "(" + text + ")"
	}
	for len(subscripts) > 0 {
		if sliced {
			text, subscripts = text+"["+p.sliceBound(subscripts[0])+":"+p.sliceBound(subscripts[1])+"]", subscripts[2:]
		} else {
			text, subscripts = text+"["+p.Expr(subscripts[0])+"]", subscripts[1:]
		}
	}
	return text
}

func (p *Printer) sliceBound(e *expr.Expr) string {
	if e.Kind == expr.Const && !e.Value.IsNull(0) {
		if v := types.Values[int32](e.Value)[0]; v == math.MinInt32 || v == math.MaxInt32 {
			return ""
		}
	}
	return p.Expr(e)
}

func (p *Printer) predicate(e *expr.Expr) string {
	switch operand := e.Args[0]; {
	case e.Kind == expr.Not && (operand.Kind == expr.IsNull || operand.Kind == expr.FieldsNull && operand.Index == 1):
		return p.Expr(operand.Args[0]) + " IS NOT NULL"
	case e.Kind == expr.Not:
		return "NOT " + p.Expr(operand)
	case e.Kind == expr.IsNull || e.Kind == expr.FieldsNull:
		return p.Expr(operand) + " IS NULL"
	case e.Kind == expr.AnyOf || e.Kind == expr.AllOf:
		return p.Expr(operand) + " " + e.Func.Symbol + " " + keywords[e.Kind] + " (" + p.Expr(e.Args[1]) + ")"
	}
	return p.join(e.Args, keywords[e.Kind])
}
