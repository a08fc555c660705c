package types

import "github.com/pgflat/pgflat/internal/datetime"

// Timestamp is a reading of a calendar and clock, in no particular zone.
var Timestamp = defineTimestamp(Def[datetime.Timestamp]{
	OID: 1114, ArrayOID: 1115, Name: "timestamp", SQLName: "timestamp without time zone",
	ParseText: (*Context).ParseTimestamp, AppendText: (*Context).AppendTimestamp,
})

// TimestampTZ is an instant, read and shown in the session's zone.
var TimestampTZ = defineTimestamp(Def[datetime.Timestamp]{
	OID: 1184, ArrayOID: 1185, Name: "timestamptz", SQLName: "timestamp with time zone", Preferred: true,
	ParseText: (*Context).ParseTimestampTZ, AppendText: (*Context).AppendTimestampTZ,
})

func defineTimestamp(def Def[datetime.Timestamp]) Of[datetime.Timestamp] {
	def.Category = DateTimeCategory
	valid := func(t datetime.Timestamp) bool { return t.Valid() || !t.Finite() }
	return Define(withPrecision(datetime.Timestamp.Round, receivedWithin("timestamp", valid, storedAsInteger(def))))
}
