package datetime

import "strconv"

// AppendPadded appends a number that is not negative, with leading zeros up to width.
func AppendPadded(dst []byte, n, width int) []byte {
	for limit := 10; width > 1; limit, width = limit*10, width-1 {
		if n < limit {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

func appendTwo(dst []byte, n int) []byte {
	if n > 99 {
		return strconv.AppendInt(dst, int64(n), 10)
	}
	return append(dst, tens(n), ones(n))
}

// tens and ones are the digits of a number below 100.
func tens(n int) byte { return '0' + byte(n)/10 }
func ones(n int) byte { return '0' + byte(n)%10 }

func appendYear(dst []byte, year int) []byte {
	year = EraYear(year)
	return appendTwo(appendTwo(dst, year/100), year%100)
}

func appendEra(dst []byte, year int) []byte {
	if year <= 0 {
		return append(dst, " BC"...)
	}
	return dst
}

func appendInfinity(dst []byte, negative bool) []byte {
	if negative {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

// appendFraction appends a point and the significant digits, unless micros is zero.
func appendFraction(dst []byte, micros int) []byte {
	if micros == 0 {
		return dst
	}
	a, b, c := micros/10000, micros/100%100, micros%100
	dst = append(dst, '.', tens(a), ones(a), tens(b), ones(b), tens(c), ones(c))
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// appendMinutes appends :MM:SS.FFF for the size of t, whatever its sign.
func appendMinutes(dst []byte, t Time) []byte {
	_, minute, micros := t.Clock()
	minute, second := abs(minute), abs(micros)/Second
	return appendFraction(append(dst, ':', tens(minute), ones(minute), ':', tens(second), ones(second)), abs(micros)%Second)
}

func abs(n int) int { return max(n, -n) }

func appendOffset(dst []byte, offset int32, alwaysMinutes bool) []byte {
	sign, seconds := byte('+'), abs(int(offset))
	if offset < 0 {
		sign = '-'
	}
	dst = appendTwo(append(dst, sign), seconds/3600)
	if seconds%3600 != 0 || alwaysMinutes {
		dst = appendTwo(append(dst, ':'), seconds/60%60)
	}
	if seconds%60 != 0 {
		dst = appendTwo(append(dst, ':'), seconds%60)
	}
	return dst
}

// appendNumeric appends a date in figures, without its era.
func (s DateStyle) appendNumeric(dst []byte, year, month, day int) []byte {
	if s.format == isoFormat || s.format == xsdFormat {
		return appendTwo(append(appendTwo(append(appendYear(dst, year), '-'), month), '-'), day)
	}
	separator := [...]byte{sqlFormat: '/', postgresFormat: '-', germanFormat: '.'}[s.format]
	first, second := month, day
	if s.order == dayFirst || s.format == germanFormat {
		first, second = day, month
	}
	return appendYear(append(appendTwo(append(appendTwo(dst, first), separator), second), separator), year)
}

// AppendDate appends the text of a date.
func (s *Settings) AppendDate(dst []byte, d Date) []byte {
	if !d.Finite() {
		return appendInfinity(dst, d < 0)
	}
	year, month, day := d.Civil()
	return appendEra(s.DateStyle.appendNumeric(dst, year, month, day), year)
}

// AppendTime appends the text of a time.
func AppendTime(dst []byte, t Time) []byte { return appendMinutes(appendTwo(dst, abs(int(t/Hour))), t) }

// AppendTimeTZ appends the text of a time with time zone.
func (s *Settings) AppendTimeTZ(dst []byte, t TimeTZ) []byte {
	return appendOffset(AppendTime(dst, t.Time), t.Offset, s.DateStyle.format == xsdFormat)
}

// AppendTimestamp appends the text of a timestamp.
func (s *Settings) AppendTimestamp(dst []byte, t Timestamp) []byte {
	return s.DateStyle.appendTimestamp(dst, t, nil)
}

// AppendTimestampTZ appends the text of an instant in the session's zone.
func (s *Settings) AppendTimestampTZ(dst []byte, t Timestamp) []byte {
	return s.DateStyle.appendTimestamp(dst, t, s.Zone.PeriodAt(t))
}

func (s DateStyle) appendTimestamp(dst []byte, t Timestamp, period *Period) []byte {
	if !t.Finite() {
		return appendInfinity(dst, t < 0)
	}
	if period != nil {
		t = t.Shift(period.Offset)
	}
	year, month, day := t.Date().Civil()
	switch s.format {
	case postgresFormat:
		dst = append(append(dst, WeekdayNames[t.Date().Weekday()][:3]...), ' ')
		if name := MonthNames[month-1][:3]; s.order == dayFirst {
			dst = append(append(appendTwo(dst, day), ' '), name...)
		} else {
			dst = appendTwo(append(append(dst, name...), ' '), day)
		}
		dst = appendYear(append(AppendTime(append(dst, ' '), t.Time()), ' '), year)
	case xsdFormat:
		dst = AppendTime(append(s.appendNumeric(dst, year, month, day), 'T'), t.Time())
	default:
		dst = AppendTime(append(s.appendNumeric(dst, year, month, day), ' '), t.Time())
	}
	switch {
	case period == nil:
	case s.format == isoFormat || s.format == xsdFormat:
		dst = appendOffset(dst, period.Offset, s.format == xsdFormat)
	default:
		const longest = 10
		dst = append(append(dst, ' '), period.Abbreviation[:min(len(period.Abbreviation), longest)]...)
	}
	return appendEra(dst, year)
}
