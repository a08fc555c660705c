package format

import (
	"math"
	"math/rand/v2"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/types"
)

func newSite() *functions.Site {
	return &functions.Site{Env: &functions.Env{Context: &types.Context{}}}
}

func TestTimestampsReadBack(t *testing.T) {
	random, site := rand.New(rand.NewPCG(1, 1)), newSite()
	for _, text := range []string{
		"YYYY-MM-DD BC HH24:MI:SS.US", "FMDay FMDDth FMMonth Y,YYY a.d. HH:MI:SS.FF6 pm", "J SSSS.US", "YYYY DDD AD HH24MISSUS OF",
	} {
		template, err := compileDateTemplate(text)
		require.NoError(t, err)
		for range 2000 {
			want := datetime.Timestamp(random.Int64N(3e17) - 1e17)
			printed, err := printInstant(nil, site, want, template)
			require.NoError(t, err)
			got, err := readInstant(site, string(printed), template)
			require.NoError(t, err)
			require.Equal(t, want, got, "%s", printed)
		}
	}
}

func TestRomanNumeralsReadBack(t *testing.T) {
	for want := int64(1); want <= maxRoman; want++ {
		got, rest, err := parseRoman(roman(want))
		require.NoError(t, err)
		require.Empty(t, rest)
		require.Equal(t, want, got)
	}
}

func FuzzDateTemplate(f *testing.F) {
	f.Add("FMDay, DDth Mon YYYY HH12:MI AM TZ", "Friday, 8th Jan 1999 04:05 PM PST", int64(0), int32(-13))
	f.Add(`IYYY"W"IW-ID RM CC Y,YYY FF3 TZH:TZM`, "2020W53-7", int64(-1e17), int32(math.MinInt32))
	f.Fuzz(func(t *testing.T, text, input string, micros int64, months int32) {
		template, err := compileDateTemplate(text)
		if err != nil {
			return
		}
		site := newSite()
		_, _ = printInterval(nil, site, datetime.Interval{Micros: micros, Days: months, Months: months}, template)
		_, _ = ParseStandard(&site.Settings, input, text)
		if day, err := readDate(site, input, template); err == nil {
			require.True(t, datetime.ValidDate(int(day)))
		}
		if printed, err := printInstant(nil, site, datetime.Timestamp(micros), template); err == nil && utf8.ValidString(text) {
			require.True(t, utf8.Valid(printed))
		}
	})
}

func FuzzNumberTemplate(f *testing.F) {
	f.Add("FM9G990D00PR", "<1,234.50>", -1234.5)
	f.Add(`S99V9th"x"`, "+123", math.Inf(1))
	f.Add("9.99EEEE", "", 1e-300)
	f.Add("FMRN", "mcmxc", 1990.0)
	f.Fuzz(func(t *testing.T, text, input string, v float64) {
		template, err := compileNumberTemplate(text)
		if err != nil {
			return
		}
		_, _ = printFloat[float64](15)(nil, nil, v, template)
		if printed, err := printNumeric(nil, nil, decimal.FromFloat64(v), template); err == nil && utf8.ValidString(text) {
			require.True(t, utf8.Valid(printed))
		}
		if d, err := readNumber(nil, input, template); err == nil {
			require.True(t, d.IsFinite())
		}
	})
}
