package temporal

import "github.com/pgflat/pgflat/internal/datetime"

// A value's direction is 1 or -1 if it is that infinity, and 0 if it is finite.

func direction[T comparable](v, infinity, minusInfinity T) int {
	switch v {
	case infinity:
		return 1
	case minusInfinity:
		return -1
	}
	return 0
}

func dateDirection(d date) int {
	return direction(d, datetime.DateInfinity, datetime.DateMinusInfinity)
}

func timestampDirection(t timestamp) int {
	return direction(t, datetime.TimestampInfinity, datetime.TimestampMinusInfinity)
}

func intervalDirection(v interval) int {
	return direction(v, datetime.IntervalInfinity, datetime.IntervalMinusInfinity)
}

func infiniteTimestamp(sign int) timestamp {
	if sign < 0 {
		return datetime.TimestampMinusInfinity
	}
	return datetime.TimestampInfinity
}

// infiniteInterval returns the infinity with a sign. Zero is a result without one, such as the sum
// of both infinities, and there is no NaN to hold it.
func infiniteInterval(sign int) (interval, error) {
	switch {
	case sign < 0:
		return datetime.IntervalMinusInfinity, nil
	case sign > 0:
		return datetime.IntervalInfinity, nil
	}
	return interval{}, datetime.OutOfRange("interval")
}
