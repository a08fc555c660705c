package decimal

// The functions here work on the given rows of columns. They handle the values that most columns hold
// in the loop itself, and leave any other to the method that they stand for.

// A modest coefficient is so small that it may be shifted by modestShift places and still be added to another.
const (
	modestBits  = 45
	modestShift = 5
)

// modestAt returns the coefficient at a scale, if it is modest and that scale is its own or a little larger.
func (d *Decimal) modestAt(scale int32) (int64, bool) {
	places := uint32(scale - d.scale)
	if places > modestShift || uint64(d.small+1<<modestBits)>>(modestBits+1) != 0 || d.wide != nil || d.form != finite {
		return 0, false
	}
	return d.small * smallPowers[places], true
}

// AddRows is Add.
func AddRows(a, b []Decimal, rows []int32, out []Decimal) error {
	return addRows(a, b, 1, rows, out)
}

// SubRows is Sub.
func SubRows(a, b []Decimal, rows []int32, out []Decimal) error {
	return addRows(a, b, -1, rows, out)
}

func addRows(a, b []Decimal, sign int64, rows []int32, out []Decimal) (err error) {
	var wide batch
	for _, i := range rows {
		scale := max(a[i].scale, b[i].scale)
		x, xFits := a[i].modestAt(scale)
		if y, yFits := b[i].modestAt(scale); xFits && yFits {
			out[i] = Decimal{small: x + sign*y, scale: scale}
			continue
		}
		term := b[i]
		if sign < 0 {
			term = term.Neg()
		}
		if out[i], err = wide.plus(a[i], term).checked(); err != nil {
			return err
		}
	}
	return nil
}

// MulRows is Mul.
func MulRows(a, b []Decimal, rows []int32, out []Decimal) (err error) {
	var wide batch
	for _, i := range rows {
		x, y := &a[i], &b[i]
		if product, fits := mulSmall(x.small, y.small); fits && x.isSmall() && y.isSmall() && x.scale+y.scale <= maxScale {
			out[i] = Decimal{small: product, scale: x.scale + y.scale}
		} else if out[i], err = wide.times(*x, *y).checkedProduct(); err != nil {
			return err
		}
	}
	return nil
}

// CmpRows sets out[i] to the one of outcomes that stands for less, equal or greater, by Cmp.
func CmpRows(a, b []Decimal, rows []int32, outcomes [3]bool, out []bool) {
	for _, i := range rows {
		scale := max(a[i].scale, b[i].scale)
		x, xFits := a[i].modestAt(scale)
		if y, yFits := b[i].modestAt(scale); xFits && yFits {
			out[i] = outcomes[1+compareSmall(x, y)]
		} else {
			out[i] = outcomes[1+a[i].Cmp(b[i])]
		}
	}
}
