package types

import (
	"fmt"

	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// Numeric is the exact number of any size.
var Numeric = Define(Def[decimal.Decimal]{
	OID: 1700, ArrayOID: 1231, Name: "numeric", Category: NumericCategory,
	ParseText:    func(_ *Context, text []byte) (decimal.Decimal, error) { return decimal.Parse(text) },
	AppendText:   func(_ *Context, dst []byte, v decimal.Decimal) []byte { return v.Append(dst) },
	ParseBinary:  func(_ *Context, data []byte) (decimal.Decimal, error) { return decimal.ParseWire(data) },
	AppendBinary: func(_ *Context, dst []byte, v decimal.Decimal) []byte { return v.AppendWire(dst) },
	AppendKey:    func(dst []byte, v decimal.Decimal) []byte { return v.AppendKey(dst) },
	Compare:      decimal.Decimal.Cmp,
	Hash:         decimal.Decimal.Hash,
	Size:         decimal.Decimal.Size,
	ParseTypmod:  parseNumericTypmod,
	FormatTypmod: func(typmod Typmod) string {
		precision, scale := splitNumericTypmod(typmod)
		return fmt.Sprintf("numeric(%d,%d)", precision, scale)
	},
	Fit:    fitNumeric,
	Widens: widensNumeric,
	loops:  loops[decimal.Decimal]{compare: compareNumerics, size: sizeNumerics, rank: rankNumerics},
})

func compareNumerics(a, b []decimal.Decimal, rows Selection, holds Outcomes, out []bool) {
	decimal.CmpRows(a, b, rows, holds, out)
}

func sizeNumerics(values []decimal.Decimal, rows Selection) (total int) {
	for _, i := range rows {
		total += values[i].Size()
	}
	return total
}

// rankNumerics ranks numbers of one scale by their coefficients.
func rankNumerics(values []decimal.Decimal, nulls []bool, rows Selection, ranks []int64) (scale int, ok bool) {
	scale = -1
	for _, i := range rows {
		if len(nulls) > 0 && nulls[i] {
			continue
		}
		if ranks[i], ok = values[i].Inline(); !ok || scale >= 0 && scale != values[i].Scale() {
			return 0, false
		}
		scale = values[i].Scale()
	}
	return scale, true
}

// A numeric's modifier is an offset plus the precision, from bit 16, and an 11-bit signed scale.
const (
	numericTypmodOffset = 4
	maxNumericPrecision = 1000
)

func parseNumericTypmod(modifiers []int32) (Typmod, error) {
	if len(modifiers) == 0 || len(modifiers) > 2 {
		return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid NUMERIC type modifier")
	}
	precision, scale := modifiers[0], int32(0)
	if len(modifiers) == 2 {
		scale = modifiers[1]
	}
	switch {
	case precision < 1 || precision > maxNumericPrecision:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "NUMERIC precision %d must be between 1 and %d", precision, maxNumericPrecision)
	case scale < -maxNumericPrecision || scale > maxNumericPrecision:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "NUMERIC scale %d must be between %d and %d",
			scale, -maxNumericPrecision, maxNumericPrecision)
	}
	return numericTypmodOffset + (precision<<16 | scale&0x7ff), nil
}

func splitNumericTypmod(typmod Typmod) (precision, scale int) {
	typmod -= numericTypmodOffset
	return int(typmod >> 16), int(typmod << 21 >> 21)
}

// widensNumeric needs the scale to stay, as each value has it.
func widensNumeric(from, to Typmod) bool {
	_, had := splitNumericTypmod(from)
	_, scale := splitNumericTypmod(to)
	return had == scale && raisesLimit(from, to)
}

func fitNumeric(v decimal.Decimal, typmod Typmod, _ bool) (decimal.Decimal, error) {
	precision, scale := splitNumericTypmod(typmod)
	v, err := v.Round(scale)
	if err == nil && (v.IsNaN() || v.IsZero() || v.IsFinite() && v.IntegerDigits() <= precision-scale) {
		return v, nil
	}
	rule := fmt.Sprintf("must round to an absolute value less than 10^%d", precision-scale)
	if v.IsInf() {
		rule = "cannot hold an infinite value"
	} else if precision == scale {
		rule = "must round to an absolute value less than 1"
	}
	return v, pgerr.New(pgerr.NumericValueOutOfRange, "numeric field overflow").
		WithDetail("A field with precision %d, scale %d %s.", precision, scale, rule)
}
