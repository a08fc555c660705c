package datafile

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go"
)

// A binaryForm turns the values of a Parquet leaf into PostgreSQL's binary form, which spares printing
// them only to read them again.
type binaryForm struct {
	typeName string
	encode   func([]byte, parquet.Value) []byte
	// limit, unless it is 0, leaves numbers as large as that to be printed: they may be infinite, or out of range.
	limit int64
}

func (f binaryForm) fits(v parquet.Value) bool {
	return !v.IsNull() && (f.limit == 0 || -f.limit < v.Int64() && v.Int64() < f.limit)
}

// epochDays is the day from which PostgreSQL counts, as Parquet counts it.
const epochDays = 10957

var (
	binaryUUID    = binaryForm{typeName: "uuid", encode: formatString}
	binaryBoolean = binaryForm{typeName: "bool", encode: func(dst []byte, v parquet.Value) []byte { return append(dst, v.Byte()) }}
	binaryInt32   = binaryForm{typeName: "int4", encode: func(dst []byte, v parquet.Value) []byte {
		return binary.BigEndian.AppendUint32(dst, v.Uint32())
	}}
	binaryInt64 = binaryForm{typeName: "int8", encode: func(dst []byte, v parquet.Value) []byte {
		return binary.BigEndian.AppendUint64(dst, v.Uint64())
	}}
	binaryFloat = binaryForm{typeName: "float4", encode: func(dst []byte, v parquet.Value) []byte {
		return binary.BigEndian.AppendUint32(dst, binary.LittleEndian.Uint32(v.ByteArray()))
	}}
	binaryDouble = binaryForm{typeName: "float8", encode: func(dst []byte, v parquet.Value) []byte {
		return binary.BigEndian.AppendUint64(dst, binary.LittleEndian.Uint64(v.ByteArray()))
	}}
	binaryDate = binaryForm{typeName: "date", limit: 1 << 21, encode: func(dst []byte, v parquet.Value) []byte {
		return binary.BigEndian.AppendUint32(dst, uint32(v.Int32()-epochDays))
	}}
)

func binaryTimestamp(typeName string, microsecondsPerTick int64) binaryForm {
	return binaryForm{typeName: typeName, limit: 1 << 57 / microsecondsPerTick, encode: func(dst []byte, v parquet.Value) []byte {
		return binary.BigEndian.AppendUint64(dst, uint64(v.Int64()*microsecondsPerTick-epochDays*secondsPerDay*1e6))
	}}
}
