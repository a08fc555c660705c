package datafile

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/pgflat/pgflat/internal/types"
)

// A scalarType says how the values of a Parquet leaf read in SQL.
type scalarType struct {
	sqlType string // empty if the values decide
	kind    Kind   // Scalar and Document stand in JSON as they are
	packed  Kind   // set for floating-point numbers
	format  func([]byte, parquet.Value) []byte
	binary  binaryForm
}

func scalarTypeOf(column *parquet.Column) (scalarType, error) {
	physical := column.Type().Kind()
	switch logical := annotation(column).(type) {
	case *format.StringType, *format.EnumType:
		return scalarType{sqlType: "text", kind: Literal, format: formatString}, nil
	case *format.JsonType:
		return scalarType{sqlType: "jsonb", kind: Document, format: formatString}, nil
	case *format.UUIDType:
		return scalarType{sqlType: "uuid", kind: Literal, format: formatUUID, binary: binaryUUID}, nil
	case *format.NullType:
		return scalarType{sqlType: "text", kind: Null, format: formatString}, nil
	case *format.Float16Type:
		return floatType("real", Halves, binaryForm{}), nil
	case *format.DecimalType:
		return decimalType(logical)
	case *format.DateType:
		return scalarType{sqlType: "date", kind: Literal, format: formatDate, binary: binaryDate}, nil
	case *format.TimeType:
		return timeType(logical), nil
	case *format.TimestampType:
		return timestampType(logical), nil
	case *format.IntType:
		if !logical.IsSigned {
			return unsignedType(physical), nil
		}
	}
	if converted := column.Type().ConvertedType(); converted != nil && *converted == deprecated.Interval {
		return scalarType{sqlType: "interval", kind: Literal, format: formatInterval}, nil
	}
	return physicalType(physical), nil
}

func physicalType(physical parquet.Kind) scalarType {
	switch physical {
	case parquet.Boolean:
		return scalarType{sqlType: "boolean", kind: Scalar, format: formatBoolean, binary: binaryBoolean}
	case parquet.Int32:
		return scalarType{sqlType: "integer", kind: Scalar, format: formatInt32, binary: binaryInt32}
	case parquet.Int64:
		return scalarType{sqlType: "bigint", kind: Scalar, format: formatInt64, binary: binaryInt64}
	case parquet.Int96:
		return scalarType{kind: String, format: formatJulianTimestamp}
	case parquet.Float:
		return floatType("real", Floats, binaryFloat)
	case parquet.Double:
		return floatType("double precision", Doubles, binaryDouble)
	}
	return scalarType{sqlType: "bytea", kind: Literal, format: func(dst []byte, v parquet.Value) []byte {
		return hex.AppendEncode(append(dst, `\x`...), v.ByteArray())
	}}
}

func floatType(sqlType string, packed Kind, binary binaryForm) scalarType {
	return scalarType{sqlType, Scalar, packed, func(dst []byte, v parquet.Value) []byte {
		return Value{packed, frozen(v.ByteArray())}.appendNumber(dst, 0)
	}, binary}
}

func unsignedType(physical parquet.Kind) scalarType {
	if physical == parquet.Int32 {
		return scalarType{sqlType: "bigint", kind: Scalar, format: func(dst []byte, v parquet.Value) []byte {
			return strconv.AppendUint(dst, uint64(v.Uint32()), 10)
		}}
	}
	return scalarType{sqlType: "numeric(20)", kind: Scalar, format: func(dst []byte, v parquet.Value) []byte {
		return strconv.AppendUint(dst, v.Uint64(), 10)
	}}
}

func decimalType(t *format.DecimalType) (scalarType, error) {
	const maxPrecision = 1000
	if t.Scale < 0 || t.Scale > t.Precision || t.Precision > maxPrecision {
		return scalarType{}, fmt.Errorf("SQL has no type for %s", t)
	}
	return scalarType{sqlType: fmt.Sprintf("numeric(%d,%d)", t.Precision, t.Scale), kind: Scalar, format: func(dst []byte, v parquet.Value) []byte {
		return insertPoint(appendUnscaled(dst, v), len(dst), int(t.Scale))
	}}, nil
}

// insertPoint divides the integer at text[start:] by a power of ten.
func insertPoint(text []byte, start, scale int) []byte {
	if scale == 0 {
		return text
	}
	if text[start] == '-' {
		start++
	}
	for len(text)-start <= scale {
		text = slices.Insert(text, start, '0')
	}
	return slices.Insert(text, len(text)-scale, '.')
}

