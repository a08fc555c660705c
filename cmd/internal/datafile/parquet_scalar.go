package datafile

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/big"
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
	format  func(parquet.Value) string
}

func scalarTypeOf(column *parquet.Column) (scalarType, error) {
	physical := column.Type().Kind()
	switch logical := annotation(column).(type) {
	case *format.StringType, *format.EnumType:
		return scalarType{sqlType: "text", kind: Literal, format: formatString}, nil
	case *format.JsonType:
		return scalarType{sqlType: "jsonb", kind: Document, format: formatString}, nil
	case *format.UUIDType:
		return scalarType{sqlType: "uuid", kind: Literal, format: formatUUID}, nil
	case *format.NullType:
		return scalarType{sqlType: "text", kind: Null, format: formatString}, nil
	case *format.Float16Type:
		return floatType("real", Halves), nil
	case *format.DecimalType:
		return decimalType(logical)
	case *format.DateType:
		return scalarType{sqlType: "date", kind: Literal, format: formatDate}, nil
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
		return scalarType{sqlType: "boolean", kind: Scalar, format: parquet.Value.String}
	case parquet.Int32:
		return scalarType{sqlType: "integer", kind: Scalar, format: parquet.Value.String}
	case parquet.Int64:
		return scalarType{sqlType: "bigint", kind: Scalar, format: parquet.Value.String}
	case parquet.Int96:
		return scalarType{kind: String, format: formatJulianTimestamp}
	case parquet.Float:
		return floatType("real", Floats)
	case parquet.Double:
		return floatType("double precision", Doubles)
	}
	return scalarType{sqlType: "bytea", kind: Literal, format: func(v parquet.Value) string { return `\x` + hex.EncodeToString(v.ByteArray()) }}
}

func floatType(sqlType string, packed Kind) scalarType {
	return scalarType{sqlType, Scalar, packed, func(v parquet.Value) string {
		return Value{packed, frozen(v.ByteArray())}.formatNumber(0)
	}}
}

func unsignedType(physical parquet.Kind) scalarType {
	if physical == parquet.Int32 {
		return scalarType{sqlType: "bigint", kind: Scalar, format: func(v parquet.Value) string { return strconv.FormatUint(uint64(v.Uint32()), 10) }}
	}
	return scalarType{sqlType: "numeric(20)", kind: Scalar, format: func(v parquet.Value) string { return strconv.FormatUint(v.Uint64(), 10) }}
}

func decimalType(t *format.DecimalType) (scalarType, error) {
	const maxPrecision = 1000
	if t.Scale < 0 || t.Scale > t.Precision || t.Precision > maxPrecision {
		return scalarType{}, fmt.Errorf("SQL has no type for %s", t)
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Scale)), nil)
	return scalarType{sqlType: fmt.Sprintf("numeric(%d,%d)", t.Precision, t.Scale), kind: Scalar, format: func(v parquet.Value) string {
		return new(big.Rat).SetFrac(unscaled(v), unit).FloatString(int(t.Scale))
	}}, nil
}

// unscaled returns the digits of a decimal: an integer, or big-endian bytes in two's complement.
func unscaled(v parquet.Value) *big.Int {
	switch v.Kind() {
	case parquet.Int32:
		return big.NewInt(int64(v.Int32()))
	case parquet.Int64:
		return big.NewInt(v.Int64())
	}
	data := v.ByteArray()
	n := new(big.Int).SetBytes(data)
	if len(data) > 0 && data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return n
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
	return scalarType{sqlType: "time", kind: Literal, format: func(v parquet.Value) string {
		if v.Int64() == secondsPerDay*perSecond {
			return "24:00:00"
		}
		return instant(v.Int64(), perSecond).Format(clockLayout)
	}}
}

func timestampType(t *format.TimestampType) scalarType {
	perSecond, sqlType, layout := ticksPerSecond(t.Unit), "timestamp", " "+clockLayout
	if t.IsAdjustedToUTC {
		sqlType, layout = "timestamptz", layout+"Z"
	}
	s := scalarType{sqlType: sqlType, kind: Literal, format: func(v parquet.Value) string {
		return formatInstant(v.Int64(), 1<<63-1, instant(v.Int64(), perSecond), layout)
	}}
	if perSecond > 1e6 { // finer than SQL's timestamps
		s.sqlType, s.kind = "", String
	}
	return s
}

const secondsPerDay = 24 * 60 * 60

func formatDate(v parquet.Value) string {
	days := int64(v.Int32())
	return formatInstant(days, 1<<31-1, instant(days*secondsPerDay, 1), "")
}

// formatInstant takes the largest stored number, and its negative, for the infinities, as DuckDB writes them.
func formatInstant(stored, largest int64, t time.Time, clock string) string {
	switch {
	case stored == largest:
		return "infinity"
	case stored == -largest:
		return "-infinity"
	case t.Year() < 1:
		return fmt.Sprintf("%04d%s BC", 1-t.Year(), t.Format("-01-02"+clock))
	}
	return t.Format(time.DateOnly + clock)
}

// formatJulianTimestamp reads Spark's form: nanoseconds of the day, then the Julian day.
func formatJulianTimestamp(v parquet.Value) string {
	const unixEpoch = 2440588
	words := v.Int96()
	t := time.Unix((int64(words[2])-unixEpoch)*secondsPerDay, int64(words[1])<<32|int64(words[0]))
	return formatInstant(0, 1, t.UTC(), " "+clockLayout)
}

func formatInterval(v parquet.Value) string {
	part := func(i int) uint32 { return binary.LittleEndian.Uint32(v.ByteArray()[4*i:]) }
	return fmt.Sprintf("%d months %d days %d milliseconds", part(0), part(1), part(2))
}

func formatString(v parquet.Value) string { return string(v.ByteArray()) }

func formatUUID(v parquet.Value) string {
	return string(types.UUID.Def().AppendText(nil, nil, [16]byte(v.ByteArray())))
}
