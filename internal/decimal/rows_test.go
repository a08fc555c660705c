package decimal

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLoopsAgreeWithMethods(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() Decimal {
		d := New(int64(random.Uint64())>>random.IntN(64), random.IntN(8))
		edge := New((1<<modestBits-random.Int64N(2))*(1-2*random.Int64N(2)), random.IntN(2)*modestShift)
		return []Decimal{d, d, d, d, edge, edge, d.times(d), NaN(), Inf(-1)}[random.IntN(9)]
	}
	for range 3000 {
		a, b, rows, out := []Decimal{draw()}, []Decimal{draw()}, []int32{0}, make([]Decimal, 1)
		for i, loop := range []func(a, b []Decimal, rows []int32, out []Decimal) error{AddRows, SubRows, MulRows} {
			want, err := []func(d, e Decimal) (Decimal, error){Decimal.Add, Decimal.Sub, Decimal.Mul}[i](a[0], b[0])
			require.Equal(t, err, loop(a, b, rows, out))
			require.True(t, want.Cmp(out[0]) == 0 && want.scale == out[0].scale)
		}
		var outcomes [3]bool
		outcomes[1+a[0].Cmp(b[0])] = true
		holds := []bool{false}
		CmpRows(a, b, rows, outcomes, holds)
		require.True(t, holds[0])
	}
}
