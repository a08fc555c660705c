package floatmath_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/floatmath"
)

func TestExponentialsAreCorrectlyRounded(t *testing.T) {
	exact := func(x float64) decimal.Decimal {
		d, err := decimal.Parse(strconv.AppendFloat(nil, x, 'f', 120, 64))
		require.NoError(t, err)
		return d
	}
	nearest := func(d decimal.Decimal, err error) float64 {
		require.NoError(t, err)
		return d.Float64()
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		x, y := r.ExpFloat64()*3, r.NormFloat64()*5
		require.Equal(t, nearest(exact(y).Exp()), floatmath.Exp(y))
		require.Equal(t, nearest(exact(x).Ln()), floatmath.Log(x))
		require.Equal(t, nearest(exact(x).Pow(exact(y))), floatmath.Pow(x, y))
	}
}

func TestPowersOfTenAreExact(t *testing.T) {
	for n := -22; n <= 22; n++ {
		require.Equal(t, math.Pow10(n), floatmath.Pow(10, float64(n)))
		require.Equal(t, float64(n), floatmath.Log10(math.Pow10(n)))
	}
}

// taylor returns the sine and cosine of x from their series, with 200 bits.
func taylor(x float64) (sin, cos *big.Float) {
	sums := [2]*big.Float{new(big.Float), new(big.Float)}
	term := big.NewFloat(1).SetPrec(200)
	for n := range 100 {
		sums[n%2].Add(sums[n%2], term)
		term.Quo(term.Mul(term, big.NewFloat(x)), big.NewFloat(float64((n+1)*(1-n%2*2))))
	}
	return sums[1], sums[0]
}

func TestCircularFunctionsAreCorrectlyRounded(t *testing.T) {
	nearest := func(f *big.Float) float64 { v, _ := f.Float64(); return v }
	r := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		x := r.Float64()*20 - 10
		sin, cos := taylor(x)
		require.Equal(t, nearest(sin), floatmath.Sin(x))
		require.Equal(t, nearest(cos), floatmath.Cos(x))
		require.Equal(t, nearest(sin.Quo(sin, cos)), floatmath.Tan(x))
	}
}

func TestInverseCircularFunctionsAreCorrectlyRounded(t *testing.T) {
	// requireNearest turns (x, y) back by the angle, which must leave less than half of its last bit.
	requireNearest := func(angle float64, y, x *big.Float) {
		sin, cos := taylor(angle)
		across, _ := new(big.Float).Sub(new(big.Float).Mul(cos, y), new(big.Float).Mul(sin, x)).Float64()
		along, _ := cos.Add(cos.Mul(cos, x), sin.Mul(sin, y)).Float64()
		require.Positive(t, along)
		require.Equal(t, angle, angle+across/along)
	}
	r := rand.New(rand.NewPCG(3, 3))
	for range 500 {
		power := r.IntN(1800) - 900
		y, x := math.Ldexp(r.NormFloat64(), power), math.Ldexp(r.NormFloat64(), power+r.IntN(20)-10)
		requireNearest(floatmath.Atan2(y, x), big.NewFloat(y), big.NewFloat(x))

		ratio := 2*r.Float64() - 1
		side, other := big.NewFloat(ratio), new(big.Float).SetPrec(200)
		other.Sqrt(other.Sub(big.NewFloat(1), other.Mul(side, side)))
		requireNearest(floatmath.Asin(ratio), side, other)
		requireNearest(floatmath.Acos(ratio), other, side)
	}
}

func TestGammaOfWholeAndHalfNumbers(t *testing.T) {
	requireClose := func(want *big.Float, x float64) {
		nearest, _ := want.Float64()
		require.InEpsilon(t, nearest, floatmath.Gamma(x), 0x1p-52, "%v", x)
		require.InDelta(t, floatmath.Log(math.Abs(nearest)), floatmath.LogGamma(x), 0x1p-52*max(1, math.Abs(floatmath.LogGamma(x))), "%v", x)
	}
	factorial := big.NewFloat(1).SetPrec(200)
	above, _, err := big.ParseFloat("1.772453850905516027298167483341145182797549456", 10, 200, big.ToNearestEven) // Γ(1/2)
	require.NoError(t, err)
	below := new(big.Float).Copy(above)
	for n := 1.0; n < 170; n++ {
		requireClose(factorial, n)
		factorial.Mul(factorial, big.NewFloat(n))
		requireClose(above.Mul(above, big.NewFloat(n-0.5)), n+0.5)
		requireClose(below.Quo(below, big.NewFloat(0.5-n)), 0.5-n)
	}
}
