package sketch

import "github.com/pgflat/pgflat/internal/simd"

// Summary is the part of a sketch that does not grow with its rows.
type Summary struct {
	Axis       []float32
	FineLosses simd.FineLosses
	Roundable  bool
}

// Split returns the parts of the sketch, for a file to hold.
func (s *Sketch) Split() (summary Summary, coarse, fine []byte) {
	return Summary{s.axis, s.planes.FineLosses, s.roundable}, s.planes.Coarse, s.planes.Fine
}

// Join is the inverse of Split. It copies nothing.
func Join(summary Summary, coarse, fine []byte) *Sketch {
	s := &Sketch{axis: summary.Axis, roundable: summary.Roundable, planes: simd.NewPlanes(0, len(summary.Axis))}
	s.planes.Coarse, s.planes.Fine, s.planes.FineLosses = coarse, fine, summary.FineLosses
	return s
}
