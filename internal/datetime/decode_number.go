package datetime

import (
	"strings"

	"github.com/pgflat/pgflat/internal/ctype"
)

// date reads a whole date with separators. A month's name is taken first, wherever it stands.
func (d *decoder) date(text string) error {
	numbers, namedMonth := make([]string, 0, 3), false
	for text != "" {
		text = strings.TrimLeft(text, "+-/_.:")
		end := max(skip(text, 0, digits), skip(text, 0, letters))
		switch word := keywords[text[:end]]; {
		case ctype.IsDigit(peek(text, 0)):
			numbers = append(numbers, text[:end])
		case word.kind != monthWord || d.has(monthPart):
			return errSyntax
		default:
			d.give(monthPart)
			d.month, namedMonth = int(word.value), true
		}
		text = text[min(end+1, len(text)):]
	}
	for _, number := range numbers {
		if err := d.datePart(number, namedMonth); err != nil {
			return err
		}
	}
	if d.seen&^(yearDayPart|zonePart) != dateParts {
		return errSyntax
	}
	return nil
}

func (d *decoder) number(text string) error {
	if d.label.kind != unknownWord {
		if _, _, fits := leadingInt(text, 32); !fits {
			return errField
		}
		julian, err := d.takeLabel()
		switch {
		case err != nil:
			return err
		case julian:
			return d.julian(text)
		}
		return d.runTogether(text, true)
	}
	switch point := strings.IndexByte(text, '.'); {
	case d.timeOnly:
		return d.runTogether(text, true)
	case point >= 0 && d.seen&dateParts == 0:
		return d.date(text)
	case point > 2, len(text) >= 6 && (d.seen&dateParts == 0 || !d.has(timePart)):
		return d.runTogether(text, false)
	}
	return d.datePart(text, d.namedMonth)
}

func (d *decoder) julian(text string) error {
	day, rest, fits := leadingInt(text, 32)
	if !fits {
		return errField
	}
	d.setDate(JulianEpoch + Date(day))
	fraction, err := parseFraction(rest)
	if rest != "" {
		d.setTime(Time(fraction * Day))
	}
	return err
}

// datePart gives a number to the part of the date that is due.
func (d *decoder) datePart(text string, namedMonth bool) (err error) {
	n, fraction, fits := leadingInt(text, 32)
	switch {
	case !fits:
		return errField
	case fraction == text:
		return errSyntax
	case fraction != "":
		if d.micros, err = parseMicros(fraction); err != nil {
			return err
		}
	}
	long, order := len(text) >= 3, d.settings.DateStyle.order
	switch seen := d.seen & dateParts; {
	case seen == dateParts:
		return d.runTogether(text, true)
	case seen == yearPart && len(text) == 3 && 1 <= n && n <= 366:
		d.give(yearDayPart | monthPart | dayPart)
		d.yearDay = n
	case seen == monthPart|dayPart, (seen == 0 || seen == monthPart && namedMonth) && (long || order == yearFirst):
		d.give(yearPart)
		d.year, d.shortYear = n, !long
	case seen == yearPart|monthPart && namedMonth && long && d.shortYear:
		d.give(dayPart) // the number taken for a year was the day, as in 08-Jan-1999
		d.day, d.year, d.shortYear = d.year, n, false
	case seen&monthPart != 0, seen == 0 && order == dayFirst:
		d.give(dayPart)
		d.day = n
	case seen == yearPart|dayPart:
		return errSyntax
	default:
		d.give(monthPart)
		d.month = n
	}
	return nil
}

// runTogether reads YYYYMMDD, YYMMDD, HHMMSS or HHMM, the times perhaps with a fraction.
func (d *decoder) runTogether(text string, mustBeTime bool) (err error) {
	n := skip(text, 0, digits)
	if n < len(text) {
		if d.micros, err = parseMicros(text[n:]); err != nil {
			return err
		}
	}
	pair := func(i int) int { return int(text[i]-'0')*10 + int(text[i+1]-'0') }
	switch {
	case n == len(text) && n >= 6 && !mustBeTime && !d.has(dateParts):
		year, _, fits := leadingInt(text[:n-4], 32)
		if !fits {
			return errField
		}
		d.give(dateParts)
		d.year, d.month, d.day, d.shortYear = year, pair(n-4), pair(n-2), n == 6
	case n == 4 || n == 6:
		d.give(timePart)
		if d.hour, d.minute = pair(0), pair(2); n == 6 {
			d.second = pair(4)
		}
	default:
		return errSyntax
	}
	return nil
}
