package deparse

import (
	"fmt"
	"math"
	"strings"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// Expr returns the text of e.
func (p *Printer) Expr(e *expr.Expr) string { return finish(p.expr(e)) }

// List returns expressions separated by commas.
func (p *Printer) List(exprs []*expr.Expr) string { return commas(exprs, p.Expr) }

// Stored returns the text of a default, check or index key, which leaves out the conversions that
// its place implies.
func (p *Printer) Stored(e *expr.Expr) string { return p.Expr(p.unconverted(e)) }

func (p *Printer) unconverted(e *expr.Expr) *expr.Expr {
	for e = p.resolve(e); !e.Explicit && p.converted(e) != nil; {
		e = p.resolve(p.converted(e))
	}
	return e
}

// SortKey returns a term of ORDER BY.
func (p *Printer) SortKey(key expr.SortKey) string {
	return p.Expr(key.Expr) + direction(key.Descending, key.NullsFirst)
}

func direction(descending, nullsFirst bool) string {
	return when(descending, " DESC") + when(descending && !nullsFirst, " NULLS LAST") + when(!descending && nullsFirst, " NULLS FIRST")
}

// resolve looks through the nodes that only share a value.
func (p *Printer) resolve(e *expr.Expr) *expr.Expr {
	for {
		switch {
		case p.hasSyntax(e):
			return e
		case e.Kind == expr.Let:
			set(&p.values, e, e.Args[0])
			e = e.Args[1]
		case e.Kind == expr.Var && p.values[e.ID] != nil:
			e = p.values[e.ID]
		default:
			return e
		}
	}
}

var keywords = map[expr.Kind]string{expr.Coalesce: "COALESCE", expr.Greatest: "GREATEST", expr.Least: "LEAST"}

func (p *Printer) list(exprs []*expr.Expr) string { return commas(exprs, p.expr) }

func (p *Printer) expr(e *expr.Expr) string {
	p.count()
	switch e = p.resolve(e); {
	case p.hasSyntax(e):
		return p.syntax(e.Syntax)
	case e.Kind == expr.Var || e.Kind == expr.Subplan:
		return p.leaf(e)
	case e.Written == expr.AsKeyword:
		return p.keyword(e)
	case p.converted(e) != nil:
		return p.cast(e)
	case isOperation(e):
		return p.parenthesised(p.operation(e))
	}
	switch e.Kind {
	case expr.Const:
		return p.constant(e)
	case expr.Param:
		if e.Name != "" { // a row of a trigger
			return e.Name + ".*"
		}
		return p.parameter(e.Index)
	case expr.Call:
		return p.call(e)
	case expr.Subquery:
		return p.subquery(e.Sub)
	case expr.Case:
		return p.conditional(e)
	case expr.ArrayOf:
		return "ARRAY[" + p.list(e.Args) + "]" + when(len(e.Args) == 0 || hidesTypmod(e), "::"+p.exactType(e.Type, e.Typmod))
	case expr.Element, expr.Slice:
		return p.subscripted(e.Args[0], e.Args[1:], e.Kind == expr.Slice)
	case expr.SetElement, expr.SetSlice:
		return p.subscripted(e.Args[0], e.Args[2:], e.Kind == expr.SetSlice) + " := " + p.expr(e.Args[1])
	case expr.Field:
		row, isNamed := strings.CutSuffix(p.expr(e.Args[0]), ".*")
		return when(!isNamed, "(") + row + when(!isNamed, ")") + "." + ident.Quote(e.Args[0].Type.Underlying().Fields[e.Index].Name)
	case expr.RowOf:
		return p.row(e)
	default:
		return keywords[e.Kind] + "(" + p.list(e.Args) + ")"
	}
}

// hidesTypmod reports whether an array has a modifier that its elements do not show.
func hidesTypmod(array *expr.Expr) bool {
	return array.Typmod != types.NoTypmod && array.Args[0].Kind == expr.Const && !array.Args[0].Explicit
}

// row prints a row constructor. Only a subquery can give the fields of an anonymous one their names.
func (p *Printer) row(e *expr.Expr) string {
	items, isNamed := lists.Map(e.Args, p.item), false
	for i, field := range e.Type.Fields {
		isNamed = isNamed || field.Name != fmt.Sprint("f", i+1)
	}
	if !isNamed || !e.Type.Is(types.Record) || p.Leaf != nil {
		return "ROW(" + strings.Join(items, ", ") + ")" + when(!e.Type.Is(types.Record), "::"+p.exactType(e.Type, types.NoTypmod))
	}
	for i, field := range e.Type.Fields {
		items[i] += " AS " + ident.Quote(field.Name)
	}
	return "( SELECT named.*::record FROM ( SELECT " + strings.Join(items, ", ") + ") named)"
}

// item prints e for a list, in which a whole row would otherwise expand.
func (p *Printer) item(e *expr.Expr) string {
	text := p.expr(e)
	return text + when(p.resolve(e).Kind == expr.Var && strings.HasSuffix(text, ".*"), "::"+p.exactType(e.Type, types.NoTypmod))
}

// hasSyntax is false in a plan, whose rewrites do not keep it up.
func (p *Printer) hasSyntax(e *expr.Expr) bool { return e.Syntax != nil && p.Leaf == nil }

func (p *Printer) syntax(s *expr.Syntax) string {
	return strings.Join(lists.Map(s.Pieces, func(piece expr.Piece) string {
		switch {
		case piece.Operand != nil && strings.HasPrefix(piece.Text, "("): // a postfix operator follows
			return piece.Text + p.operand(piece.Operand, expr.New(expr.IsNull, nil))
		case piece.Operand != nil:
			return piece.Text + p.expr(piece.Operand)
		case piece.Type != nil:
			return piece.Text + p.exactType(piece.Type, piece.Typmod)
		case piece.Function != nil:
			return piece.Text + p.functionName(piece.Function)
		}
		return piece.Text
	}), "")
}

func (p *Printer) parenthesised(text string) string {
	if p.Pretty {
		return text
	}
	return "(" + text + ")"
}

func (p *Printer) leaf(e *expr.Expr) string {
	if p.Leaf != nil {
		return p.Leaf(e)
	}
	if spell := p.spelled[e.ID]; spell != nil {
		return spell()
	}
	return ident.Quote(e.Name)
}

func (p *Printer) constant(e *expr.Expr) string {
	typmod := types.NoTypmod
	if e.Explicit || e.Type.Is(types.Interval) {
		typmod = e.Typmod
	}
	label := when(!e.Type.Is(types.Unknown), "::"+p.exactType(e.Type, typmod))
	if e.Value.IsNull(0) {
		return "NULL" + label
	}
	text := string(e.Value.FormatText(p.Env.Context, nil, 0))
	unsigned := text != "" && '0' <= text[0] && text[0] <= '9'
	switch {
	case e.Type.Is(types.Bool):
		return fmt.Sprint(text == "t")
	case unsigned && (e.Type.Is(types.Int4) || e.Type.Is(types.Numeric) && strings.Contains(text, ".")):
		return text + when(typmod != types.NoTypmod, label)
	}
	return literal(text) + label
}

// converted returns what e converts, or nil if it is no conversion.
func (p *Printer) converted(e *expr.Expr) *expr.Expr {
	if e = p.resolve(e); p.hasSyntax(e) {
		return nil
	}
	switch e.Kind {
	case expr.Relabel, expr.ViaText, expr.MapArray:
		// A cast to a domain implies the one to its base, and a cast to the base of a domain that from the domain.
		arg := p.resolve(e.Args[0])
		toBase := e.Type.Base != nil && arg.Type.Is(e.Type.Base) && arg.Typmod == e.Type.BaseTypmod
		if inner := p.converted(arg); inner != nil && (toBase || arg.Type.Is(e.Type) && inner.Type.Base != nil && arg.Kind == expr.Relabel) {
			return inner
		}
		return e.Args[0]
	case expr.Fit:
		// A cast and the modifier that comes with it are one.
		if inner := p.converted(e.Args[0]); inner != nil && e.Args[0].Kind != expr.Fit && e.Args[0].Type.Is(e.Type) && e.Args[0].Explicit == e.Explicit {
			return inner
		}
		return e.Args[0]
	case expr.Require:
		return p.converted(e.Args[0])
	case expr.Call:
		if isCast(e) {
			return e.Args[0]
		}
	}
	return nil
}

func (p *Printer) cast(e *expr.Expr) string {
	typmod := e.Typmod
	if e.Kind == expr.Relabel && !e.Explicit {
		typmod = types.NoTypmod
	}
	name := p.exactType(e.Type, typmod)
	if !p.Pretty {
		return "(" + p.expr(p.converted(e)) + ")::" + name
	}
	return p.operand(p.converted(e), e) + "::" + name
}

func (p *Printer) conditional(e *expr.Expr) string {
	arms, otherwise := e.Args[:len(e.Args)-1], e.Args[len(e.Args)-1]
	if e.Written == expr.AsNullIf {
		return "NULLIF(" + p.list(p.operands(arms[0])) + ")"
	}
	var text strings.Builder
	text.WriteString(when(p.Env.Catalog != nil, p.line(0)) + "CASE")
	p.indent += 4
	for i := 0; i < len(arms); i += 2 {
		condition := arms[i]
		if e.Written == expr.AsSimpleCase {
			compared := p.operands(condition)
			if condition = compared[1]; i == 0 {
				text.WriteString(" " + p.Stored(compared[0]))
			}
		}
		text.WriteString(p.line(0) + "WHEN " + p.expr(condition) + " THEN " + p.expr(arms[i+1]))
	}
	text.WriteString(p.line(0) + "ELSE " + p.expr(otherwise))
	p.indent -= 4
	return text.String() + p.line(0) + "END"
}

func (p *Printer) subscripted(array *expr.Expr, subscripts []*expr.Expr, sliced bool) string {
	text := p.expr(array)
	if kind := p.resolve(array).Kind; kind != expr.Var && kind != expr.Field || strings.HasSuffix(text, ")") { // as an aggregate does
		text = "(" + text + ")"
	}
	for len(subscripts) > 0 {
		if sliced {
			text, subscripts = text+"["+p.sliceBound(subscripts[0])+":"+p.sliceBound(subscripts[1])+"]", subscripts[2:]
		} else {
			text, subscripts = text+"["+p.Stored(subscripts[0])+"]", subscripts[1:]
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
	return p.Stored(e)
}
