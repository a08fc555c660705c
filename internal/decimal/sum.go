package decimal

import "math/big"

// Sum is a running total. Unlike a chain of Add, it stays free of allocation when the total
// outgrows 64 bits. Its zero value is 0, and it must not be copied.
type Sum struct {
	spilled *big.Int // the total's coefficient is spilled + recent
	recent  int64
	atScale int // how many terms have the total's scale
	scale   int32
	form    form
}

// Add adds d to the total.
func (s *Sum) Add(d Decimal) {
	term, fits := d.modestAt(s.scale)
	if sum, ok := addSmall(s.recent, term); ok && fits {
		s.recent, s.atScale = sum, s.atScale+int(uint32(s.scale-d.scale-1)>>31) // one more if the scales are equal
		return
	}
	s.addAny(d)
}

func (s *Sum) addAny(d Decimal) {
	if d.form != finite {
		s.form = Decimal{form: s.form}.plus(d).form
		return
	}
	if d.scale > s.scale {
		total := s.finiteTotal()
		*s = Sum{scale: d.scale, form: s.form}
		s.accumulate(total)
	}
	if d.scale == s.scale {
		s.atScale++
	}
	s.accumulate(d)
}

// Remove undoes Add(d). It fails where the total's scale or form depended on d.
func (s *Sum) Remove(d Decimal) bool {
	if d.scale == s.scale {
		s.atScale--
	}
	s.accumulate(d.Neg())
	return d.form == finite && (s.atScale > 0 || s.scale == 0)
}

func (s *Sum) accumulate(d Decimal) {
	places := int(s.scale - d.scale)
	if v, fits := shiftSmall(d.small, max(places, 0)); fits && places >= 0 && d.wide == nil {
		if sum, ok := addSmall(s.recent, v); ok {
			s.recent = sum
			return
		}
		d, places, s.recent = Decimal{small: s.recent}, 0, v
	}
	if s.spilled == nil {
		s.spilled = newWide()
	}
	v, fits := d.magnitude128(places)
	if !fits {
		s.spilled.Add(s.spilled, d.rescale(int(s.scale), nearest).Coefficient())
		return
	}
	var term big.Int // on the stack, as the quotients of a column differ in scale and would each allocate
	if term.SetBits(v.appendWords(make([]big.Word, 0, 4))); d.Sign() < 0 {
		s.spilled.Sub(s.spilled, &term)
	} else {
		s.spilled.Add(s.spilled, &term)
	}
}

func (s *Sum) finiteTotal() Decimal {
	if s.spilled == nil {
		return Decimal{small: s.recent, scale: s.scale}
	}
	return FromBig(new(big.Int).Add(s.spilled, big.NewInt(s.recent)), int(s.scale))
}

// Total returns the sum so far.
func (s *Sum) Total() (Decimal, error) {
	if s.form != finite {
		return Decimal{form: s.form}, nil
	}
	return s.finiteTotal().checked()
}

// Spread measures how far values lie from their mean, exactly until the last division.
type Spread struct{ values, squares Sum }

// Add includes d.
func (s *Spread) Add(d Decimal) {
	s.values.Add(d)
	s.squares.Add(d.times(d))
}

// Remove undoes Add(d), and fails as Sum.Remove does.
func (s *Spread) Remove(d Decimal) bool { return s.values.Remove(d) && s.squares.Remove(d.times(d)) }

// Variance returns the sum of the squared deviations of the count values, divided by degrees.
func (s *Spread) Variance(count, degrees int64) (Decimal, error) {
	if s.values.form != finite {
		return NaN(), nil
	}
	n, sum := FromInt64(count), s.values.finiteTotal()
	deviations := n.times(s.squares.finiteTotal()).plus(sum.times(sum).Neg())
	if deviations.IsZero() {
		return Decimal{}, nil
	}
	return deviations.Div(n.times(FromInt64(degrees)))
}

// Deviation returns the square root of Variance, at the same scale.
func (s *Spread) Deviation(count, degrees int64) (Decimal, error) {
	variance, err := s.Variance(count, degrees)
	if err != nil || variance.IsNaN() {
		return variance, err
	}
	return variance.sqrt(variance.Scale()), nil
}
