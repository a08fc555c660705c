package decimal

type rounding bool

const (
	nearest    rounding = true // halves go away from zero
	towardZero rounding = false
)

// Round returns d rounded or padded to scale digits after the point. A negative scale rounds to
// tens, hundreds and so on.
func (d Decimal) Round(scale int) (Decimal, error) {
	return d.rescale(clampScale(scale), nearest).checked()
}

// Trunc is Round toward zero.
func (d Decimal) Trunc(scale int) Decimal { return d.rescale(clampScale(scale), towardZero) }

func clampScale(scale int) int { return max(-maxIntegerDigits-1, min(scale, maxScale)) }

// Floor returns the largest integer that is not above d.
func (d Decimal) Floor() (Decimal, error) {
	whole := d.Trunc(0)
	if whole.Cmp(d) > 0 {
		return whole.Add(FromInt64(-1))
	}
	return whole, nil
}

// Ceil returns the smallest integer that is not below d.
func (d Decimal) Ceil() (Decimal, error) {
	floor, err := d.Neg().Floor()
	return floor.Neg(), err
}

func (d Decimal) rescale(scale int, mode rounding) Decimal {
	dropped := d.Scale() - scale
	switch {
	case d.form != finite || dropped == 0:
		return d
	case dropped < 0:
		if v, ok := shiftSmall(d.small, -dropped); ok && d.wide == nil {
			return New(v, scale)
		}
		if v, ok := d.magnitude128(-dropped); ok {
			return v.decimal(d.Sign(), scale)
		}
		return FromBig(shifted(d.Coefficient(), -dropped), scale)
	}
	if v, ok := d.magnitude128(0); ok && dropped < len(smallPowers) && scale >= 0 {
		return v.divide(uint64(smallPowers[dropped]), mode).decimal(d.Sign(), scale)
	}
	return d.wideQuotient(one, scale, mode)
}

// Trim returns d without trailing zeros after the point.
func (d Decimal) Trim() Decimal {
	if d.wide == nil {
		for d.scale > 0 && d.small%10 == 0 {
			d.small, d.scale = d.small/10, d.scale-1
		}
		return d
	}
	zeros := min(d.Scale(), int(d.wide.TrailingZeroBits()))
	if zeros > 0 {
		digits := d.appendDigits(nil)
		zeros = min(zeros, len(digits)-len(trimZeros(digits)))
	}
	return d.rescale(d.Scale()-zeros, towardZero)
}

// Int64 returns d rounded to an integer, if it is finite and in range.
func (d Decimal) Int64() (v int64, ok bool) {
	if d = d.rescale(0, nearest); d.wide != nil {
		return d.wide.Int64(), d.wide.IsInt64()
	}
	return d.small, d.form == finite
}
