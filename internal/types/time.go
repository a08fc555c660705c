package types

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// Time is a time of day.
var Time = Define(withPrecision(datetime.Time.Round, receivedWithin("time", validTime, storedAsInteger(Def[datetime.Time]{
	OID: 1083, ArrayOID: 1183, Name: "time", SQLName: "time without time zone", Category: DateTimeCategory,
	ParseText:  (*Context).ParseTime,
	AppendText: func(_ *Context, dst []byte, t datetime.Time) []byte { return datetime.AppendTime(dst, t) },
}))))

// TimeTZ is a time of day at a UTC offset. Values are ordered by their time at Greenwich, and are
// equal only at the same offset.
var TimeTZ = Define(withPrecision(roundTimeTZ, Def[datetime.TimeTZ]{
	OID: 1266, ArrayOID: 1270, Name: "timetz", SQLName: "time with time zone", Category: DateTimeCategory, Len: 12,
	ParseText: (*Context).ParseTimeTZ, AppendText: (*Context).AppendTimeTZ,
	ParseBinary: parseTimeTZBinary,
	AppendBinary: func(_ *Context, dst []byte, t datetime.TimeTZ) []byte {
		return appendBigEndian(appendBigEndian(dst, uint64(t.Time), 8), uint64(-t.Offset), 4)
	},
	AppendKey: func(dst []byte, t datetime.TimeTZ) []byte { return appendPairKey(dst, t.UTC(), int64(-t.Offset)) },
	Compare: func(a, b datetime.TimeTZ) int {
		return cmp.Or(cmp.Compare(a.UTC(), b.UTC()), cmp.Compare(b.Offset, a.Offset))
	},
	Hash: func(t datetime.TimeTZ) uint64 { return uint64(t.UTC()) },
}))

func validTime(t datetime.Time) bool { return 0 <= t && t <= datetime.Day }

func roundTimeTZ(t datetime.TimeTZ, precision int32) datetime.TimeTZ {
	return datetime.TimeTZ{Time: t.Time.Round(precision), Offset: t.Offset}
}

func parseTimeTZBinary(_ *Context, data []byte) (datetime.TimeTZ, error) {
	r := binaryReader{data: data}
	t := datetime.TimeTZ{Time: datetime.Time(r.int64()), Offset: -r.int32()}
	switch {
	case !validTime(t.Time):
		return t, datetime.OutOfRange("time")
	case t.Offset < -datetime.MaxOffset || t.Offset > datetime.MaxOffset:
		return t, pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, "time zone displacement out of range")
	}
	return t, r.finish()
}

func appendPairKey(dst []byte, first, second int64) []byte {
	return appendBigEndian(appendBigEndian(dst, uint64(first)^1<<63, 8), uint64(second)^1<<63, 8)
}

// withPrecision gives def the modifier that counts digits in the fraction of a second.
func withPrecision[T any](round func(T, int32) T, def Def[T]) Def[T] {
	name, zone, _ := strings.Cut(def.SQLName, " ")
	def.ParseTypmod = func(modifiers []int32) (Typmod, error) {
		switch {
		case len(modifiers) != 1:
			return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid type modifier")
		case modifiers[0] < 0:
			spelled := strings.TrimSuffix(fmt.Sprintf("%s(%d) %s", name, modifiers[0], zone), " without time zone")
			return 0, pgerr.New(pgerr.InvalidParameterValue, "%s precision must not be negative", strings.ToUpper(spelled))
		}
		return min(modifiers[0], datetime.MaxPrecision), nil
	}
	def.FormatTypmod = func(typmod Typmod) string { return fmt.Sprintf("%s(%d) %s", name, typmod, zone) }
	def.Fit = func(v T, typmod Typmod, _ bool) (T, error) { return round(v, typmod), nil }
	def.Widens = func(from, to Typmod) bool { return to == datetime.MaxPrecision || raisesLimit(from, to) }
	return def
}
