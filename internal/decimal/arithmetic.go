package decimal

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
)

// A result that cannot be exact gets about minSignificant digits, at a scale up to maxInexactScale.
const (
	minSignificant  = 16
	maxInexactScale = 1000
)

// Neg returns -d.
func (d Decimal) Neg() Decimal {
	switch {
	case d.IsInf():
		d.form = -d.form
	case d.wide != nil:
		d.wide = newWide().Neg(d.wide)
	default:
		d.small = -d.small
	}
	return d
}

// Abs returns |d|.
func (d Decimal) Abs() Decimal {
	if d.Sign() < 0 {
		return d.Neg()
	}
	return d
}

// Add returns d + e, at the larger scale.
func (d Decimal) Add(e Decimal) (Decimal, error) { return d.plus(e).checked() }

// Sub returns d - e, at the larger scale.
func (d Decimal) Sub(e Decimal) (Decimal, error) { return d.plus(e.Neg()).checked() }

func (d Decimal) plus(e Decimal) Decimal { return (*batch)(nil).plus(d, e) }

func (m *batch) plus(d, e Decimal) Decimal {
	scale := max(d.scale, e.scale)
	if a, b, ok := alignSmall(d, e); ok {
		if sum, ok := addSmall(a, b); ok {
			return Decimal{small: sum, scale: scale}
		}
	}
	switch {
	case d.form == finite && e.form == finite:
		if d.scale > e.scale {
			d, e = e, d
		}
		sum, aligned := m.newWide(), d.Coefficient()
		if d.scale < e.scale {
			aligned = sum.Mul(aligned, pow10(e.Scale()-d.Scale()))
		}
		return FromBig(sum.Add(aligned, e.Coefficient()), int(scale))
	case d.form == finite:
		return e
	case e.form == finite || d.form == e.form:
		return d
	}
	return NaN()
}

// Mul returns d × e, at the sum of their scales.
func (d Decimal) Mul(e Decimal) (Decimal, error) { return d.times(e).checkedProduct() }

func (d Decimal) checkedProduct() (Decimal, error) {
	if d.scale > maxScale {
		d = d.rescale(maxScale, nearest)
	}
	return d.checked()
}

func (d Decimal) times(e Decimal) Decimal { return (*batch)(nil).times(d, e) }

func (m *batch) times(d, e Decimal) Decimal {
	if product, ok := mulSmall(d.small, e.small); ok && d.isSmall() && e.isSmall() {
		return Decimal{small: product, scale: d.scale + e.scale}
	}
	switch {
	case d.isSmall() && e.isSmall():
		high, low := bits.Mul64(magnitude(d.small), magnitude(e.small))
		return uint128{high, low}.decimal(d.Sign()*e.Sign(), d.Scale()+e.Scale())
	case d.form == finite && e.form == finite:
		return FromBig(m.newWide().Mul(d.Coefficient(), e.Coefficient()), d.Scale()+e.Scale())
	case d.IsNaN() || e.IsNaN() || d.IsZero() || e.IsZero():
		return NaN()
	}
	return Inf(d.Sign() * e.Sign())
}

// Div returns d / e.
func (d Decimal) Div(e Decimal) (Decimal, error) {
	if !d.IsFinite() || !e.IsFinite() || e.IsZero() {
		return specialQuotient(d, e)
	}
	return d.quotient(e, quotientScale(d, e), nearest).checked()
}

// DivTrunc returns the integer part of d / e.
func (d Decimal) DivTrunc(e Decimal) (Decimal, error) {
	if !d.IsFinite() || !e.IsFinite() || e.IsZero() {
		return specialQuotient(d, e)
	}
	return d.quotient(e, 0, towardZero).checked()
}

func specialQuotient(d, e Decimal) (Decimal, error) {
	switch {
	case d.IsNaN() || e.IsNaN() || d.IsInf() && e.IsInf():
		return NaN(), nil
	case e.IsZero():
		return Decimal{}, divisionByZero()
	case d.IsInf():
		return Inf(d.Sign() * e.Sign()), nil
	}
	return Decimal{}, nil
}

// quotientScale estimates the quotient's size from the leading groups alone, as PostgreSQL does.
func quotientScale(d, e Decimal) int {
	dWeight, dGroup := d.leadingGroup()
	eWeight, eGroup := e.leadingGroup()
	weight := dWeight - eWeight
	if dGroup <= eGroup {
		weight--
	}
	return inexactScale(weight*groupDigits, max(d.scale, e.scale))
}

