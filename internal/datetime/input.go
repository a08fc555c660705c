package datetime

import (
	"errors"
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// reading is what a piece of input says, once its fields are checked.
type reading struct {
	special special // ordinary, or one of the infinities
	days    int
	time    Time
	offset  int32 // as given, or else the session zone's
}

func (s *Settings) read(text []byte, typeName string) (reading, error) {
	name, _, zoned := strings.Cut(typeName, " with ")
	d := decoder{settings: s, timeOnly: name == "time", needsOffset: zoned}
	r, err := d.decode(text)
	return r, describe(err, typeName, text)
}

// ParseDate reads a date. A time of day and a zone are checked and dropped.
func (s *Settings) ParseDate(text []byte) (Date, error) {
	if days, ok := isoDate(text); ok && len(text) == isoDateLength {
		return Date(days), nil
	}
	switch r, err := s.read(text, "date"); {
	case err != nil:
		return 0, err
	case r.special == infinity:
		return DateInfinity, nil
	case r.special == minusInfinity:
		return DateMinusInfinity, nil
	case !ValidDate(r.days):
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `date out of range: "%s"`, string(text))
	default:
		return Date(r.days), nil
	}
}

// ParseTime reads a time of day.
func (s *Settings) ParseTime(text []byte) (Time, error) {
	if t, rest, ok := isoTime(text); ok && len(rest) == 0 {
		return t, nil
	}
	r, err := s.read(text, "time")
	return r.time, err
}

// ParseTimeTZ reads a time with time zone.
func (s *Settings) ParseTimeTZ(text []byte) (TimeTZ, error) {
	r, err := s.read(text, "time with time zone")
	return TimeTZ{r.time, r.offset}, err
}

// ParseTimestamp reads a timestamp. A zone is checked and dropped.
func (s *Settings) ParseTimestamp(text []byte) (Timestamp, error) {
	if local, _, _, ok := isoTimestamp(text); ok {
		return local, nil
	}
	r, err := s.read(text, "timestamp")
	if err != nil {
		return 0, err
	}
	r.offset = 0
	return r.timestamp(text)
}

// ParseTimestampTZ reads an instant.
func (s *Settings) ParseTimestampTZ(text []byte) (Timestamp, error) {
	if local, offset, zoned, ok := isoTimestamp(text); ok {
		if !zoned {
			offset = s.Zone.LocalOffset(local)
		}
		return local.Shift(-offset), nil
	}
	r, err := s.read(text, "timestamp with time zone")
	if err != nil {
		return 0, err
	}
	return r.timestamp(text)
}

func (r reading) timestamp(text []byte) (Timestamp, error) {
	switch t := Join(r.days, r.time).Shift(-r.offset); {
	case r.special == infinity:
		return TimestampInfinity, nil
	case r.special == minusInfinity:
		return TimestampMinusInfinity, nil
	case t.Valid():
		return t, nil
	}
	return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `timestamp out of range: "%s"`, string(text))
}

// ParseOffset reads a UTC offset as the input of a timestamp spells it, and reports whether text
// has that form.
func ParseOffset(text string) (offset int32, isOffset bool, err error) {
	offset, err = parseOffset(text)
	if errors.Is(err, errOffset) {
		return 0, true, pgerr.New(pgerr.InvalidParameterValue, `numeric time zone "%s" out of range`, text)
	}
	return offset, err == nil, nil
}
