package simd

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/branchless"
)

var plain = Available[len(Available)-1]

// forEach runs check with every set of kernels at lengths on both sides of each
// register width.
func forEach(t *testing.T, check func(t *testing.T, k *Kernels, r *rand.Rand, n int)) {
	lengths := []int{127, 128, 129, 255, 256, 257, 300, 384, 1536, 16000}
	for n := range 66 {
		lengths = append(lengths, n+1)
	}
	for _, k := range Available {
		t.Run(k.Name, func(t *testing.T) {
			for _, n := range lengths {
				check(t, k, rand.New(rand.NewPCG(1, uint64(n))), n)
			}
		})
	}
}

// floats returns n values of mixed magnitude, followed in memory by NaNs that
// spoil the result of a kernel that reads too far.
func floats(r *rand.Rand, n, exponents int) []float32 {
	values := make([]float32, n+lanes)
	for i := range values {
		values[i] = float32(math.NaN())
		if i < n {
			values[i] = float32(math.Ldexp(r.Float64()*2-1, r.IntN(2*exponents+1)-exponents))
		}
	}
	return values[:n]
}

func TestSumsHaveTheSameBitsEverywhere(t *testing.T) {
	forEach(t, func(t *testing.T, k *Kernels, r *rand.Rand, n int) {
		for _, exponents := range []int{0, 10, 127} {
			a, b := floats(r, n, exponents), floats(r, n, exponents)
			ab, aa, bb := k.Cosine(a, b)
			require.Equal(t,
				[]float64{dotGo(a, b), dotGo(a, b), dotGo(a, a), dotGo(b, b), squaredL2Go(a, b), l1Go(a, b)},
				[]float64{k.Dot(a, b), ab, aa, bb, k.SquaredL2(a, b), k.L1(a, b)}, "length %d", n)
			require.Equal(t, readGo(a), k.Read(a))
		}
	})
}

func TestDotIsNearlyExact(t *testing.T) {
	forEach(t, func(t *testing.T, k *Kernels, r *rand.Rand, n int) {
		a, b := floats(r, n, 10), floats(r, n, 10)
		exact, magnitude := new(big.Float).SetPrec(512), 0.0
		for i := range a {
			product := float64(a[i]) * float64(b[i])
			exact.Add(exact, big.NewFloat(product))
			magnitude += math.Abs(product)
		}
		want, _ := exact.Float64()
		require.InDelta(t, want, k.Dot(a, b), magnitude*1e-13)
	})
}

func TestSubtract(t *testing.T) {
	forEach(t, func(t *testing.T, k *Kernels, r *rand.Rand, n int) {
		a, b := floats(r, n, 10), floats(r, n, 10)
		want, got := make([]float32, n), make([]float32, n)
		require.Equal(t, subtractGo(want, a, b, 0.3), k.Subtract(got, a, b, 0.3))
		require.Equal(t, want, got)
	})
}

// middle is what a code stands for when its coarse bits are known, and so many more.
func middle(code int8, known int) float64 {
	unknown := int8(15) >> known
	return float64(code&^unknown) + float64(unknown)/2
}

func TestQuantizeBoundsItsLoss(t *testing.T) {
	forEach(t, func(t *testing.T, k *Kernels, r *rand.Rand, n int) {
		values, want, codes := floats(r, n, 0), make([]int8, n), make([]int8, n)
		values[0], values[n-1] = 1, -1
		losses := k.Quantize(codes, values, MaxCode)
		require.Equal(t, plain.Quantize(want, values, MaxCode), losses)
		require.Equal(t, want, codes)

		for known, loss := range losses {
			var distance float64
			for i, v := range values {
				distance = math.Hypot(distance, float64(v)*MaxCode-middle(codes[i], known))
			}
			require.GreaterOrEqual(t, loss, distance)
			require.Less(t, loss-distance, 0.04*math.Sqrt(float64(n)))
		}
	})
}

// randomCodes makes every third row extreme, to provoke saturation and overflow.
func randomCodes(r *rand.Rand, dim, row int) []int8 {
	codes := make([]int8, CodeLength(dim))
	for i := range dim {
		codes[i] = int8(r.IntN(2*MaxCode+1) - MaxCode)
		if row%3 == 0 {
			codes[i] = int8(MaxCode * (1 - row%2*2))
		}
	}
	return codes
}

func randomTest(r *rand.Rand) Test {
	w := floats(r, 8, 0)
	return Test{w[0] / 1e4, w[1], w[2], w[3], w[4], w[5], w[6], w[7]}
}

func TestSiftTestsDotProductsOfCodes(t *testing.T) { checkSift(t, false) }

// A sifter keeps no estimate of a row that fails, so here none does.
func TestSiftEstimatesEveryRow(t *testing.T) { checkSift(t, true) }

