// Package decimal implements the values of SQL's numeric type, with PostgreSQL's rules for the
// scale of each result, for rounding (half away from zero) and for NaN and the infinities.
//
// Invariants:
//   - A Decimal is immutable, and its zero value is 0.
//   - A coefficient that fits in 63 bits is held inline, and computing on such values does not
//     allocate unless the result outgrows them.
//   - The scale is never negative. It decides how a value prints, and not what it equals.
package decimal

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// The most digits before and after the decimal point.
const (
	maxIntegerDigits = 131072
	maxScale         = 16383
)

// form tells numbers from the special values, and is in their order.
type form int8

const (
	negativeInfinity form = iota - 1
	finite
	positiveInfinity
	notANumber
)

// Decimal is coefficient × 10^-scale, NaN or an infinity.
type Decimal struct {
	wide  *big.Int // the coefficient, if small cannot hold it
	small int64    // never math.MinInt64
	scale int32
	form  form
}

// NaN returns the value that is not a number.
func NaN() Decimal { return Decimal{form: notANumber} }

// Inf returns the infinity with the given sign.
func Inf(sign int) Decimal {
	if sign < 0 {
		return Decimal{form: negativeInfinity}
	}
	return Decimal{form: positiveInfinity}
}

// New returns coefficient × 10^-scale, for a scale that is not negative.
func New(coefficient int64, scale int) Decimal {
	if coefficient == math.MinInt64 {
		return Decimal{wide: big.NewInt(coefficient), scale: int32(scale)}
	}
	return Decimal{small: coefficient, scale: int32(scale)}
}

// FromInt64 returns v.
func FromInt64(v int64) Decimal { return New(v, 0) }

// FromBig returns coefficient × 10^-scale, and takes over coefficient.
func FromBig(coefficient *big.Int, scale int) Decimal {
	if scale < 0 {
		coefficient, scale = shifted(coefficient, -scale), 0
	}
	if coefficient.IsInt64() {
		return New(coefficient.Int64(), scale)
	}
	return Decimal{wide: coefficient, scale: int32(scale)}
}

// IsNaN reports whether d is NaN.
func (d Decimal) IsNaN() bool { return d.form == notANumber }

// IsInf reports whether d is either infinity.
func (d Decimal) IsInf() bool { return d.form == positiveInfinity || d.form == negativeInfinity }

// IsFinite reports whether d is neither NaN nor an infinity.
func (d Decimal) IsFinite() bool { return d.form == finite }

// IsZero reports whether d is 0.
func (d Decimal) IsZero() bool { return d.isSmall() && d.small == 0 }

func (d Decimal) isSmall() bool { return d.form == finite && d.wide == nil }

// Scale returns the number of digits after the decimal point.
func (d Decimal) Scale() int { return int(d.scale) }

// Sign returns -1, 0 or 1. NaN is above every number, so its sign is 1.
func (d Decimal) Sign() int {
	switch {
	case d.form != finite:
		return min(int(d.form), 1)
	case d.wide != nil:
		return d.wide.Sign()
	}
	return cmp.Compare(d.small, 0)
}

// Size returns the bytes that d points to.
func (d Decimal) Size() int {
	if d.wide == nil {
		return 0
	}
	return 32 + d.roughBits()/8
}

// Cmp orders d and e. NaN equals itself and is above everything else.
func (d Decimal) Cmp(e Decimal) int {
	if d.alike(e) {
		return compareSmall(d.small, e.small)
	}
	if a, b, ok := alignSmall(d, e); ok {
		return compareSmall(a, b)
	}
	if d.form != finite || e.form != finite {
		return cmp.Compare(d.form, e.form)
	}
	if c := cmp.Compare(d.Sign(), e.Sign()); c != 0 {
		return c
	}
	a, b := alignWide(d, e)
	return a.Cmp(b)
}

// compareSmall has no branch, which would be mispredicted half of the time.
func compareSmall(a, b int64) int {
	greater, less := 0, 0
	if a > b {
		greater = 1
	}
	if a < b {
		less = 1
	}
	return greater - less
}

// alike reports whether d and e are inline and at one scale, as the values of a column mostly are.
func (d Decimal) alike(e Decimal) bool { return d.scale == e.scale && d.isSmall() && e.isSmall() }

// Coefficient returns d × 10^Scale, which the caller must not change.
func (d Decimal) Coefficient() *big.Int {
	if d.wide != nil {
		return d.wide
	}
	return big.NewInt(d.small)
}

