package format

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// numberScanner reads text according to a template, leniently: a place that meets something other
// than a digit skips it.
type numberScanner struct {
	*numberTemplate
	rest         string
	number       []byte // begins with the sign, a space until one is read
	digits       int
	wholePlaces  int // the template's, or those of a Roman numeral once it is read
	readDecimals int
	pastPoint    bool
}

func readNumber(_ *functions.Site, text string, t *numberTemplate) (decimal.Decimal, error) {
	switch {
	case t.empty:
		return decimal.Decimal{}, functions.ErrNull
	case t.uses(exponentItem):
		return decimal.Decimal{}, pgerr.New(pgerr.FeatureNotSupported, `"EEEE" not supported for input`)
	}
	s := numberScanner{numberTemplate: t, rest: text, wholePlaces: t.integers, number: append(make([]byte, 0, 32), ' ')}
	for _, item := range t.items {
		if s.rest == "" {
			break
		}
		if err := s.read(item); err != nil {
			return decimal.Decimal{}, err
		}
	}
	return s.value()
}

func (s *numberScanner) value() (decimal.Decimal, error) {
	numeric := types.Numeric.Def()
	d, err := numeric.ParseText(nil, bytes.TrimSuffix(s.number, []byte(".")))
	if err != nil {
		return d, err
	}
	precision := s.wholePlaces + s.shift + s.readDecimals
	if precision == 0 && d.Sign() != 0 { // no modifier has a precision of zero
		return d, pgerr.New(pgerr.NumericValueOutOfRange, "numeric field overflow").
			WithDetail("A field with precision 0, scale 0 must round to an absolute value less than 1.")
	}
	if len(s.number) > precision+1 && precision > 0 {
		typmod := types.Typmod(precision<<16|s.readDecimals) + 4
		if d, err = numeric.Fit(d, typmod, false); err != nil {
			return d, err
		}
	}
	if !s.uses(shiftItem) {
		return d, nil
	}
	factor, err := decimal.FromInt64(10).Pow(decimal.FromInt64(int64(-s.shift)))
	if err != nil {
		return d, err
	}
	return d.Mul(factor)
}

func (s *numberScanner) read(item numberItem) error {
	switch item.kind {
	case nineItem, zeroItem, pointItem:
		s.place(item.kind)
		s.rest = s.rest[min(1, len(s.rest)):]
	case groupItem:
		if !s.uses(fillItem) {
			s.rest = strings.TrimPrefix(s.rest, ",")
		}
	case currencyItem:
		s.skipDecoration(1)
	case ordinalItem:
		if !s.uses(romanItem | pointItem) {
			s.skipDecoration(2)
		}
	case minusItem:
		s.placedSign("-")
	case plusItem:
		s.placedSign("+")
	case plusMinusItem:
		s.placedSign("+-")
	case romanItem:
		n, rest, err := parseRoman(s.rest)
		digits := strconv.FormatInt(n, 10)
		s.number, s.rest, s.wholePlaces = append(s.number, digits...), rest, len(digits)
		return err
	default:
		for range item.text {
			_, s.rest = cutCharacter(s.rest)
		}
	}
	return nil
}

// skipDecoration skips up to n characters that cannot be part of a number.
func (s *numberScanner) skipDecoration(n int) {
	for ; n > 0 && !startsWithAny(s.rest, "0123456789.,+-"); n-- {
		_, s.rest = cutCharacter(s.rest)
	}
}

func (s *numberScanner) takeSign(signs string) bool {
	if !startsWithAny(s.rest, signs) {
		return false
	}
	s.number[0], s.rest = strings.Replace(s.rest[:1], "<", "-", 1)[0], s.rest[1:]
	return true
}

func (s *numberScanner) placedSign(signs string) {
	if !s.takeSign(signs) {
		s.skipDecoration(1)
	}
}

// place reads a digit or the point with any sign beside it, and stops on the last byte that it used.
func (s *numberScanner) place(kind numberKind) {
	s.rest = strings.TrimPrefix(s.rest, " ")
	if s.number[0] == ' ' && kind != pointItem && s.digits == 0 && !s.takeSign("+-") && s.uses(bracketItem) {
		s.takeSign("<")
	}
	taken := true
	switch {
	case startsWithDigit(s.rest) && s.pastPoint && s.readDecimals == s.decimals:
		return
	case startsWithDigit(s.rest):
		if s.number, s.digits = append(s.number, s.rest[0]), s.digits+1; s.pastPoint {
			s.readDecimals++
		}
	case startsWithAny(s.rest, ".") && s.uses(pointItem) && !s.pastPoint:
		s.number, s.pastPoint = append(s.number, '.'), true
	default:
		taken = false
	}
	switch {
	case s.number[0] != ' ' || s.digits == 0:
	case taken && s.uses(signItem) && startsWithAny(s.rest[1:], "+-"):
		s.number[0], s.rest = s.rest[1], s.rest[1:]
	case !taken && s.uses(placedSigns) && startsWithAny(s.rest, "+-"):
		s.number[0] = s.rest[0]
	}
}
