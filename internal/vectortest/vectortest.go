// Package vectortest draws vectors that are hard on an exact search, for tests.
//
// Invariant: all randomness comes from the caller's generator, so a seed repeats a failure.
package vectortest

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A Shape is a kind of data. It derives a vector from a centre that the whole
// data set shares and from Gaussian noise, one element at a time.
type Shape struct {
	Name    string
	element func(d *draw, i int) float64
}

type draw struct {
	*rand.Rand
	centre []float64
	pick   float64 // uniform in [0, 1), fixed for a vector
}

func scaled(exponent int) func(*draw, int) float64 {
	return func(d *draw, _ int) float64 { return math.Ldexp(d.NormFloat64(), exponent) }
}

// Shapes lists every kind.
var Shapes = []Shape{
	{"noise", scaled(0)},
	{"one direction", func(d *draw, i int) float64 { return d.centre[i] + 0.1*d.NormFloat64() }},
	{"near ties", func(d *draw, i int) float64 { return d.centre[i] * (1 + 2e-7*d.NormFloat64()) }},
	{"duplicates", func(d *draw, i int) float64 { return d.centre[(i+int(5*d.pick))%len(d.centre)] }},
	{"parallel", func(d *draw, i int) float64 { return d.centre[i] * (d.pick - 0.3) }},
	{"small integers", func(d *draw, _ int) float64 { return float64(d.IntN(3) - 1) }},
	{"far from the origin", func(d *draw, i int) float64 { return 4e6*d.centre[i] + float64(d.IntN(50)) }},
	{"off the origin", func(d *draw, i int) float64 { return 1e3*d.centre[i] + d.NormFloat64() }},
	{"dominant dimension", func(d *draw, i int) float64 { return d.NormFloat64() * math.Pow(1e4, float64(1-min(i, 1))) }},
	{"sparse", func(d *draw, _ int) float64 { return d.NormFloat64() * float64(d.IntN(20)/19) }},
	{"half zero", func(d *draw, _ int) float64 { return d.NormFloat64() * math.Round(d.pick) }},
	{"low rank", func(d *draw, i int) float64 {
		return d.centre[i]*math.Sin(7*d.pick) + d.centre[len(d.centre)-1-i]*math.Cos(7*d.pick)
	}},
	{"any magnitude", func(d *draw, i int) float64 { return scaled(int(272*d.pick)-149)(d, i) }},
	{"large", scaled(36)},
	{"small", scaled(-42)},
	{"overflowing", scaled(61)},
	{"underflowing", scaled(-72)},
}

// Draw returns n vectors, row-major.
func (s Shape) Draw(r *rand.Rand, n, dim int) []float32 {
	d := &draw{Rand: r, centre: make([]float64, dim)}
	for i := range d.centre {
		d.centre[i] = r.NormFloat64()
	}
	vectors := make([]float32, n*dim)
	for v := range slices.Chunk(vectors, dim) {
		d.pick = r.Float64()
		for i := range v {
			v[i] = float32(s.element(d, i))
		}
	}
	return vectors
}

// Query returns a vector to search the given ones with: one of them, its
// opposite, or a vector of any shape.
func Query(r *rand.Rand, vectors []float32, dim int) []float32 {
	query := slices.Clone(vectors[r.IntN(len(vectors)/dim)*dim:][:dim])
	switch r.IntN(5) {
	case 0:
		return Shapes[r.IntN(len(Shapes))].Draw(r, 1, dim)
	case 1:
		for i := range query {
			query[i] = -query[i]
		}
	}
	return query
}

// Rows reads row-major vectors one at a time, as storage hands them to a sketch or a search.
func Rows(vectors []float32, dim int) func(row int, buffer []float32) []float32 {
	return func(row int, _ []float32) []float32 { return vectors[row*dim:][:dim] }
}
