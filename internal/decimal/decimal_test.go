package decimal

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// randomDecimal favours coefficients near the limit of the inline form.
func randomDecimal(r *rand.Rand) Decimal {
	coefficient := big.NewInt(r.Int64() >> r.IntN(64))
	switch r.IntN(4) {
	case 0:
		coefficient.Add(big.NewInt(math.MaxInt64), big.NewInt(r.Int64N(5)-2))
	case 1:
		coefficient = shifted(coefficient, r.IntN(25))
	}
	if r.IntN(2) == 0 {
		coefficient.Neg(coefficient)
	}
	return FromBig(coefficient, r.IntN(4)*r.IntN(9))
}

func ratOf(d Decimal) *big.Rat { return new(big.Rat).SetFrac(d.Coefficient(), pow10(d.Scale())) }

// rounded prints v as Decimal does: big.Rat also rounds halves away from zero, but keeps the sign of 0.
func rounded(v *big.Rat, scale int) string {
	v, _ = new(big.Rat).SetString(v.FloatString(scale))
	return v.FloatString(scale)
}

func must(d Decimal, err error) Decimal {
	if err != nil {
		panic(err)
	}
	return d
}

func TestArithmeticAgreesWithRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		a, b := randomDecimal(r), randomDecimal(r)
		x, y, scale := ratOf(a), ratOf(b), max(a.Scale(), b.Scale())
		require.Equal(t, rounded(new(big.Rat).Add(x, y), scale), must(a.Add(b)).String())
		require.Equal(t, rounded(new(big.Rat).Sub(x, y), scale), must(a.Sub(b)).String())
		require.Equal(t, rounded(new(big.Rat).Mul(x, y), a.Scale()+b.Scale()), must(a.Mul(b)).String())
		require.Equal(t, rounded(x, b.Scale()), must(a.Round(b.Scale())).String())
		require.Equal(t, x.Cmp(y), a.Cmp(b))
		require.Equal(t, x.Cmp(y), bytes.Compare(a.AppendKey(nil), b.AppendKey(nil)))
		require.Equal(t, a.Hash(), must(a.Round(scale)).Hash())
		require.Equal(t, a.String(), must(Parse([]byte(a.String()))).String())
		require.Equal(t, a.String(), must(ParseWire(a.AppendWire(nil))).String())
		nearestFloat, _ := x.Float64()
		require.Equal(t, nearestFloat, a.Float64())
		if !b.IsZero() {
			quotient := must(a.Div(b))
			require.Equal(t, rounded(new(big.Rat).Quo(x, y), quotient.Scale()), quotient.String())
			require.Zero(t, must(a.DivTrunc(b)).times(b).plus(must(a.Mod(b))).Cmp(a))
		}
	}
}

func TestSumAgreesWithAdd(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		terms := []Decimal{randomDecimal(r), randomDecimal(r), randomDecimal(r), randomDecimal(r)}
		var sum Sum
		for _, d := range terms {
			sum.Add(d)
		}
		rest := terms[1].plus(terms[2]).plus(terms[3])
		require.Equal(t, rest.plus(terms[0]).String(), must(sum.Total()).String())
		if sum.Remove(terms[0]) {
			require.Equal(t, rest.String(), must(sum.Total()).String())
		} else {
			require.Greater(t, terms[0].Scale(), rest.Scale())
		}
	}
}

func TestInverseFunctionsCancel(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 200 {
		d := New(1+r.Int64N(1e6), r.IntN(8))
		precise := must(d.Round(60))
		for _, back := range []Decimal{must(must(precise.Ln()).Exp()), must(must(precise.Sqrt()).Pow(New(2, 0))), must(New(7, 0).Pow(must(precise.Log(New(7, 0)))))} {
			require.Zero(t, must(back.Round(50)).Cmp(d), "%s came back as %s", d, back)
		}
	}
}

func TestSmallValuesDoNotAllocate(t *testing.T) {
	text, buffer := []byte("1234.56"), make([]byte, 0, 200)
	var sum Sum
	require.Zero(t, testing.AllocsPerRun(10, func() {
		a := must(Parse(text))
		b := must(must(must(a.Mul(a)).Sub(a)).Round(2))
		sum.Add(must(a.Div(New(75, 1))).Trunc(2))
		buffer = a.AppendWire(a.AppendKey(b.Append(buffer[:0])))
		buffer[0] = byte(a.Hash()) + byte(a.Cmp(must(ParseWire(b.AppendWire(buffer[:0])))))
	}))
}
