package datetime

import (
	"math"
	"slices"
)

// Zone is a time zone: a history of UTC offsets. It is immutable, and nil is UTC.
type Zone struct {
	name string
	// periods ascend. The first has always been, and a sentinel that never starts ends the list.
	periods []Period
	// meanings holds each distinct period once, without its start.
	meanings []Period
	// buckets finds a period without a search: entry i is the period in force at the start of
	// bucket i, counted from the first change.
	buckets []uint16
	// Times from cycleEnd on repeat the 400 years before it. So do times before cycleStart.
	cycleStart, cycleEnd int64
}

// Period is a stretch of a zone's history with one offset.
type Period struct {
	start        int64 // seconds since 2000
	Offset       int32
	Abbreviation string
	Daylight     bool
}

const (
	secondsPerDay   = Day / Second
	secondsPerCycle = daysPerCycle * secondsPerDay
	bucketBits      = 23 // 97 days, in which there is rarely more than one change
	// cycleEndYear leaves a whole cycle after the last change that any zone lists one by one.
	cycleEndYear = 2500
)

var utc = fixedZone("UTC", "UTC", 0)

func yearStart(year int) int64 { return int64(DayNumber(year, 1, 1)) * secondsPerDay }

func fixedZone(name, abbreviation string, offset int32) *Zone {
	return newZone(name, []Period{{Offset: offset, Abbreviation: abbreviation}})
}

func newZone(name string, periods []Period) *Zone {
	periods[0].start = math.MinInt64
	z := &Zone{
		name: name, periods: append(periods, Period{start: math.MaxInt64}),
		cycleStart: math.MinInt64, cycleEnd: yearStart(cycleEndYear),
	}
	for _, p := range periods {
		if p.start = 0; !slices.Contains(z.meanings, p) {
			z.meanings = append(z.meanings, p)
		}
	}
	for at, i := z.periods[1].start, 1; at < z.cycleEnd; at += 1 << bucketBits {
		for z.periods[i+1].start <= at {
			i++
		}
		z.buckets = append(z.buckets, uint16(i))
	}
	return z
}

func (z *Zone) orUTC() *Zone {
	if z == nil {
		return utc
	}
	return z
}

// String returns the name as SHOW prints it.
func (z *Zone) String() string { return z.orUTC().name }

// find returns the index of the period in force at t, and t in seconds, moved into the table's range.
func (z *Zone) find(t Timestamp) (index int, at int64) {
	at = FloorDiv(int64(t), Second)
	if at >= z.cycleEnd || at < z.cycleStart {
		at = z.cycleEnd - secondsPerCycle + FloorMod(at-z.cycleEnd, secondsPerCycle)
	}
	if at < z.periods[1].start {
		return 0, at
	}
	index = int(z.buckets[(at-z.periods[1].start)>>bucketBits])
	for z.periods[index+1].start <= at {
		index++
	}
	return index, at
}

// PeriodAt returns the period in force at an instant.
func (z *Zone) PeriodAt(instant Timestamp) *Period {
	z = z.orUTC()
	index, _ := z.find(instant)
	return &z.periods[index]
}

// Offset returns the UTC offset at an instant.
func (z *Zone) Offset(instant Timestamp) int32 {
	if z = z.orUTC(); z.buckets == nil {
		return z.periods[0].Offset
	}
	return z.PeriodAt(instant).Offset
}

// LocalOffset returns the UTC offset at a reading of the zone's clocks. A reading that a change
// skips takes the offset from before it, and one that a change repeats takes the offset from after.
func (z *Zone) LocalOffset(local Timestamp) int32 {
	if z = z.orUTC(); z.buckets == nil {
		return z.periods[0].Offset
	}
	index, dayBefore := z.find(local - Day)
	if next := &z.periods[index+1]; dayBefore+secondsPerDay-int64(next.Offset) >= next.start {
		return next.Offset
	}
	return z.periods[index].Offset
}

// ToLocal returns what the zone's clocks read at an instant, which may be just outside the range.
func (z *Zone) ToLocal(instant Timestamp) Timestamp {
	if !instant.Finite() {
		return instant
	}
	return instant.Shift(z.Offset(instant))
}

// ToInstant returns when the zone's clocks show a reading.
func (z *Zone) ToInstant(local Timestamp) (Timestamp, error) {
	if !local.Finite() {
		return local, nil
	}
	return local.Shift(-z.LocalOffset(local)).Checked()
}

// IsUTC reports whether the zone's clocks have always shown UTC.
func (z *Zone) IsUTC() bool { return z.orUTC().fixed() && z.Offset(0) == 0 }

// fixed reports whether the offset has never changed.
func (z *Zone) fixed() bool {
	return !slices.ContainsFunc(z.meanings, func(p Period) bool { return p.Offset != z.meanings[0].Offset })
}