// Inline returns d × 10^Scale, if d is finite and that fits.
func (d Decimal) Inline() (coefficient int64, ok bool) { return d.small, d.isSmall() }

// Scaled returns d × 10^scale for a scale of at least d's own. The caller must not change it.
func (d Decimal) Scaled(scale int) *big.Int { return shifted(d.Coefficient(), scale-d.Scale()) }

// alignSmall returns both coefficients at the larger scale, if they fit inline.
func alignSmall(d, e Decimal) (a, b int64, ok bool) {
	switch {
	case !d.isSmall() || !e.isSmall():
		return 0, 0, false
	case d.scale == e.scale:
		return d.small, e.small, true
	case d.scale < e.scale:
		a, ok = shiftSmall(d.small, int(e.scale-d.scale))
		return a, e.small, ok
	}
	b, ok = shiftSmall(e.small, int(d.scale-e.scale))
	return d.small, b, ok
}

// alignWide returns both coefficients at the larger scale. The caller must not change them.
func alignWide(d, e Decimal) (a, b *big.Int) {
	scale := max(d.Scale(), e.Scale())
	return d.Scaled(scale), e.Scaled(scale)
}

// shiftSmall returns v × 10^places, if it fits.
func shiftSmall(v int64, places int) (int64, bool) {
	if places >= len(smallPowers) {
		return 0, v == 0
	}
	return mulSmall(v, smallPowers[places])
}

func mulSmall(a, b int64) (int64, bool) {
	hi, lo := bits.Mul64(magnitude(a), magnitude(b))
	return a * b, hi == 0 && lo <= math.MaxInt64
}

func addSmall(a, b int64) (int64, bool) {
	sum := a + b
	return sum, (sum^a)&(sum^b) >= 0 && sum != math.MinInt64
}

func magnitude(v int64) uint64 { return uint64(max(v, -v)) }

// shifted returns v × 10^places, or v itself if places is not positive.
func shifted(v *big.Int, places int) *big.Int {
	if places <= 0 {
		return v
	}
	return newWide().Mul(v, pow10(places))
}

// roomyInt is an integer that grows to 256 bits without another allocation.
type roomyInt struct {
	big.Int
	words [256 / bits.UintSize]big.Word
}

func (r *roomyInt) zero() *big.Int { return r.SetBits(r.words[:0]) }

func newWide() *big.Int { return new(roomyInt).zero() }

// batch allocates the wide results of a run of rows several at a time, or one by one if it is nil.
type batch struct{ ints lists.Slab[roomyInt] }

func (m *batch) newWide() *big.Int {
	if m == nil {
		return newWide()
	}
	return m.ints.Take(1, 8)[0].zero()
}

var smallPowers = [...]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

var widePowers = func() (powers [128]*big.Int) {
	powers[0] = big.NewInt(1)
	for i := 1; i < len(powers); i++ {
		powers[i] = new(big.Int).Mul(powers[i-1], big.NewInt(10))
	}
	return powers
}()

// pow10 returns 10^n, which the caller must not change.
func pow10(n int) *big.Int {
	if n < len(widePowers) {
		return widePowers[n]
	}
	return new(big.Int).Exp(widePowers[1], big.NewInt(int64(n)), nil)
}

// IntegerDigits returns the n for which 10^(n-1) ≤ |d| < 10^n. d must be finite and not zero.
func (d Decimal) IntegerDigits() int {
	if d.wide == nil {
		n := bits.Len64(magnitude(d.small)) * 1233 >> 12 // 1233/4096 is just under log10(2)
		if n < len(smallPowers) && int64(magnitude(d.small)) >= smallPowers[n] {
			n++
		}
		return n - d.Scale()
	}
	n := int(float64(d.wide.BitLen()) * (math.Ln2 / math.Ln10))
	if d.wide.CmpAbs(pow10(n)) >= 0 {
		n++
	}
	return n - d.Scale()
}

// roughBits is quicker than the BitLen of a wide coefficient, and at least as large.
func (d Decimal) roughBits() int { return len(d.wide.Bits()) * bits.UintSize }

// checked fails if d is beyond the limits of the type.
func (d Decimal) checked() (Decimal, error) {
	if d.scale > maxScale || d.wide != nil && d.roughBits() > 3*maxIntegerDigits && d.IntegerDigits() > maxIntegerDigits {
		return Decimal{}, overflow()
	}
	return d, nil
}

func overflow() error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format")
}

func divisionByZero() error { return pgerr.New(pgerr.DivisionByZero, "division by zero") }
