package metric

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/vectortest"
)

// exactSums works with enough bits that nothing is rounded until the end.
func exactSums(a, b []float32) (ab, aa, bb, squares, magnitudes float64) {
	number := func() *big.Float { return new(big.Float).SetPrec(640) }
	sums := [5]*big.Float{number(), number(), number(), number(), number()}
	for i := range a {
		x, y := big.NewFloat(float64(a[i])), big.NewFloat(float64(b[i]))
		d := number().Sub(x, y)
		for j, term := range []*big.Float{
			number().Mul(x, y), number().Mul(x, x), number().Mul(y, y), number().Mul(d, d), number().Abs(d),
		} {
			sums[j].Add(sums[j], term)
		}
	}
	rounded := func(j int) float64 { f, _ := sums[j].Float64(); return f }
	return rounded(0), rounded(1), rounded(2), rounded(3), rounded(4)
}

func TestScoresAreRightToTheLastFloat32Digit(t *testing.T) {
	const roundoff, subnormal = 0x1p-24, 0x1p-149
	r := rand.New(rand.NewPCG(8, 0))
	for _, shape := range vectortest.Shapes {
		for _, dim := range []int{1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 100, 384, 1536} {
			pair := shape.Draw(r, 2, dim)
			a, b := pair[:dim], pair[dim:]
			ab, aa, bb, squares, magnitudes := exactSums(a, b)
			check := func(m *Metric, want, tolerance float64) {
				for _, k := range simd.Available {
					require.InDelta(t, want, m.Score(k, a, b), tolerance, "%s, %s, %s", m.Function, shape.Name, k.Name)
				}
			}
			norms := math.Sqrt(aa * bb)
			if norms > 0 {
				check(Cosine, ab/norms, 3*roundoff)
			}
			if max(aa, bb, squares) > math.MaxFloat32 {
				continue
			}
			if min(aa, bb) > 0x1p-126 {
				check(CosineDistance, 1-ab/norms, 3*roundoff)
			}
			productError := roundoff*math.Abs(ab) + 1e-14*norms + subnormal
			check(InnerProduct, ab, productError)
			check(NegativeInnerProduct, -ab, productError)
			check(SquaredL2, squares, 3*roundoff*squares+subnormal)
			check(L2, math.Sqrt(squares), 2*roundoff*math.Sqrt(squares)+math.Sqrt(subnormal))
			check(L1, magnitudes, 2*roundoff*magnitudes)
		}
	}
}

func TestCosineSimilarityHasNoNaN(t *testing.T) {
	for _, c := range []struct {
		a, b []float32
		want float64
	}{
		{[]float32{0, 0}, []float32{1, 2}, 0},
		{[]float32{0, 0}, []float32{0, 0}, 0},
		{[]float32{3e38, 0}, []float32{-3e38, 0}, -1},
		{[]float32{1e-45, 0}, []float32{1, 0}, 1},
	} {
		require.Equal(t, c.want, Cosine.Score(simd.Best, c.a, c.b))
	}
}