// appendUnscaled appends the digits of a decimal: an integer, or big-endian bytes in two's complement.
func appendUnscaled(dst []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Int32:
		return formatInt32(dst, v)
	case parquet.Int64:
		return formatInt64(dst, v)
	}
	data := v.ByteArray()
	n := new(big.Int).SetBytes(data)
	if len(data) > 0 && data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return n.Append(dst, 10)
}

const clockLayout = "15:04:05.999999999"

func ticksPerSecond(unit format.TimeUnit) int64 {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return 1e3
	case *format.MicroSeconds:
		return 1e6
	}
	return 1e9
}

func instant(ticks, perSecond int64) time.Time {
	return time.Unix(ticks/perSecond, ticks%perSecond*(1e9/perSecond)).UTC()
}

func timeType(t *format.TimeType) scalarType {
	perSecond := ticksPerSecond(t.Unit)
	return scalarType{sqlType: "time", kind: Literal, format: func(dst []byte, v parquet.Value) []byte {
		if v.Int64() == secondsPerDay*perSecond {
			return append(dst, "24:00:00"...)
		}
		return instant(v.Int64(), perSecond).AppendFormat(dst, clockLayout)
	}}
}

func timestampType(t *format.TimestampType) scalarType {
	perSecond, sqlType, layout := ticksPerSecond(t.Unit), "timestamp", " "+clockLayout
	if t.IsAdjustedToUTC {
		sqlType, layout = "timestamptz", layout+"Z"
	}
	s := scalarType{sqlType: sqlType, kind: Literal, format: func(dst []byte, v parquet.Value) []byte {
		return formatInstant(dst, v.Int64(), 1<<63-1, instant(v.Int64(), perSecond), layout)
	}}
	if perSecond > 1e6 { // finer than SQL's timestamps
		s.sqlType, s.kind = "", String
	} else {
		s.binary = binaryTimestamp(sqlType, 1e6/perSecond)
	}
	return s
}

const secondsPerDay = 24 * 60 * 60

func formatDate(dst []byte, v parquet.Value) []byte {
	days := int64(v.Int32())
	return formatInstant(dst, days, 1<<31-1, instant(days*secondsPerDay, 1), "")
}

// formatInstant takes the largest stored number, and its negative, for the infinities, as DuckDB writes them.
func formatInstant(dst []byte, stored, largest int64, t time.Time, clock string) []byte {
	switch {
	case stored == largest:
		return append(dst, "infinity"...)
	case stored == -largest:
		return append(dst, "-infinity"...)
	case t.Year() < 1:
		return fmt.Appendf(dst, "%04d%s BC", 1-t.Year(), t.Format("-01-02"+clock))
	}
	return t.AppendFormat(t.AppendFormat(dst, time.DateOnly), clock)
}

// formatJulianTimestamp reads Spark's form: nanoseconds of the day, then the Julian day.
func formatJulianTimestamp(dst []byte, v parquet.Value) []byte {
	const unixEpoch = 2440588
	words := v.Int96()
	t := time.Unix((int64(words[2])-unixEpoch)*secondsPerDay, int64(words[1])<<32|int64(words[0]))
	return formatInstant(dst, 0, 1, t.UTC(), " "+clockLayout)
}

func formatInterval(dst []byte, v parquet.Value) []byte {
	part := func(i int) uint32 { return binary.LittleEndian.Uint32(v.ByteArray()[4*i:]) }
	return fmt.Appendf(dst, "%d months %d days %d milliseconds", part(0), part(1), part(2))
}

func formatString(dst []byte, v parquet.Value) []byte { return append(dst, v.ByteArray()...) }

func formatBoolean(dst []byte, v parquet.Value) []byte { return strconv.AppendBool(dst, v.Boolean()) }

func formatInt32(dst []byte, v parquet.Value) []byte {
	return strconv.AppendInt(dst, int64(v.Int32()), 10)
}

func formatInt64(dst []byte, v parquet.Value) []byte { return strconv.AppendInt(dst, v.Int64(), 10) }

func formatUUID(dst []byte, v parquet.Value) []byte {
	return types.UUID.Def().AppendText(nil, dst, [16]byte(v.ByteArray()))
}
