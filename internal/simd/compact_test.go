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
		require.Equal(t, halves, k.Narrow(nil, k.Widen(nil, halves)), k.Name)
		require.Equal(t, plain.Narrow(nil, near), k.Narrow(nil, near), k.Name)
	}
}

func TestHalvesOfAnyLength(t *testing.T) {
	forEach(t, func(t *testing.T, k *Kernels, r *rand.Rand, n int) {
		values := floats(r, n, 14)
		halves := k.Narrow(nil, values)
		require.Equal(t, plain.Narrow(nil, values), halves)
		require.Equal(t, plain.Widen(nil, halves), k.Widen(values, halves))
		require.True(t, math.IsNaN(float64(values[:n+1][n])), "wrote past the end")
	})
}

func TestSigns(t *testing.T) {
	forEach(t, func(t *testing.T, k *Kernels, r *rand.Rand, n int) {
		values := floats(r, n, 127)
		values[r.IntN(n)], values[r.IntN(n)] = 0, math.SmallestNonzeroFloat32
		require.Equal(t, plain.Signs(values), k.Signs(values))
	})
}

func TestOverlapsCountBits(t *testing.T) {
	forEach(t, func(t *testing.T, k *Kernels, r *rand.Rand, n int) {
		want, got := make([]Overlap, 3), []Overlap{{1, 1}, {2, 2}, {3, 3}}
		rows, query := make([]byte, len(want)*n+line), make([]byte, n+line)
		for _, bytes := range [][]byte{rows, query} {
			for i := range bytes {
				bytes[i] = byte(r.Uint32() | uint32(n%3/2*0xff))
			}
		}
		for i := range 8 * n * len(want) {
			x, y := uint32(rows[i/8]>>(i%8)&1), uint32(query[i/8%n]>>(i%8)&1)
			want[i/8/n].Both += x & y
			want[i/8/n].Either += x | y
		}
		k.Overlaps(got, string(rows), string(query)[:n])
		require.Equal(t, want, got, "length %d", n)
	})
}
