package datetime

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// ParseInterval reads an interval in PostgreSQL's, SQL's or ISO 8601's form. The last of the fields
// is the unit of a bare number.
func (s *Settings) ParseInterval(text []byte, fields Fields) (Interval, error) {
	if v, ok := plainInterval(text); ok && s.IntervalStyle != sqlStandardStyle {
		return v, nil
	}
	d := intervalDecoder{unit: fields.Smallest(), minutesFirst: fields == minuteField|secondField}
	err := d.decode(text, s.IntervalStyle)
	if errors.Is(err, errSyntax) {
		d = intervalDecoder{}
		err = d.decodeISO8601(string(text))
	}
	switch {
	case errors.Is(err, errField):
		return Interval{}, pgerr.New(pgerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, string(text))
	case err != nil:
		return Interval{}, describe(err, "interval", text)
	case d.special == infinity:
		return IntervalInfinity, nil
	case d.special == minusInfinity:
		return IntervalMinusInfinity, nil
	}
	v := Interval{d.micros, int32(d.days), d.overflow.Narrow(12*d.years + d.months)}
	if d.overflow {
		return Interval{}, OutOfRange("interval")
	}
	return v, nil
}

// intervalDecoder sums the quantities in an interval. It takes tokens from right to left, so that it
// meets a unit before its number.
type intervalDecoder struct {
	years, months, days, micros int64
	overflow                    Overflow
	special                     special

	unit         Unit // of the next number
	unitWaiting  bool // unit was written, and its number is still to come
	seen         uint32
	minutesFirst bool
	allNegative  bool // as SQL reads '-1 2:03:04'
}

const (
	secondUnits = 1<<Microseconds | 1<<Milliseconds | 1<<Seconds
	clockUnits  = secondUnits | 1<<Minutes | 1<<Hours
)

func (d *intervalDecoder) decode(text []byte, style IntervalStyle) error {
	tokens, err := tokenize(make([]token, 0, maxTokens), text, maxIntervalBytes)
	if err != nil || len(tokens) == 0 {
		return errSyntax
	}
	signed := func(t token) bool { return t.text[0] == '-' || t.text[0] == '+' }
	d.allNegative = style == sqlStandardStyle && tokens[0].text[0] == '-' && !slices.ContainsFunc(tokens[1:], signed)
	ago := tokens[len(tokens)-1].text == "ago"
	if ago {
		tokens, d.unit = tokens[:len(tokens)-1], NoUnit
	}
	for i, t := range slices.Backward(tokens) {
		given, err := d.token(t, i == len(tokens)-1 && !ago)
		if err != nil {
			return err
		}
		if d.seen&given != 0 {
			return errSyntax
		}
		d.seen |= given
	}
	if d.seen == 0 || d.unitWaiting {
		return errSyntax
	}
	if ago {
		d.years, d.months, d.days, d.micros = -d.years, -d.months, -d.days, d.overflow.Sub(0, d.micros)
	}
	return d.check()
}

// token takes one token, and returns the set of units that it gives.
func (d *intervalDecoder) token(t token, last bool) (given uint32, err error) {
	if t.kind == wordToken {
		return d.word(t.text, last)
	}
	d.unitWaiting = false
	if strings.Contains(t.text, ":") && t.kind != compoundToken {
		if err = d.clock(t.text); err == nil || t.kind == clockToken {
			return clockUnits, err
		}
		return 0, errSyntax
	}
	return d.quantity(t.text)
}

func (d *intervalDecoder) word(text string, last bool) (given uint32, err error) {
	unit, word := LookupUnit(text), keywords[text]
	if unit == NoUnit && word.kind == labelWord {
		unit = Unit(word.value)
	}
	switch value := special(word.value); {
	case d.unitWaiting:
		return 0, errSyntax
	case unit != NoUnit:
		d.unit, d.unitWaiting = unit, true
	case word.kind == specialWord && last && (value == infinity || value == minusInfinity):
		d.special = value
		return math.MaxUint32, nil
	case word.kind != noiseWord:
		return 0, errSyntax
	}
	return 0, nil
}

func (d *intervalDecoder) clock(text string) error {
	c, err := parseClock(text[skip(text, 0, charSet{}.with("+-")):], d.minutesFirst)
	if err != nil {
		return err
	}
	d.micros = d.overflow.Add(d.overflow.Scale(int64(c.hour), Hour), int64(c.minute*Minute+c.second*Second+c.micros))
	if text[0] == '-' || d.allNegative {
		d.micros = -d.micros
	}
	d.unit = Days
	return d.check()
}

// quantity reads a number of the pending unit, or years-months.
func (d *intervalDecoder) quantity(text string) (given uint32, err error) {
	n, rest, fits := leadingInt(text, 64)
	if !fits {
		return 0, errField
	}
	whole, fraction, negative := int64(n), 0.0, text[0] == '-' || d.allNegative
	if peek(rest, 0) == '-' {
		months, rest, fits := leadingInt(rest[1:], 32)
		switch {
		case !fits || uint(months) > 11:
			return 0, errField
		case rest != "":
			return 0, errSyntax
		case text[0] == '-':
			months = -months
		}
		whole, d.unit = d.overflow.Add(d.overflow.Scale(whole, 12), int64(months)), Months
	} else if fraction, err = parseFraction(rest); err != nil {
		return 0, err
	}
	if negative {
		whole, fraction = min(whole, -whole), -fraction
	}
	if d.unit.Length() == (Interval{}) || d.unit == Quarters {
		return 0, errSyntax
	}
	d.add(whole, fraction, d.unit)
	given = 1 << d.unit
	if d.unit == Seconds && fraction != 0 {
		given = secondUnits
	}
	if d.unit == Hours {
		d.unit = Days
	}
	return given, d.check()
}

// add adds a quantity. A fraction spills into smaller fields, but that of a year only into months.
func (d *intervalDecoder) add(whole int64, fraction float64, unit Unit) {
	o, length := &d.overflow, unit.Length()
	switch {
	case unit >= Years:
		d.years += int64(o.Narrow(int64(o.Narrow(whole)) * int64(length.Months/12)))
		d.months += int64(math.RoundToEven(fraction * float64(length.Months/12) * 12))
	case unit == Months:
		d.months += int64(o.Narrow(whole))
		d.addFractionOfDays(fraction * DaysPerMonth)
	case unit >= Days:
		d.days += int64(o.Narrow(int64(o.Narrow(whole)) * int64(length.Days)))
		d.addFractionOfDays(fraction * float64(length.Days))
	default:
		d.micros = o.Add(d.micros, o.Scale(whole, length.Micros))
		d.addMicros(fraction * float64(length.Micros))
	}
}

func (d *intervalDecoder) addFractionOfDays(days float64) {
	whole, fraction := math.Modf(days)
	d.days += int64(whole)
	d.addMicros(fraction * Day)
}

// addMicros rounds half toward zero.
func (d *intervalDecoder) addMicros(micros float64) {
	whole, fraction := math.Modf(micros)
	if math.Abs(fraction) > 0.5 {
		whole += math.Copysign(1, fraction)
	}
	d.micros = d.overflow.Add(d.micros, int64(whole))
}

func (d *intervalDecoder) check() error {
	for _, field := range [...]int64{d.years, d.months, d.days} {
		d.overflow.Narrow(field)
	}
	if d.overflow {
		return errField
	}
	return nil
}
