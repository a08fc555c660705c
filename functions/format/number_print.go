package format

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

func printInteger[T int32 | int64](dst []byte, site *functions.Site, n T, t *numberTemplate) ([]byte, error) {
	if site.Args[0].Underlying().Is(types.Int4) && t.uses(exponentItem) {
		return printScientific(dst, strconv.FormatFloat(float64(n), 'e', t.decimals, 64)), nil
	}
	d := decimal.FromInt64(int64(n))
	if t.shift > 0 {
		shifted, err := t.shifted(d)
		if v, ok := shifted.Int64(); err != nil || !ok || int64(T(v)) != v {
			return dst, pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", site.Args[0].Underlying())
		}
	}
	return printNumeric(dst, site, d, t)
}

// printFloat prints no decimals beyond the significant digits of the type.
func printFloat[T float32 | float64](significant int) printer[T, *numberTemplate] {
	return func(dst []byte, site *functions.Site, v T, t *numberTemplate) ([]byte, error) {
		switch f := float64(v); {
		case t.uses(romanItem):
			return printNumeric(dst, site, decimal.FromFloat64(math.RoundToEven(f)), t)
		case t.uses(exponentItem) && (math.IsNaN(f) || math.IsInf(f, 0)):
			return printNumeric(dst, site, decimal.NaN(), t)
		case t.uses(exponentItem):
			return printScientific(dst, strconv.FormatFloat(f, 'e', t.decimals, 64)), nil
		}
		f := float64(v * T(math.Pow10(t.shift)))
		integers := len(fixedPoint(math.Abs(f), 0))
		decimals := max(0, min(t.decimals, significant-integers))
		return t.print(dst, fixedPoint(f, decimals), decimals)
	}
}

func fixedPoint(f float64, decimals int) []byte {
	if math.IsInf(f, 0) {
		return decimal.FromFloat64(f).Append(nil)
	}
	return strconv.AppendFloat(nil, f, 'f', decimals, 64)
}

func printNumeric(dst []byte, _ *functions.Site, d decimal.Decimal, t *numberTemplate) ([]byte, error) {
	if t.uses(romanItem) {
		n, _ := d.Int64()
		return t.printRoman(dst, roman(n)), nil
	}
	if t.uses(exponentItem) {
		text, err := t.scientific(d)
		return printScientific(dst, text), err
	}
	d, err := t.shifted(d)
	if err != nil {
		return dst, err
	}
	if d, err = d.Round(t.decimals); err != nil {
		return dst, err
	}
	return t.print(dst, d.Append(make([]byte, 0, 32)), t.decimals)
}

func (t *numberTemplate) shifted(d decimal.Decimal) (decimal.Decimal, error) {
	if t.shift == 0 {
		return d, nil
	}
	return timesPowerOfTen(d, t.shift)
}

func timesPowerOfTen(d decimal.Decimal, exponent int) (decimal.Decimal, error) {
	factor, err := decimal.Parse(strconv.AppendInt([]byte("1e"), int64(exponent), 10))
	if err != nil {
		return d, err
	}
	return d.Mul(factor)
}

func (t *numberTemplate) scientific(d decimal.Decimal) (string, error) {
	if !d.IsFinite() {
		return strings.Repeat("#", t.integers) + "." + strings.Repeat("#", t.decimals+len("e+00")), nil
	}
	exponent := 0
	if !d.IsZero() {
		exponent = d.IntegerDigits() - 1
	}
	mantissa, err := timesPowerOfTen(d, -exponent)
	if err != nil {
		return "", err
	}
	mantissa, err = mantissa.Round(t.decimals)
	return fmt.Sprintf("%se%+03d", mantissa, exponent), err
}

func printScientific(dst []byte, text string) []byte {
	if !strings.HasPrefix(text, "-") {
		dst = append(dst, ' ')
	}
	return append(dst, text...)
}

func (t *numberTemplate) printRoman(dst []byte, numeral string) []byte {
	for _, item := range t.items {
		switch item.kind {
		case romanItem:
			dst = item.letters.append(t.pad(dst, romanWidth-len(numeral)), numeral)
		case groupItem:
			dst = t.pad(dst, 1)
		case currencyItem:
			dst = append(dst, ' ')
		default:
			dst = append(dst, item.text...)
		}
	}
	return dst
}

func (t *numberTemplate) pad(dst []byte, n int) []byte {
	if t.uses(fillItem) {
		return dst
	}
	return appendSpaces(dst, n)
}

// print lays out a number's text, which has the given decimals unless it is a word such as NaN.
func (t *numberTemplate) print(dst, number []byte, decimals int) ([]byte, error) {
	l := newLayout(t, number, decimals)
	for _, item := range t.items {
		switch item.kind {
		case nineItem, zeroItem, pointItem:
			if dst = l.appendPlace(dst, item.kind); l.exhausted {
				return dst, nil
			}
		case groupItem:
			dst = l.appendIf(dst, l.inDigits, ',')
		case currencyItem:
			dst = append(dst, ' ')
		case minusItem:
			dst = l.appendIf(dst, l.negative, '-')
		case plusItem:
			dst = l.appendIf(dst, !l.negative, '+')
		case plusMinusItem:
			dst = append(dst, l.choose('-', '+'))
		case ordinalItem:
			if l.negative || l.number[0] == '#' || t.uses(pointItem) {
				continue
			}
			if last := l.number[len(l.number)-1]; last < '0' || last > '9' {
				return dst, pgerr.New(pgerr.InvalidTextRepresentation, `"%s" is not a number`, string(l.number))
			}
			dst = item.letters.append(dst, ordinalSuffix(l.number))
		default:
			dst = append(dst, item.text...)
		}
	}
	return dst, nil
}
