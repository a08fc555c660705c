package plan

import (
	"time"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// A date or a timestamp is converted when it is compared with a later type of these three: date,
// timestamp, timestamptz. So is a real, when compared with any other number. An index on it serves all
// the same, with the other value converted back.

// unwidened returns the value of which e is such a conversion, or else e.
func unwidened(e *expr.Expr) *expr.Expr {
	if e.Kind != expr.Call || len(e.Args) != 1 {
		return e
	}
	from, to := e.Args[0].Type.Underlying(), e.Type
	widens := from.Is(types.Float4) && to.Is(types.Float8) || from.Is(types.Date) && to.Is(types.Timestamp) ||
		(from.Is(types.Date) || from.Is(types.Timestamp)) && to.Is(types.TimestampTZ)
	if widens && e.Func.OID == 0 && builtin.Of(e.Func) == builtin.Cast(from, to) {
		return e.Args[0]
	}
	return e
}

// convertedBack returns a comparison with a key of type t that holds whenever the converted key has one of
// outcomes against value; or nil.
func convertedBack(value *expr.Expr, outcomes expr.Comparison, t *types.Type) (*expr.Expr, expr.Comparison) {
	side := outcomes &^ expr.Equal
	if value.Type.Underlying().Is(types.TimestampTZ) {
		switch side {
		case expr.Greater:
			value = localTime(value, expr.Least)
		case expr.Less:
			value = localTime(value, expr.Greatest)
		default:
			return nil, 0
		}
	}
	if t.Is(types.Date) || t.Is(types.Float4) {
		value = cast(value, t)
	}
	return value, outcomes | expr.Equal
}

// localTime returns the least or greatest timestamp for an instant, by the offsets from UTC that hold
// within a day of it. Where clocks are changed, local times are not in the order of their instants.
func localTime(instant *expr.Expr, extreme expr.Kind) *expr.Expr {
	plus := func(name string, e *expr.Expr, d time.Duration) *expr.Expr {
		step := expr.NewConst(types.Interval.Column(datetime.Interval{Micros: d.Microseconds()}))
		return expr.NewCall(&builtin.Functions(name)[0].Routine, e.Type.Underlying(), e, step)
	}
	var readings []*expr.Expr
	for _, d := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		local := cast(plus("timestamptz_pl_interval", instant, d), types.Timestamp.Type)
		readings = append(readings, plus("timestamp_pl_interval", local, -d))
	}
	return expr.New(extreme, types.Timestamp.Type, readings...)
}

func cast(e *expr.Expr, to *types.Type) *expr.Expr {
	return expr.NewCall(&builtin.Cast(e.Type.Underlying(), to).Routine, to, e)
}
