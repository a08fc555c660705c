package datetime

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 40000 {
		d := Date(i - 20000)
		if i%2 == 0 {
			d = JulianEpoch + Date(random.IntN(endDate-int(JulianEpoch)))
		}
		want := time.Date(2000, 1, 1+int(d), 0, 0, 0, 0, time.UTC)
		wantYear, wantWeek := want.ISOWeek()
		year, month, day := d.Civil()
		isoYear, week := d.ISOWeek()
		require.Equal(t,
			[...]int{want.Year(), int(want.Month()), want.Day(), int(want.Weekday()), want.YearDay(), wantYear, wantWeek, int(d)},
			[...]int{year, month, day, d.Weekday(), d.YearDay(), isoYear, week, DayNumber(year, month, day)})
	}
}

func TestEveryZoneAgreesWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for name := range strings.FieldsSeq(zoneNames) {
		location, err := time.LoadLocation(name)
		require.NoError(t, err)
		zone := FindZone(strings.ToUpper(name))
		require.Equal(t, name, zone.String())
		for i := range 40 {
			years := [...]int{250, 9000}[i%2]
			at := time.Date(1800+random.IntN(years), 1, 1, random.IntN(365*24), 0, 0, 0, time.UTC)
			_, want := at.In(location).Zone()
			require.Equal(t, int32(want), zone.Offset(FromGo(at)), "%s at %s", name, at)

			local := zone.ToLocal(FromGo(at))
			instant, err := zone.ToInstant(local)
			require.NoError(t, err)
			require.Equal(t, local, zone.ToLocal(instant), "%s at %s", name, at)
		}
	}
}

func TestZoneNamesAreNotPaths(t *testing.T) {
	for _, name := range []string{"", "Local", "./UTC", "America/../UTC", "America", "zone.tab"} {
		require.Nil(t, FindZone(name), name)
	}
}

func TestOutputReadsBackInEveryStyle(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 5000 {
		s := Settings{
			Zone:          FindZone("America/St_Johns"),
			DateStyle:     DateStyle{dateFormat(random.IntN(4)), dayFirst},
			IntervalStyle: IntervalStyle(random.IntN(4)),
		}
		instant := Timestamp(random.Int64N(2e17) - 1e17)
		text := s.AppendTimestampTZ(nil, instant)
		gotInstant, err := s.ParseTimestampTZ(text)
		require.NoError(t, err)
		require.Equal(t, instant, gotInstant, "%s", text)

		span := Interval{random.Int64N(2e12) - 1e12, random.Int32N(9) - 4, random.Int32N(60) - 30}
		text = s.AppendInterval(nil, span)
		gotSpan, err := s.ParseInterval(text, AllFields)
		require.NoError(t, err)
		require.Equal(t, span, gotSpan, "%s", text)
	}
}

func TestISOTextDoesNotAllocate(t *testing.T) {
	s, buffer := Settings{Zone: FindZone("Europe/Paris")}, make([]byte, 0, 64)
	require.Zero(t, testing.AllocsPerRun(10, func() {
		instant, _ := s.ParseTimestampTZ([]byte("2024-02-29T12:34:56.789-05:30"))
		s.AppendTimestampTZ(buffer, instant)
	}))
}

// FuzzTimestamp checks that the path for ISO input agrees with the general one, to which a leading
// space sends the text, and that what is accepted prints and reads back.
func FuzzTimestamp(f *testing.F) {
	for _, seed := range []string{
		"2024-02-29 23:59:60.5+05:30", "1999-01-08T04:05:06Z", "Fri Jan 8 4:05 PM 99 BC", "J2451187.5", "1999.008 040506-08",
		"8-jan-1999 America/New_York", "-infinity", "tomorrow allballs", "2000-01-01 abc3def,J1,300",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := Settings{Zone: FindZone("Europe/London")}
		_, _ = s.ParseDate([]byte(text))
		_, _ = s.ParseTimeTZ([]byte(text))
		instant, err := s.ParseTimestampTZ([]byte(text))
		general, generalErr := s.ParseTimestampTZ([]byte(" " + text))
		require.Equal(t, generalErr == nil, err == nil)
		if err != nil {
			return
		}
		require.Equal(t, general, instant)
		again, err := s.ParseTimestampTZ(s.AppendTimestampTZ(nil, instant))
		require.NoError(t, err)
		require.Equal(t, instant, again)
	})
}

// FuzzInterval checks the same for intervals.
func FuzzInterval(f *testing.F) {
	for _, seed := range []string{
		"1 year -2.5 mons 3 04:05:06.7 ago", "-1-2 +3 4:05", "P1Y2M3.5WT4H", "P0001-02-03T04:05:06", "infinity",
		"-1 years -2 mons +3 days -00:05:06.7", "99999999 years 99999999 mons", "1 day 100:00:60", "1 mons1 day", "4:05:06.1234567",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := Settings{IntervalStyle: iso8601Style}
		span, err := s.ParseInterval([]byte(text), AllFields)
		if plain, ok := plainInterval([]byte(text)); ok {
			general, err := s.ParseInterval([]byte(" "+text), AllFields)
			require.NoError(t, err)
			require.Equal(t, general, plain)
		}
		if err != nil {
			return
		}
		again, err := s.ParseInterval(s.AppendInterval(nil, span), AllFields)
		require.NoError(t, err)
		require.Equal(t, span, again)
	})
}

func FuzzTimeZone(f *testing.F) {
	for _, seed := range []string{"asia/tokyo", "-7.5", "interval '2:30'", "<+03>-3", "CET-1CEST,M3.5.0,M10.5.0/3", "A1B,0/-167,J365/167"} {
		f.Add(seed, int64(0))
	}
	f.Fuzz(func(t *testing.T, text string, at int64) {
		zone, err := ParseTimeZone(text)
		if err != nil {
			return
		}
		again, err := ParseTimeZone(zone.String())
		require.NoError(t, err)
		require.Equal(t, zone.Offset(Timestamp(at)), again.Offset(Timestamp(at)))
		require.Equal(t, zone.LocalOffset(Timestamp(at)), again.LocalOffset(Timestamp(at)))
	})
}
