package search

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/internal/vectortest"
)

func signs(v []float32) types.Bits { return types.NewBits(simd.Best.Signs(v), len(v)) }

// scoreSigns scores the signs of two vectors one dimension at a time.
func scoreSigns(m *metric.Metric, a, b []float32) float64 {
	var o simd.Overlap
	for i := range a {
		if a[i] > 0 && b[i] > 0 {
			o.Both++
		}
		if a[i] > 0 || b[i] > 0 {
			o.Either++
		}
	}
	return m.ScoreBits(o)
}

type bitStrings struct {
	Column
	packed string
	dim    int
}

func (b bitStrings) Bits(lo, hi int) (string, int) {
	stride := (b.dim + 7) / 8
	return b.packed[lo*stride : hi*stride], b.dim
}

// addBits gives each segment the signs of its vectors as bit strings.
func addBits(segments []Segment, dim int) {
	for i, s := range segments {
		var packed strings.Builder
		for row := range s.Ordinals {
			packed.WriteString(signs(s.Floats(row, nil)).Packed)
		}
		segments[i].Sketch = nil
		segments[i].Column = bitStrings{s.Column, packed.String(), dim}
	}
}

func TestBitSearchEqualsScoringEverything(t *testing.T) {
	r := rand.New(rand.NewPCG(*seed, 0))
	for range 3 * *tables {
		dim := pick(r, 1, 7, 32, 1+r.IntN(100), 512+r.IntN(40))
		vectors := pick(r, vectortest.Shapes...).Draw(r, 1+r.IntN(pick(r, 20, 500, 3000)), dim)
		segments := randomTable(r, vectors, dim)
		addBits(segments, dim)
		for range 8 {
			q := randomQuery(r, segments, vectors, dim)
			query := q.Vector
			if q.Metric, q.Vector = pick(r, metric.OfBits...), nil; query != nil {
				q.Bits = new(signs(query))
			}
			if q.Radius != nil && query != nil {
				*q.Radius = math.Nextafter(scoreSigns(q.Metric, query, vectors), pick(r, -1.0, 0, 1e9))
			}
			requireAnswer(t, q, q.Run(t.Context()), func(row []float32) float64 { return scoreSigns(q.Metric, row, query) })
		}
	}
}
