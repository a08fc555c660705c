package simd

import "math"

// A sum over two vectors is defined lane by lane: term i is added to float64
// lane i mod 16, and the lanes are then folded by halves. A product of two
// float32 values is exact in float64, so fusing it with the addition changes
// nothing, and the result is the same on every CPU.
const lanes = 16

type laneSums [lanes]float64

func (s *laneSums) fold() float64 {
	for half := lanes / 2; half > 0; half /= 2 {
		for i := range half {
			s[i] += s[i+half]
		}
	}
	return s[0]
}

// Dot returns the sum of a[i]·b[i].
func (k *Kernels) Dot(a, b []float32) float64 { return k.dot(a, b[:len(a)]) }

// Cosine returns Dot(a, b), Dot(a, a) and Dot(b, b) from one pass.
func (k *Kernels) Cosine(a, b []float32) (ab, aa, bb float64) { return k.cosine(a, b[:len(a)]) }

// SquaredL2 returns the sum of the squares of the float32 differences.
func (k *Kernels) SquaredL2(a, b []float32) float64 { return k.squaredL2(a, b[:len(a)]) }

// L1 returns the sum of the magnitudes of the float32 differences.
func (k *Kernels) L1(a, b []float32) float64 { return k.l1(a, b[:len(a)]) }

func dotGo(a, b []float32) float64 {
	var sums laneSums
	for i, x := range a {
		sums[i%lanes] += float64(x) * float64(b[i])
	}
	return sums.fold()
}

func cosineGo(a, b []float32) (ab, aa, bb float64) {
	return dotGo(a, b), dotGo(a, a), dotGo(b, b)
}

func squaredL2Go(a, b []float32) float64 {
	var sums laneSums
	for i, x := range a {
		d := float64(x - b[i])
		sums[i%lanes] += d * d
	}
	return sums.fold()
}

func l1Go(a, b []float32) float64 {
	var sums laneSums
	for i, x := range a {
		sums[i%lanes] += math.Abs(float64(x - b[i]))
	}
	return sums.fold()
}
