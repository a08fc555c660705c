package array

import (
	"bytes"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var recordRows = append(recordComparisons(),
	imageOperator("record_image_eq", "*=", true),
	imageOperator("record_image_ne", "*<>", false),
)

// recordComparisons checks field by field, as only values tell the shape of an anonymous record.
func recordComparisons() []functions.Builtin {
	rows := functions.Comparisons("record_", types.Record)
	for i, row := range rows {
		rows[i].NewKernel = functions.Strict2(row.Name, types.Record, types.Record, types.Bool, func(a, b types.Row) (bool, error) {
			order, err := compareRecords(a, b, func(x, y *types.Column) (int, error) {
				if err := functions.CheckComparable(x.Type, row.Comparison); err != nil {
					return 0, err
				}
				return x.Compare(a.Index, y, b.Index), nil
			})
			return row.Comparison&[...]expr.Comparison{expr.Less, expr.Equal, expr.Greater}[1+max(-1, min(order, 1))] != 0, err
		}).NewKernel
	}
	return rows
}

// imageOperator tells apart even equal values, such as 1.0 and 1.00, and needs no equality operator.
func imageOperator(name, symbol string, same bool) functions.Builtin {
	return functions.Rowwise(name, functions.Args(types.Record, types.Record), types.Bool, func(r functions.Row) (bool, error) {
		a, b := functions.Arg[types.Row](r, 0), functions.Arg[types.Row](r, 1)
		order, err := compareRecords(a, b, func(x, y *types.Column) (int, error) {
			return bytes.Compare(x.FormatNullable(r.Context, nil, a.Index, true), y.FormatNullable(r.Context, nil, b.Index, true)), nil
		})
		return order == 0 == same, err
	}).Operator(symbol)
}

// compareRecords stops at the first fields that differ, even if later ones could not be compared.
func compareRecords(a, b types.Row, compareFields func(x, y *types.Column) (int, error)) (int, error) {
	for i := range min(len(a.Columns), len(b.Columns)) {
		x, y := a.Columns[i], b.Columns[i]
		if !x.Type.Underlying().Is(y.Type.Underlying()) {
			return 0, pgerr.New(pgerr.DatatypeMismatch, "cannot compare dissimilar column types %s and %s at record column %d", x.Type, y.Type, i+1)
		}
		if order, err := compareFields(x, y); order != 0 || err != nil {
			return order, err
		}
	}
	if len(a.Columns) != len(b.Columns) {
		return 0, pgerr.New(pgerr.DatatypeMismatch, "cannot compare record types with different numbers of columns")
	}
	return 0, nil
}
