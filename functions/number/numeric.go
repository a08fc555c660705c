package number

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/types"
)

type numeric = decimal.Decimal

var numericRows = append(functions.Comparisons("numeric_", types.Numeric),
	numericLoop("numeric_add", numeric.Add, decimal.AddRows).Operator("+"),
	numericLoop("numeric_sub", numeric.Sub, decimal.SubRows).Operator("-"),
	numericLoop("numeric_mul", numeric.Mul, decimal.MulRows).Operator("*"),
	numeric2("numeric_div", numeric.Div).Operator("/"),
	numeric2("mod", numeric.Mod).Operator("%"),
	numeric2("div", numeric.DivTrunc),
	pureNumeric("numeric_uminus", numeric.Neg).Operator("-"),
	pureNumeric("numeric_uplus", identity).Operator("+"),
	pureNumeric("abs", numeric.Abs).Operator("@"),
	pureNumeric("sign", numericSign),
	functions.Pure2("gcd", types.Numeric, types.Numeric, types.Numeric, numeric.GCD),
	numeric2("lcm", numeric.LCM),
	functions.Strict1("factorial", types.Int8, types.Numeric, decimal.Factorial),

	numeric1("floor", numeric.Floor),
	numeric1("ceil", numeric.Ceil),
	numeric1("ceiling", numeric.Ceil),
	numeric1("round", func(d numeric) (numeric, error) { return d.Round(0) }),
	pureNumeric("trunc", func(d numeric) numeric { return d.Trunc(0) }),
	functions.Strict2("round", types.Numeric, types.Int4, types.Numeric, func(d numeric, scale int32) (numeric, error) { return d.Round(int(scale)) }),
	functions.Pure2("trunc", types.Numeric, types.Int4, types.Numeric, func(d numeric, scale int32) numeric { return d.Trunc(int(scale)) }),
	functions.Strict1("scale", types.Numeric, types.Int4, scaleOf),
	functions.Strict1("min_scale", types.Numeric, types.Int4, func(d numeric) (int32, error) { return scaleOf(d.Trim()) }),
	pureNumeric("trim_scale", numeric.Trim),

	numeric1("sqrt", numeric.Sqrt),
	numeric1("exp", numeric.Exp),
	numeric1("ln", numeric.Ln),
	numeric1("log", numericLog10),
	numeric1("log10", numericLog10),
	numeric2("log", func(base, d numeric) (numeric, error) { return d.Log(base) }),
	numeric2("power", numeric.Pow).Operator("^"),
	numeric2("pow", numeric.Pow),
)

func pureNumeric(name string, f func(numeric) numeric) functions.Builtin {
	return functions.Pure1(name, types.Numeric, types.Numeric, f)
}

func numeric1(name string, f func(numeric) (numeric, error)) functions.Builtin {
	return functions.Strict1(name, types.Numeric, types.Numeric, f)
}

// numericLoop returns f with a loop that stands for it in a batch.
func numericLoop(name string, f func(a, b numeric) (numeric, error), loop func(a, b []numeric, rows []int32, out []numeric) error) functions.Builtin {
	kernel := func(args []*types.Column, rows types.Selection, out *types.Column) error {
		return loop(types.Values[numeric](args[0]), types.Values[numeric](args[1]), rows, types.Values[numeric](out))
	}
	row := numeric2(name, f)
	row.NewKernel = func(*functions.Site) functions.Kernel { return kernel }
	return row
}

func numeric2(name string, f func(a, b numeric) (numeric, error)) functions.Builtin {
	return functions.Strict2(name, types.Numeric, types.Numeric, types.Numeric, f)
}

func numericSign(d numeric) numeric {
	if d.IsNaN() {
		return d
	}
	return decimal.FromInt64(int64(d.Sign()))
}

func scaleOf(d numeric) (int32, error) {
	if !d.IsFinite() {
		return 0, functions.ErrNull
	}
	return int32(d.Scale()), nil
}

func numericLog10(d numeric) (numeric, error) { return d.Log(decimal.FromInt64(10)) }
