package datetime

// The calendar repeats every 400 years. The conversions count from 1 March of a year so far back
// that all their arithmetic is unsigned; starting in March puts the leap day last.
const (
	daysPerCycle = 146097
	cyclesBack   = 1 << 24
	yearsBack    = 400*cyclesBack - 2000
	daysBack     = daysPerCycle*cyclesBack - 31 - 29
)

// DayNumber returns the days from 2000-01-01 to a date. The day may run past its month.
func DayNumber(year, month, day int) int {
	y, m := uint64(year+yearsBack), uint64(month)
	if m < 3 {
		y, m = y-1, m+12
	}
	return int(365*y+y/4-y/100+y/400+(153*m-457)/5) + day - 1 - daysBack
}

// Civil returns the year, month and day of a finite date.
func (d Date) Civil() (year, month, day int) {
	quarters := 4*uint64(int(d)+daysBack) + 3
	century, inCentury := quarters/daysPerCycle, uint32(quarters%daysPerCycle)|3
	inYear := inCentury % 1461 / 4
	m := (5*inYear + 461) / 153
	year, month, day = int(100*century)+int(inCentury/1461)-yearsBack, int(m), int(inYear-(153*m-457)/5)+1
	if month > 12 {
		year, month = year+1, month-12
	}
	return year, month, day
}

// Year returns the year of a finite date.
func (d Date) Year() int {
	year, _, _ := d.Civil()
	return year
}

// Weekday counts from Sunday, 0.
func (d Date) Weekday() int { return FloorMod(int(d)+6, 7) }

// ISOWeekday counts from Monday, 1.
func (d Date) ISOWeekday() int { return FloorMod(int(d)+5, 7) + 1 }

// YearDay counts from 1 January, 1.
func (d Date) YearDay() int { return int(d) - DayNumber(d.Year(), 1, 0) }

// ISOWeek returns the ISO 8601 year and week, which are those of the week's Thursday.
func (d Date) ISOWeek() (year, week int) {
	thursday := d + Date(4-d.ISOWeekday())
	return thursday.Year(), (thursday.YearDay() + 6) / 7
}

// ISOYearStart returns the day number of the Monday on which an ISO 8601 year begins.
func ISOYearStart(year int) int {
	fourth := DayNumber(year, 1, 4)
	return fourth - FloorMod(fourth+5, 7)
}

// DaysIn returns the length of a month.
func DaysIn(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month/8)%2
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// ValidDay reports whether the month and day exist in that year.
func ValidDay(year, month, day int) bool {
	return 1 <= month && month <= 12 && 1 <= day && day <= DaysIn(year, month)
}

// EraYear returns a year as it is written, counted from 1 in its era.
func EraYear(year int) int {
	if year <= 0 {
		return 1 - year
	}
	return year
}

// Ordinal numbers spans of years, such as centuries, away from the start of the era. None is 0.
func Ordinal(year, span int) int {
	if year > 0 {
		return (year-1)/span + 1
	}
	return year/span - 1
}

// The English names, whose first three letters are their short forms.
var (
	MonthNames = []string{
		"January", "February", "March", "April", "May", "June",
		"July", "August", "September", "October", "November", "December",
	}
	WeekdayNames = []string{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
)