// inexactScale returns the scale for a result near 10^exponent of operands at the given scale.
func inexactScale(exponent int, operandScale int32) int {
	return min(max(minSignificant-exponent, int(operandScale)), maxInexactScale)
}

// leadingGroup returns the first group of d's binary form and its power of 10000; zeros for 0.
func (d Decimal) leadingGroup() (weight int, group int64) {
	if d.IsZero() {
		return 0, 0
	}
	weight = (d.IntegerDigits() - 1) >> 2
	d.scale += int32(weight * groupDigits)
	if d.wide == nil && d.scale >= 0 {
		return weight, int64(magnitude(d.small)) / smallPowers[d.scale]
	}
	if d.wide != nil && d.roughBits() < 1000 { // an estimate spares a long division
		var coefficient float64
		for _, word := range slices.Backward(d.wide.Bits()) {
			coefficient = coefficient*(1<<bits.UintSize) + float64(word)
		}
		estimate := coefficient / math.Pow10(d.Scale())
		if math.Abs(estimate-float64(int64(estimate+0.5))) > 1e-9 {
			return weight, int64(estimate)
		}
	}
	return weight, int64(magnitude(d.rescale(0, towardZero).small))
}

// quotient returns d / e at the given scale, for finite operands and an e that is not zero.
func (d Decimal) quotient(e Decimal, scale int, mode rounding) Decimal {
	places := scale - d.Scale() + e.Scale()
	divisor, fits := shiftSmall(e.small, max(-places, 0))
	if dividend, ok := d.magnitude128(max(places, 0)); ok && fits && e.wide == nil {
		return dividend.divide(magnitude(divisor), mode).decimal(d.Sign()*e.Sign(), scale)
	}
	return d.wideQuotient(e, scale, mode)
}

// wideQuotient is quotient for operands of any size.
func (d Decimal) wideQuotient(e Decimal, scale int, mode rounding) Decimal {
	places := scale - d.Scale() + e.Scale()
	var long longDivision
	if long.start(d, max(places, 0), e, max(-places, 0)) {
		return fromWords(long.quotient(mode), d.Sign()*e.Sign(), scale)
	}
	a, b := shifted(d.Coefficient(), places), shifted(e.Coefficient(), -places)
	q, r := new(big.Int).QuoRem(a, b, new(big.Int))
	if mode == nearest && r.Lsh(r, 1).CmpAbs(b) >= 0 {
		q.Add(q, r.SetInt64(int64(a.Sign()*b.Sign())))
	}
	return FromBig(q, scale)
}

// Mod returns the remainder of DivTrunc, which has the sign of d.
func (d Decimal) Mod(e Decimal) (Decimal, error) {
	switch {
	case d.IsNaN() || e.IsNaN():
		return NaN(), nil
	case e.IsZero():
		return Decimal{}, divisionByZero()
	case d.IsInf():
		return NaN(), nil
	case e.IsInf():
		return d, nil
	}
	scale := max(d.Scale(), e.Scale())
	if a, b, ok := alignSmall(d, e); ok {
		return New(a%b, scale), nil
	}
	var long longDivision
	if long.start(d, scale-d.Scale(), e, scale-e.Scale()) {
		return fromWords(long.remainder(), d.Sign(), scale), nil
	}
	return FromBig(new(big.Int).Rem(alignWide(d, e)), scale), nil
}

// GCD returns the largest number of which d and e are both whole multiples.
func (d Decimal) GCD(e Decimal) Decimal {
	if !d.IsFinite() || !e.IsFinite() {
		return NaN()
	}
	a, b := alignWide(d, e)
	return FromBig(new(big.Int).GCD(nil, nil, a, b), max(d.Scale(), e.Scale()))
}

// LCM returns the smallest positive whole multiple of both d and e, or 0 if either is.
func (d Decimal) LCM(e Decimal) (Decimal, error) {
	gcd := d.GCD(e)
	if gcd.IsNaN() || gcd.IsZero() {
		return gcd, nil
	}
	return d.quotient(gcd, 0, towardZero).times(e).Abs().rescale(gcd.Scale(), nearest).checked()
}

// Share returns the whole part of count × (v - first) / (last - first), for a v between those two.
func Share(v, first, last Decimal, count int64) int64 {
	share, _ := v.plus(first.Neg()).times(FromInt64(count)).quotient(last.plus(first.Neg()), 0, towardZero).Int64()
	return share
}
