package simd

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/x448/float16"
)

func TestEveryHalfWidensExactlyAndItsNeighboursRound(t *testing.T) {
	var halves []float16.Float16
	var near []float32 // the halves, the ties between them, and the floats beside those
	for pattern := range uint16(0x7c00) {
		halves = append(halves, float16.Frombits(pattern), float16.Frombits(pattern|1<<15))
		x, next := float16.Frombits(pattern).Float32(), min(float16.Frombits(pattern+1).Float32(), 65536)
		tie := (x + next) / 2
		near = append(near, x, -tie, tie, math.Nextafter32(tie, x), -math.Nextafter32(tie, next))
	}
	for _, k := range Available {
		require.Equal(t, plain.Widen(nil, halves), k.Widen(nil, halves), k.Name)
		require.Equal(t, halves, k.Narrow(k.Widen(nil, halves)), k.Name)
		require.Equal(t, plain.Narrow(near), k.Narrow(near), k.Name)
	}
}

func TestHalvesOfAnyLength(t *testing.T) {
	forEach(t, func(t *testing.T, k *Kernels, r *rand.Rand, n int) {
		values := floats(r, n, 14)
		halves := k.Narrow(values)
		require.Equal(t, plain.Narrow(values), halves)
		require.Equal(t, plain.Widen(nil, halves), k.Widen(values, halves))
		require.True(t, math.IsNaN(float64(values[:n+1][n])), "wrote past the end")
	})
}

func TestOverlapCountsBits(t *testing.T) {
	forEach(t, func(t *testing.T, k *Kernels, r *rand.Rand, n int) {
		a, b := make([]byte, n+line), make([]byte, n+line)
		var want [2]int32
		for i := range 8 * len(a) {
			x, y := byte(r.IntN(2)), byte(min(r.IntN(n%7+2), 1))
			a[i/8], b[i/8] = a[i/8]<<1|x, b[i/8]<<1|y
			if i < 8*n {
				want[0], want[1] = want[0]+int32(x&y), want[1]+int32(x|y)
			}
		}
		both, either := k.Overlap(string(a)[:n], string(b))
		require.Equal(t, want, [2]int32{both, either}, "length %d", n)
	})
}
