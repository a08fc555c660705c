package number

import (
	"math"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/floatmath"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var (
	errUnderflow = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: underflow")
	errDomain    = pgerr.New(pgerr.NumericValueOutOfRange, "input is out of range")
)

func floatRows[T types.Float](t types.Of[T]) []functions.Builtin {
	return append(functions.Comparisons(t.Name, t),
		functions.Strict2(t.Name+"pl", t, t, t, types.AddFloats[T]).Operator("+"),
		functions.Strict2(t.Name+"mi", t, t, t, func(a, b T) (T, error) { return types.AddFloats(a, -b) }).Operator("-"),
		functions.Strict2(t.Name+"mul", t, t, t, func(a, b T) (T, error) { return inRange(a*b, a, b) }).Operator("*"),
		functions.Strict2(t.Name+"div", t, t, t, divideFloats[T]).Operator("/"),
		functions.Pure1(t.Name+"um", t, t, func(a T) T { return -a }).Operator("-"),
		functions.Pure1(t.Name+"up", t, t, identity[T]).Operator("+"),
		functions.Pure1("abs", t, t, func(a T) T { return T(math.Abs(float64(a))) }).Operator("@"),
	)
}

var floatFunctions = []functions.Builtin{
	totalFunction("round", math.RoundToEven),
	totalFunction("trunc", math.Trunc),
	totalFunction("floor", math.Floor),
	totalFunction("ceil", math.Ceil),
	totalFunction("ceiling", math.Ceil),
	totalFunction("sign", floatSign),
	partialFunction("sqrt", squareRoot).Operator("|/"),
	totalFunction("cbrt", math.Cbrt).Operator("||/"),
	boundedFunction("exp", floatmath.Exp),
	logarithm("ln", floatmath.Log),
	logarithm("log", floatmath.Log10),
	logarithm("log10", floatmath.Log10),
	functions.Strict2("power", types.Float8, types.Float8, types.Float8, power).Operator("^"),
	functions.Strict2("pow", types.Float8, types.Float8, types.Float8, power),
	totalFunction("erf", math.Erf),
	totalFunction("erfc", math.Erfc),
	partialFunction("gamma", gamma),
	partialFunction("lgamma", logGamma),
}

func totalFunction(name string, f func(float64) float64) functions.Builtin {
	return functions.Pure1(name, types.Float8, types.Float8, f)
}

func partialFunction(name string, f func(float64) (float64, error)) functions.Builtin {
	return functions.Strict1(name, types.Float8, types.Float8, f)
}

// boundedFunction is for an f that is zero or infinite only where its argument is.
func boundedFunction(name string, f func(float64) float64) functions.Builtin {
	return partialFunction(name, func(x float64) (float64, error) { return inRange(f(x), x, x) })
}

func isInf[T types.Float](v T) bool { return math.Abs(float64(v)) > math.MaxFloat64 }

// inRange fails if result is infinite or zero though neither of its operands is either.
func inRange[T, Operand types.Float](result T, a, b Operand) (T, error) {
	switch {
	case result != 0 && !isInf(result), a == 0 || b == 0 || isInf(a) || isInf(b):
		return result, nil
	case result == 0:
		return 0, errUnderflow
	}
	return 0, types.ErrFloatOverflow
}

func divideFloats[T types.Float](a, b T) (T, error) {
	if b == 0 && !math.IsNaN(float64(a)) {
		return 0, errDivisionByZero
	}
	return inRange(a/b, a, b)
}

func floatSign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return 0
	}
	return math.Copysign(1, x)
}

func squareRoot(x float64) (float64, error) {
	if x < 0 {
		return 0, decimal.ErrNegativeRoot
	}
	return math.Sqrt(x), nil
}

func logarithm(name string, log func(float64) float64) functions.Builtin {
	return partialFunction(name, func(x float64) (float64, error) {
		switch {
		case x == 0:
			return 0, decimal.ErrZeroLog
		case x < 0:
			return 0, decimal.ErrNegativeLog
		}
		return log(x), nil
	})
}

func power(x, y float64) (float64, error) {
	switch {
	case x == 0 && y < 0:
		return 0, decimal.ErrZeroPower
	case x < 0 && math.Floor(y) < y:
		return 0, decimal.ErrComplexPower
	}
	return inRange(floatmath.Pow(x, y), x, y)
}

func gamma(x float64) (float64, error) {
	if x <= 0 && x == math.Floor(x) {
		return 0, types.ErrFloatOverflow
	}
	return inRange(floatmath.Gamma(x), x, x)
}

func logGamma(x float64) (float64, error) {
	if isInf(x) {
		return math.Inf(1), nil
	}
	result := floatmath.LogGamma(x)
	if isInf(result) {
		return 0, types.ErrFloatOverflow
	}
	return result, nil
}
