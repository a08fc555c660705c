package plan

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// probe makes scan read by a key, if conditions fix one. The caller still tests them.
func (p *planner) probe(scan *Scan, conditions []*expr.Expr) bool {
	if scan.Sample != nil {
		return false
	}
	columns := setOf(scan.Columns)
	isColumn := func(e *expr.Expr) bool { return columns.has(uncast(e)) }
	isFixed := func(e *expr.Expr) bool { return !columns.usedBy(e) && !p.isVolatile(e) }
	operands, values, others := splitEqualities(conditions, isColumn, isFixed)
	for k, key := range scan.Table.Keys {
		var probes []*expr.Expr
		for _, position := range key.Columns {
			column := scan.Columns[position]
			if i := slices.IndexFunc(operands, func(e *expr.Expr) bool { return uncast(e).ID == column.ID }); i >= 0 {
				probes = append(probes, narrowed(values[i], column.Type.Underlying()))
			}
		}
		if len(probes) == len(key.Columns) {
			scan.Key, scan.Probes = k, probes
			return true
		}
	}
	for k, key := range scan.Table.Keys {
		column := scan.Columns[key.Columns[0]]
		for _, c := range others {
			if len(key.Columns) == 1 && c.Kind == expr.AnyOf && c.Func.Comparison == expr.Equal &&
				column.Equal(uncast(c.Args[0])) && c.Args[0].Kind != expr.Call && isFixed(c.Args[1]) {
				scan.Key, scan.Probes, scan.AnyProbe = k, c.Args[1:], true
				return true
			}
		}
	}
	return false
}

func isInteger(t *types.Type) bool { return t.Is(types.Int2) || t.Is(types.Int4) || t.Is(types.Int8) }

// uncast strips conversions that keep distinct values distinct and in order, and cannot fail.
func uncast(e *expr.Expr) *expr.Expr {
	if len(e.Args) != 1 {
		return e
	}
	from, to := e.Args[0].Type.Underlying(), e.Type.Underlying()
	switch {
	case e.Kind == expr.Relabel && (from.Is(to) || from.Is(types.Varchar) && to.Is(types.Text)),
		e.Kind == expr.Call && isInteger(from) && isInteger(to) && from.Len < to.Len && builtin.Of(e.Func).CastContext != 0:
		return uncast(e.Args[0])
	}
	return e
}

// narrowed converts an integer to a smaller type by clamping it. What the clamp finds by mistake
// fails the condition that it came from.
func narrowed(value *expr.Expr, to *types.Type) *expr.Expr {
	from := value.Type.Underlying()
	if !isInteger(to) || from.Is(to) {
		return value
	}
	bound := func(v int64) *expr.Expr {
		if from.Is(types.Int4) {
			return expr.NewConst(types.Int4.Column(int32(v)))
		}
		return expr.NewConst(types.Int8.Column(v))
	}
	highest := int64(math.MaxInt64) >> (64 - 8*to.Len)
	clamped := expr.New(expr.Greatest, from, expr.New(expr.Least, from, value, bound(highest)), bound(-highest-1))
	return expr.NewCall(&builtin.Cast(from, to).Routine, to, clamped)
}
