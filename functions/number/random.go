package number

import (
	"math"
	"math/big"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/floatmath"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/random"
	"github.com/pgflat/pgflat/internal/types"
)

var randomRows = []functions.Builtin{
	functions.Rowwise("setseed", functions.Args(types.Float8), types.Void, setSeed).Volatile(),
	functions.Rowwise("random", nil, types.Float8, func(r functions.Row) (float64, error) { return r.Random.Float64(), nil }).Volatile(),
	randomBetween(types.Int4, randomInteger),
	randomBetween(types.Int8, randomInteger),
	randomBetween(types.Numeric, randomNumeric),
	functions.Rowwise("random_normal", functions.Args(types.Float8, types.Float8), types.Float8, randomNormal).
		Named("mean", "stddev").Default("0", "1").Volatile(),
}

var errEmptyRange = pgerr.New(pgerr.InvalidParameterValue, "lower bound must be less than or equal to upper bound")

func setSeed(r functions.Row) (struct{}, error) {
	seed := functions.Arg[float64](r, 0)
	if !(math.Abs(seed) <= 1) {
		return struct{}{}, pgerr.New(pgerr.InvalidParameterValue, "setseed parameter %s is out of allowed range [-1,1]", types.FloatInMessage(seed))
	}
	r.Random.Seed(uint64(int64(seed * (1<<52 - 1))))
	return struct{}{}, nil
}

func randomBetween[T any](t types.Of[T], draw func(source *random.Source, lowest, highest T) (T, error)) functions.Builtin {
	return functions.Rowwise("random", functions.Args(t, t), t, func(r functions.Row) (T, error) {
		return draw(r.Random, functions.Arg[T](r, 0), functions.Arg[T](r, 1))
	}).Named("min", "max").Volatile()
}

func randomInteger[T types.Integer](source *random.Source, lowest, highest T) (T, error) {
	if lowest > highest {
		return 0, errEmptyRange
	}
	return lowest + T(source.UpTo(uint64(highest)-uint64(lowest))), nil
}

func randomNumeric(source *random.Source, lowest, highest numeric) (numeric, error) {
	for i, d := range [...]numeric{lowest, highest} {
		if !d.IsFinite() {
			return d, pgerr.New(pgerr.InvalidParameterValue, "%s bound cannot be %s", [...]string{"lower", "upper"}[i], specialName(d))
		}
	}
	span, err := highest.Sub(lowest)
	switch {
	case err != nil:
		return span, err
	case span.Sign() < 0:
		return span, errEmptyRange
	case span.IsZero():
		return lowest.Add(span)
	}
	// Drawing the digits in PostgreSQL's runs, aligned to fours at the point, gives its sequence.
	tail := max(0, (span.IntegerDigits()+3)&^3+span.Scale()-16)
	limit := span.Coefficient()
	head := new(big.Int).Quo(limit, decimal.FromInt64(1).Scaled(tail)).Uint64()
	for {
		if drawn := appendRandomDigits(source, new(big.Int).SetUint64(source.UpTo(head)), tail); drawn.Cmp(limit) <= 0 {
			return lowest.Add(decimal.FromBig(drawn, span.Scale()))
		}
	}
}

// appendRandomDigits draws 16 digits at a time while it can, and uses them four by four from the right.
func appendRandomDigits(source *random.Source, v *big.Int, count int) *big.Int {
	for count > 0 {
		run := min(count, 4)
		if count >= 16 {
			run = 16
		}
		count -= run
		for drawn := source.UpTo(uint64(math.Pow10(run)) - 1); run > 0; drawn, run = drawn/10000, run-4 {
			v.Add(v.Mul(v, big.NewInt(int64(math.Pow10(min(run, 4))))), big.NewInt(int64(drawn%10000)))
		}
	}
	return v
}

// randomNormal uses the Box-Muller transform.
func randomNormal(r functions.Row) (float64, error) {
	radius := math.Sqrt(-2 * floatmath.Log(1-r.Random.Float64()))
	z := radius * floatmath.Sin(2*math.Pi*(1-r.Random.Float64()))
	return float64(functions.Arg[float64](r, 1)*z) + functions.Arg[float64](r, 0), nil
}
