package datetime

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// isoHalf describes the half of an ISO 8601 duration before or after the T.
type isoHalf struct {
	designators map[byte]Unit
	positional  [3]Unit
	separator   byte
	basicDigits int // of the form without separators
}

var (
	isoDateHalf = isoHalf{map[byte]Unit{'Y': Years, 'M': Months, 'W': Weeks, 'D': Days}, [3]Unit{Years, Months, Days}, '-', 8}
	isoTimeHalf = isoHalf{map[byte]Unit{'H': Hours, 'M': Minutes, 'S': Seconds}, [3]Unit{Hours, Minutes, Seconds}, ':', 6}
	isoNumber   = regexp.MustCompile(`^-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`)
)

// decodeISO8601 reads P1Y2M3DT4H5M6S, P0001-02-03T04:05:06 or P00010203T040506.
func (d *intervalDecoder) decodeISO8601(text string) error {
	if len(text) < 2 || text[0] != 'P' {
		return errSyntax
	}
	half := &isoDateHalf
	for _, part := range strings.SplitN(text[1:], "T", 2) {
		if err := d.isoQuantities(part, half); err != nil {
			return err
		}
		half = &isoTimeHalf
	}
	return nil
}

func (d *intervalDecoder) isoQuantities(text string, half *isoHalf) error {
	for first := true; text != ""; {
		if text[0] == 'T' {
			text, first = text[1:], true
			continue
		}
		whole, fraction, rest, err := scanISONumber(text)
		if err != nil {
			return err
		}
		unit, designated := half.designators[peek(rest, 0)]
		if !designated && first {
			return d.isoPositional(text, half)
		}
		if !designated {
			return errSyntax
		}
		d.add(whole, fraction, unit)
		if err := d.check(); err != nil {
			return err
		}
		text, first = rest[1:], false
	}
	return nil
}

func (d *intervalDecoder) isoPositional(text string, half *isoHalf) error {
	for i, unit := range half.positional {
		whole, fraction, rest, err := scanISONumber(text)
		if err != nil {
			return err
		}
		if i == 0 && rest == "" && skip(strings.TrimPrefix(text, "-"), 0, digits) == half.basicDigits {
			d.add(whole/10000, 0, half.positional[0])
			d.add(whole/100%100, 0, half.positional[1])
			whole, unit = whole%100, half.positional[2]
			if unit == Seconds { // PostgreSQL takes this fraction for one of a microsecond
				d.addMicros(fraction)
				fraction = 0
			}
		}
		d.add(whole, fraction, unit)
		if err := d.check(); err != nil || rest == "" {
			return err
		}
		if rest[0] != half.separator {
			break
		}
		text = rest[1:]
	}
	return errSyntax
}

func scanISONumber(text string) (whole int64, fraction float64, rest string, err error) {
	number := isoNumber.FindString(text)
	value, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return 0, 0, "", errSyntax
	}
	if math.Abs(value) > 1e15 {
		return 0, 0, "", errField
	}
	truncated, fraction := math.Modf(value)
	return int64(truncated), fraction, text[len(number):], nil
}