func checkSift(t *testing.T, allPass bool) {
	const first, rows = WordRows, 2*WordRows + 21
	sifter := new(Sifter)
	forEach(t, func(t *testing.T, k *Kernels, r *rand.Rand, dim int) {
		planes, codes := NewPlanes(rows, dim), make([][]int8, rows-first)
		for i := range codes {
			s := floats(r, 4, 0)
			if codes[i] = randomCodes(r, dim, i); i == 0 {
				s[0] = float32(math.NaN())
			}
			stats := Stats{Short(s[0]), s[1], s[2], s[3]}
			if allPass {
				stats.Loss = 1
			}
			planes.Set(first+i, codes[i], stats, FineLosses{0.8, 0.4, 0.2, 0.1})
		}
		probes, queries := make([]*Probe, 1+dim%TileProbes), [][]int8{}
		for i := range probes {
			probes[i] = &Probe{Test: randomTest(r), Wanted: []uint64{r.Uint64() | r.Uint64() | 1, 1<<21 - 1}}
			if allPass {
				probes[i].Test.Loss, probes[i].Wanted[0] = math.MaxFloat32, math.MaxUint64
			}
			queries = append(queries, randomCodes(r, dim, dim/16+2+i))
			probes[i].Query.Set(queries[i])
		}

		calls := 0
		sifter.Sift(k, &planes, first, probes, func(n int, got []int32, refined int) {
			var wantRows []int32
			probe, estimates, wantRefined := probes[n], sifter.estimates[:], 0
			if calls++; len(probes) >= fewestInTile && k.scanTile != nil {
				estimates = estimates[n*runRows:]
			}
			for i := range codes {
				dot := func(known int) (doubled int32) {
					for j, code := range codes[i] {
						doubled += int32(2*middle(code, known)) * int32(queries[n][j])
					}
					return doubled
				}
				stats := planes.stats(first + i)
				estimate := probe.Test.estimate(dot(0), stats)
				passing := probe.Wanted[i/WordRows]>>(i%WordRows)&1 != 0 && passes(estimate, probe.Test.Loss*stats.Loss)
				wantRefined += branchless.OneIf(passing)
				for plane := 0; plane < FinePlanes && passing; plane++ {
					estimate += float32(probe.Test.Dot * float32(dot(plane+1)-dot(plane)))
					passing = passes(estimate, probe.Test.Loss*planes.FineLosses[plane])
				}
				if passing && i > 0 {
					require.Equal(t, estimate, estimates[len(wantRows)], "dim %d", dim)
				}
				if passing {
					wantRows = append(wantRows, int32(i))
				}
			}
			require.Equal(t, wantRows, got)
			require.Equal(t, wantRefined, refined)
			require.Contains(t, got, int32(0), "a NaN passes")
			if allPass {
				require.Len(t, got, len(codes))
			}
		})
		require.Len(t, probes, calls)
	})
}

func TestSiftTestsTaxicabDistances(t *testing.T) {
	const rows = 21
	sifter := new(Sifter)
	forEach(t, func(t *testing.T, k *Kernels, r *rand.Rand, dim int) {
		if !k.SiftsPoints() {
			return
		}
		planes, vector, axis, want := NewPlanes(rows, dim), floats(r, dim, 0), floats(r, dim, 0), make([]float64, rows)
		for row := range want {
			codes, stats := randomCodes(r, dim, row), Stats{Factor: Short(1 + 50*r.Float32()), Along: r.Float32() - 0.5}
			planes.Set(row, codes, stats, FineLosses{})
			for i := range dim {
				want[row] += math.Abs(middle(codes[i], 0) + float64(stats.Factor)*(float64(stats.Along)*float64(axis[i])-float64(vector[i])))
			}
		}
		probe := &Probe{Point: new(Point), Test: Test{Dot: 1}, Wanted: []uint64{1<<rows - 1}}
		probe.Point.Set(vector, axis)
		sifter.Sift(k, &planes, 0, []*Probe{probe}, func(_ int, got []int32, _ int) { require.Len(t, got, rows) })
		for row, distance := range want {
			require.InDelta(t, distance, sifter.estimates[row], 1e-4+1e-5*distance, "dim %d", dim)
		}
	})
}

func TestStoredLossIsNeverLess(t *testing.T) {
	planes := NewPlanes(1, 1)
	for _, loss := range []float32{0, 1, 1 + 0x1p-23, 2 - 0x1p-23, 1011.7} {
		planes.Set(0, make([]int8, CodeLength(1)), Stats{Factor: 3, Loss: loss}, FineLosses{})
		require.Equal(t, float32(3), planes.stats(0).Factor)
		require.GreaterOrEqual(t, planes.stats(0).Loss, loss)
		require.LessOrEqual(t, planes.stats(0).Loss, loss*1.01)
	}
}
