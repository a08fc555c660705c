package types

import (
	"cmp"
	"fmt"

	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// Interval is a span of time. For order and equality a month is 30 days and a day 24 hours.
var Interval = Define(Def[datetime.Interval]{
	OID: 1186, ArrayOID: 1187, Name: "interval", Category: TimespanCategory, Preferred: true, Len: 16,
	ParseText: func(ctx *Context, text []byte) (datetime.Interval, error) {
		return ctx.ParseInterval(text, datetime.AllFields)
	},
	ParseTextAs: func(ctx *Context, text []byte, typmod Typmod) (datetime.Interval, error) {
		return ctx.ParseInterval(text, intervalFields(typmod))
	},
	AppendText: (*Context).AppendInterval,
	ParseBinary: func(_ *Context, data []byte) (datetime.Interval, error) {
		r := binaryReader{data: data}
		v := datetime.Interval{Micros: r.int64(), Days: r.int32(), Months: r.int32()}
		return v, r.finish()
	},
	AppendBinary: func(_ *Context, dst []byte, v datetime.Interval) []byte {
		return appendBigEndian(appendBigEndian(appendBigEndian(dst, uint64(v.Micros), 8), uint64(v.Days), 4), uint64(v.Months), 4)
	},
	AppendKey: func(dst []byte, v datetime.Interval) []byte {
		days, micros := v.Span()
		return appendPairKey(dst, days, micros)
	},
	Compare: func(a, b datetime.Interval) int {
		aDays, aMicros := a.Span()
		bDays, bMicros := b.Span()
		return cmp.Or(cmp.Compare(aDays, bDays), cmp.Compare(aMicros, bMicros))
	},
	Hash: func(v datetime.Interval) uint64 {
		days, micros := v.Span()
		return uint64(days*datetime.Day + micros)
	},
	ParseTypmod:  parseIntervalTypmod,
	FormatTypmod: formatIntervalTypmod,
	Widens:       widensInterval,
	Fit: func(v datetime.Interval, typmod Typmod, _ bool) (datetime.Interval, error) {
		return v.Fit(intervalFields(typmod), typmod&anyPrecision)
	},
})

// An interval's modifier has its fields in the high half and its precision in the low.
const anyPrecision = 0xffff

func intervalFields(typmod Typmod) datetime.Fields {
	return datetime.Fields(typmod>>16) & datetime.AllFields
}

func widensInterval(from, to Typmod) bool {
	had, unit := intervalFields(from).Smallest(), intervalFields(to).Smallest()
	return had >= unit && (had > datetime.Seconds || min(from&anyPrecision, datetime.MaxPrecision) <= to&anyPrecision)
}

func parseIntervalTypmod(modifiers []int32) (Typmod, error) {
	known := false
	if len(modifiers) == 1 || len(modifiers) == 2 {
		_, known = datetime.Fields(modifiers[0]).Clause()
	}
	switch {
	case !known:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid INTERVAL type modifier")
	case len(modifiers) == 1 && datetime.Fields(modifiers[0]) == datetime.AllFields:
		return NoTypmod, nil
	case len(modifiers) == 1:
		return modifiers[0]<<16 | anyPrecision, nil
	case modifiers[1] < 0:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "INTERVAL(%d) precision must not be negative", modifiers[1])
	}
	return modifiers[0]<<16 | min(modifiers[1], datetime.MaxPrecision), nil
}

func formatIntervalTypmod(typmod Typmod) string {
	clause, _ := intervalFields(typmod).Clause()
	if precision := typmod & anyPrecision; precision != anyPrecision {
		return fmt.Sprintf("interval%s(%d)", clause, precision)
	}
	return "interval" + clause
}
