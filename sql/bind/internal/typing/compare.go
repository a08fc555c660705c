package typing

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
)

// Infix applies an operator, field by field if both operands are row constructors.
func (cl *Caller) Infix(op Operator, left, right *expr.Expr) *expr.Expr {
	if left.Kind == expr.RowOf && right.Kind == expr.RowOf {
		return cl.CompareRows(op, left.Args, right.Args)
	}
	return cl.Operate(op, left, right)
}

func checkSameLength(left, right []*expr.Expr, at int32) {
	if len(left) != len(right) {
		panic(pgerr.New(pgerr.SyntaxError, "unequal number of entries in row expressions").At(at))
	}
}

// CompareRows applies a comparison to two lists, in the order of their fields.
func (cl *Caller) CompareRows(op Operator, left, right []*expr.Expr) *expr.Expr {
	if checkSameLength(left, right, op.At); len(left) == 0 {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot compare rows of zero length").At(op.At))
	}
	pairs := make([]*expr.Expr, len(left))
	for i := range pairs {
		if pairs[i] = cl.Operate(op, left[i], right[i]); !pairs[i].Type.Is(types.Bool) {
			panic(pgerr.New(pgerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", pairs[i].Type).At(op.At))
		}
	}
	switch {
	case len(pairs) == 1 || op.Name == "=":
		return build.Connect(expr.And, pairs...)
	case op.Name == "<>":
		return build.Connect(expr.Or, pairs...)
	case !slices.Contains([]string{"<", "<=", ">", ">="}, op.Name):
		panic(pgerr.New(pgerr.FeatureNotSupported, "could not determine interpretation of row comparison operator %s", op.Name).At(op.At).
			WithHint("Row comparison operators must be associated with btree operator families."))
	}
	// The first pair that is not equal decides.
	result := pairs[len(pairs)-1]
	for _, pair := range slices.Backward(pairs[:len(pairs)-1]) {
		var shared build.Sharing
		l, r := shared.Add(pair.Args[0]), shared.Add(pair.Args[1])
		tied := build.Connect(expr.And, cl.Operate(Symbol("=", op.At), l, r), result)
		result = shared.In(build.Connect(expr.Or, cl.Operate(Symbol(op.Name[:1], op.At), l, r), tied))
	}
	return result
}

// Distinct returns left IS DISTINCT FROM right.
func (cl *Caller) Distinct(op Operator, left, right *expr.Expr) *expr.Expr {
	switch {
	case IsUnknown(right) && IsNullConstant(right):
		return expr.NewNot(expr.NewIsNull(left))
	case IsUnknown(left) && IsNullConstant(left):
		return expr.NewNot(expr.NewIsNull(right))
	case left.Kind != expr.RowOf || right.Kind != expr.RowOf:
		return expr.New(expr.Distinct, types.Bool.Type, cl.Operate(op, left, right).Args...)
	}
	checkSameLength(left.Args, right.Args, op.At)
	fields := []*expr.Expr{expr.NewBool(false)}
	for i := range left.Args {
		fields = append(fields, expr.New(expr.Distinct, types.Bool.Type, cl.Operate(op, left.Args[i], right.Args[i]).Args...))
	}
	return build.Connect(expr.Or, fields...)
}

// NullIf has the type that the operator gives to its left operand.
func (cl *Caller) NullIf(op Operator, left, right *expr.Expr) *expr.Expr {
	f := cl.FindOperator(op, left.Type, right.Type)
	args := cl.apply(f, f.Args, []*expr.Expr{left, right}).Args
	var shared build.Sharing
	value := shared.Add(args[0])
	e := expr.New(expr.Case, value.Type, cl.Operate(op, value, args[1]), build.Null(value.Type), value)
	e.Typmod, e.Written = value.Typmod, expr.AsNullIf
	return shared.In(e)
}
