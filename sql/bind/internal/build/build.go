// Package build makes the nodes in which the binder spells out larger constructs.
//
// Invariant: it looks nothing up and never fails.
package build

import (
	"slices"
	"strconv"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// Null returns a NULL of type t.
func Null(t *types.Type) *expr.Expr { return expr.NewConst(t.Null()) }

// Written notes how e was spelled, and returns it.
func Written(e *expr.Expr, as expr.Spelling) *expr.Expr {
	e.Written = as
	return e
}

// Integer returns a constant.
func Integer(v int32) *expr.Expr { return expr.NewConst(types.Int4.Column(v)) }

// Text returns a constant.
func Text(v string) *expr.Expr { return expr.NewConst(types.Text.Column(v)) }

// Connect returns the AND or the OR of one or more conditions.
func Connect(kind expr.Kind, conditions ...*expr.Expr) *expr.Expr {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return expr.New(kind, types.Bool.Type, conditions...)
}

// FieldAt returns field i of a row whose type is not a domain.
func FieldAt(row *expr.Expr, i int) *expr.Expr {
	if row.Kind == expr.RowOf {
		return row.Args[i]
	}
	field := row.Type.Fields[i]
	e := expr.New(expr.Field, field.Type, row)
	e.Index, e.Typmod = i, field.Typmod
	return e
}

// Sharing lets a construct use an operand several times, and yet evaluate it once.
type Sharing []expr.Binding

// Add returns what stands for e. A row constructor stays one, and a literal stays unknown.
func (s *Sharing) Add(e *expr.Expr) *expr.Expr {
	switch e.Kind {
	case expr.Const, expr.Param, expr.Var:
		return e
	case expr.RowOf:
		return e.MapArgs(s.Add)
	default:
		v := expr.NewVar("value", e.Type, e.Typmod).At(e.Location())
		*s = append(*s, expr.Binding{Var: v, Expr: e})
		return v
	}
}

// In returns body with the shared operands defined.
func (s *Sharing) In(body *expr.Expr) *expr.Expr {
	for _, binding := range slices.Backward(*s) {
		let := expr.New(expr.Let, body.Type, binding.Expr, body)
		let.ID, let.Typmod = binding.Var.ID, body.Typmod
		body = let
	}
	return body
}

// Relabel returns e as a value of a type that is stored alike.
func Relabel(e *expr.Expr, t *types.Type, typmod types.Typmod) *expr.Expr {
	e = expr.New(expr.Relabel, t, e)
	e.Typmod = typmod
	return e
}

// Underlying returns e without the domains around its type.
func Underlying(e *expr.Expr) *expr.Expr {
	t, typmod := e.Type, e.Typmod
	if t.Base == nil {
		return e
	}
	for ; t.Base != nil; t = t.Base {
		typmod = t.BaseTypmod
	}
	return Relabel(e, t, typmod)
}

// WithTypmod changes only what is known of e, to its own modifier or to none.
func WithTypmod(e *expr.Expr, typmod types.Typmod) *expr.Expr {
	if e.Typmod == typmod {
		return e
	}
	return Relabel(e, e.Type, typmod)
}

// Substitute returns e with value in place of variable.
func Substitute(e, variable, value *expr.Expr) *expr.Expr {
	return e.Replace(func(v *expr.Expr) *expr.Expr {
		if v.Kind == expr.Var && v.ID == variable.ID {
			return value
		}
		return nil
	})
}

// RowOf returns an anonymous record, whose fields are f1, f2 and so on.
func RowOf(values []*expr.Expr) *expr.Expr {
	fields := make([]types.Field, len(values))
	for i, e := range values {
		fields[i] = FieldOf("f"+strconv.Itoa(i+1), e)
	}
	return expr.New(expr.RowOf, types.RecordOf(fields), values...)
}

// FieldIndex returns the position of a row type's field, or -1.
func FieldIndex(t *types.Type, name string) int {
	return slices.IndexFunc(t.Underlying().Fields, func(f types.Field) bool { return f.Name == name })
}

// Param returns a reference to the parameter at index, counted from 0.
func Param(index int, t *types.Type, at int32) *expr.Expr {
	e := expr.New(expr.Param, t)
	e.Index = index
	return e.At(at)
}

// FieldOf returns a field that can hold e.
func FieldOf(name string, e *expr.Expr) types.Field {
	return types.Field{Name: name, Type: e.Type, Typmod: e.Typmod}
}

// ExprsOf returns the expression of each output.
func ExprsOf(outputs []expr.Output) []*expr.Expr {
	return lists.Map(outputs, func(out expr.Output) *expr.Expr { return out.Expr })
}

// FieldsOf returns the name and type of each output.
func FieldsOf(outputs []expr.Output) []types.Field {
	return lists.Map(outputs, func(out expr.Output) types.Field { return FieldOf(out.Name, out.Expr) })
}

// Only returns text if the condition holds, and otherwise "".
func Only(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// ListSeparator returns what precedes item i of a list.
func ListSeparator(i int) string { return Only(i > 0, ", ") }

// IsSubquery reports whether e is one.
func IsSubquery(e *expr.Expr) bool { return e.Kind == expr.Subquery }
