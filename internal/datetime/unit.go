package datetime

import "strings"

// Unit is a unit of time, or another field that can be extracted from a value.
type Unit uint8

// The units with a length ascend from Microseconds to Millennia.
const (
	NoUnit Unit = iota
	Microseconds
	Milliseconds
	Seconds
	Minutes
	Hours
	Days
	Weeks
	Months
	Quarters
	Years
	Decades
	Centuries
	Millennia
	ZoneOffset
	ZoneHour
	ZoneMinute
	DayOfWeek
	ISODayOfWeek
	DayOfYear
	ISOYear
	JulianDay
	Epoch
	// Reserved is a special value, such as "now", where a field was expected.
	Reserved
	// UnitCount is the number of values of Unit.
	UnitCount
)

var units = [UnitCount]struct {
	length    Interval
	spellings string
}{
	Microseconds: {Interval{Micros: 1}, "microsecon us usec usecs usecond useconds"},
	Milliseconds: {Interval{Micros: Millisecond}, "millisecon ms msec msecs msecond mseconds"},
	Seconds:      {Interval{Micros: Second}, "s sec secs second seconds"},
	Minutes:      {Interval{Micros: Minute}, "m min mins minute minutes"},
	Hours:        {Interval{Micros: Hour}, "h hr hrs hour hours"},
	Days:         {Interval{Days: 1}, "d day days"},
	Weeks:        {Interval{Days: 7}, "w week weeks"},
	Months:       {Interval{Months: 1}, "mon mons month months"},
	Quarters:     {Interval{Months: 3}, "qtr quarter"},
	Years:        {Interval{Months: 12}, "y yr yrs year years"},
	Decades:      {Interval{Months: 120}, "dec decs decade decades"},
	Centuries:    {Interval{Months: 1200}, "c cent century centuries"},
	Millennia:    {Interval{Months: 12000}, "mil mils millennium millennia"},
	ZoneOffset:   {spellings: "timezone"},
	ZoneHour:     {spellings: "timezone_h"},
	ZoneMinute:   {spellings: "timezone_m"},
}

// significantLetters is how much of a unit's name PostgreSQL looks at.
const significantLetters = 10

var unitsByName = func() map[string]Unit {
	byName := map[string]Unit{}
	for unit, u := range units {
		for spelling := range strings.FieldsSeq(u.spellings) {
			byName[spelling] = Unit(unit)
		}
	}
	return byName
}()

// Length returns one of the unit, or zero if it is not a span of time.
func (u Unit) Length() Interval { return units[u].length }

// LookupUnit finds a unit by its lower-case name, as in interval input and date_trunc.
func LookupUnit(name string) Unit { return unitsByName[name[:min(len(name), significantLetters)]] }

// LookupField is LookupUnit with the further names that extract knows.
func LookupField(name string) Unit {
	if unit := LookupUnit(name); unit != NoUnit {
		return unit
	}
	switch word := keywords[name]; {
	case word.kind == labelWord:
		return Unit(word.value)
	case word.kind == specialWord && special(word.value) == epoch:
		return Epoch
	case word.kind == specialWord:
		return Reserved
	}
	return NoUnit
}
