package decimal

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestQuickResultsAreThoseOfTheSeries(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	operand := func() Decimal {
		if scale := r.IntN(19); r.IntN(4) == 0 {
			return one.plus(New(r.Int64N(1999)-999, max(scale, 3)))
		}
		if r.IntN(3) == 0 { // as long as a quotient, or a product of two
			long := New(1+r.Int64()>>1, r.IntN(21)).times(New(1+r.Int64()>>(1+r.IntN(62)), r.IntN(21)))
			return long.plus(New(1, long.Scale()))
		}
		return New(1+r.Int64()>>(1+r.IntN(62)), r.IntN(23))
	}
	const rounds = 10000
	answered := map[string]int{}
	for range rounds {
		d, e := operand(), operand()
		if r.IntN(2) == 0 {
			e = e.Neg()
		}
		same := func(name string, got, want Decimal) {
			answered[name]++
			require.Equal(t, want.String(), got.String(), "%s of %s, %s", name, d, e)
		}
		if got, ok := e.quickFloat64(); ok {
			answered["float"]++
			require.Equal(t, e.parseAsFloat(64), got, "%s", e)
		}
		scale := inexactScale(d.lnExponent(), d.scale)
		if got, ok := e.quickFloat32(); ok {
			answered["real"]++
			require.Equal(t, float32(e.parseAsFloat(32)), got, "%s", e)
		}
		if got, ok := d.quickSqrt(scale); ok {
			same("sqrt", got, d.bigSqrt(scale))
		}
		n := r.IntN(61) - 30
		digits := float64(n) * d.roughLog10(4)
		if got, ok := d.quickWholePow(n, digits, scale); ok {
			want, err := d.multipliedPow(n, digits, scale)
			require.NoError(t, err)
			same("whole power", got, want)
		}
		if got, ok := d.quickLn(scale); ok {
			same("ln", got, roundFloat(d.ln(precisionFor(60)), scale))
		}
		if got, ok := d.quickLog(e.Abs(), scale); ok && !e.IsZero() {
			same("log", got, roundFloat(new(big.Float).Quo(d.ln(precisionFor(60)), e.Abs().ln(precisionFor(60))), scale))
		}
		if got, ok := e.quickExp(); ok {
			want, err := e.seriesExp()
			require.NoError(t, err)
			same("exp", got, want)
		}
		if got, ok := d.quickPow(e); ok {
			want, err := d.seriesPow(e, max(d.scale, e.scale))
			require.NoError(t, err)
			same("power", got, want)
		}
	}
	for _, name := range []string{"float", "real", "sqrt", "whole power", "ln", "log", "exp", "power"} {
		require.Greater(t, answered[name], rounds/10, name)
	}
}
