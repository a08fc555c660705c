package types

import "github.com/pgflat/pgflat/internal/datetime"

// Date is a day of the Gregorian calendar, or an infinity.
var Date = Define(receivedWithin("date",
	func(d datetime.Date) bool { return datetime.ValidDate(int(d)) || !d.Finite() },
	storedAsInteger(Def[datetime.Date]{
		OID: 1082, ArrayOID: 1182, Name: "date", Category: DateTimeCategory,
		ParseText: (*Context).ParseDate, AppendText: (*Context).AppendDate,
	})))

// receivedWithin makes def refuse binary input outside the type's range.
func receivedWithin[T any](name string, valid func(T) bool, def Def[T]) Def[T] {
	parse := def.ParseBinary
	def.ParseBinary = func(ctx *Context, data []byte) (T, error) {
		v, err := parse(ctx, data)
		if err == nil && !valid(v) {
			err = datetime.OutOfRange(name)
		}
		return v, err
	}
	return def
}
