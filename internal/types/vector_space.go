package types

import (
	"fmt"
	"math"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// A Space holds the limits of one of pgvector's types, and words its errors.
type Space struct {
	name          string
	maxDimensions int
	overflow      float32 // the least magnitude that a component cannot hold
}

// The spaces of Vector, Halfvec and Sparsevec.
var (
	VectorSpace    = &Space{"vector", 16000, float32(math.Inf(1))}
	HalfvecSpace   = &Space{"halfvec", 16000, 65520}
	SparsevecSpace = &Space{"sparsevec", 1e9, float32(math.Inf(1))}
)

// defineVector completes one of pgvector's types, whose modifier is the dimension.
func defineVector[T any](s *Space, dimension func(T) int, def Def[T]) Of[T] {
	def.Name, def.Category, def.Extension = s.name, UserCategory, "vector"
	def.ParseTypmod = s.parseTypmod
	def.FormatTypmod = func(dim Typmod) string { return fmt.Sprintf("%s(%d)", s.name, dim) }
	def.Fit = func(v T, dim Typmod, _ bool) (T, error) { return v, CheckExpectedDimensions(dimension(v), dim) }
	return Define(def)
}

func (s *Space) parseTypmod(modifiers []int32) (Typmod, error) {
	switch {
	case len(modifiers) != 1:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid type modifier")
	case modifiers[0] < 1:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "dimensions for type %s must be at least 1", s.name)
	case int(modifiers[0]) > s.maxDimensions:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "dimensions for type %s cannot exceed %d", s.name, s.maxDimensions)
	}
	return modifiers[0], nil
}

// CheckDimensions fails unless a value may have n dimensions.
func (s *Space) CheckDimensions(n int) error {
	switch {
	case n < 1:
		return pgerr.New(pgerr.DataException, "%s must have at least 1 dimension", s.name)
	case n > s.maxDimensions:
		return pgerr.New(pgerr.ProgramLimitExceeded, "%s cannot have more than %d dimensions", s.name, s.maxDimensions)
	}
	return nil
}

// CheckExpectedDimensions fails unless n dimensions fit the modifier.
func CheckExpectedDimensions(n int, dim Typmod) error {
	if dim != NoTypmod && n != int(dim) {
		return pgerr.New(pgerr.DataException, "expected %d dimensions, not %d", dim, n)
	}
	return nil
}

// DifferentDimensions is the error of an operation on two values of type t that differ in length.
func DifferentDimensions(t *Type, a, b int) error {
	if t.Category == BitStringCategory {
		return pgerr.New(pgerr.DataException, "different bit lengths %d and %d", a, b)
	}
	return pgerr.New(pgerr.DataException, "different %s dimensions %d and %d", t.Name, a, b)
}

// Holds reports whether x rounds to a finite component.
func (s *Space) Holds(x float32) bool {
	const sign = 1 << 31 // magnitudes are ordered as their bits are, with NaN on top
	return math.Float32bits(x)&^sign < math.Float32bits(s.overflow)
}

// CheckComponents fails unless the space holds every component. Of several faults, it reports an
// overflow before a value that was never finite.
func (s *Space) CheckComponents(v []float32) (err error) {
	for _, x := range v {
		switch {
		case s.Holds(x):
		case VectorSpace.Holds(x):
			return s.outOfRange(appendFloat(nil, x, 0))
		case err == nil:
			err = s.notFinite(x)
		}
	}
	return err
}

func (s *Space) outOfRange(number []byte) error {
	return pgerr.New(pgerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, number, s.name)
}

func (s *Space) notFinite(x float32) error {
	if math.IsNaN(float64(x)) {
		return pgerr.New(pgerr.DataException, "NaN not allowed in %s", s.name)
	}
	return pgerr.New(pgerr.DataException, "infinite value not allowed in %s", s.name)
}
