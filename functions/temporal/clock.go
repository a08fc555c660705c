package temporal

import (
	"time"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/types"
)

var clocks = []functions.Builtin{
	transactionTime("now", types.TimestampTZ, sameInstant),
	transactionTime("transaction_timestamp", types.TimestampTZ, sameInstant),
	transactionTime("current_timestamp", types.TimestampTZ, sameInstant),
	transactionTime("current_date", types.Date, localDate),
	transactionTime("current_time", types.TimeTZ, localClockTZ),
	transactionTime("localtime", types.Time, localClock),
	transactionTime("localtimestamp", types.Timestamp, localTimestamp),
	functions.Rowwise("statement_timestamp", nil, types.TimestampTZ, func(r functions.Row) (timestamp, error) {
		return datetime.FromGo(r.StatementStart), nil
	}).Stable(),
	functions.Rowwise("clock_timestamp", nil, types.TimestampTZ, func(functions.Row) (timestamp, error) {
		return datetime.FromGo(time.Now()), nil
	}).Volatile(),
	functions.Rowwise("timeofday", nil, types.Text, func(r functions.Row) (string, error) {
		now := time.Now()
		p := r.Zone.PeriodAt(datetime.FromGo(now))
		return now.In(time.FixedZone(p.Abbreviation, int(p.Offset))).Format("Mon Jan 02 15:04:05.000000 2006 MST"), nil
	}).Volatile(),
}

// transactionTime returns a function that shows the start of the transaction.
func transactionTime[R any](name string, result types.Of[R], show func(*zone, timestamp) (R, error)) functions.Builtin {
	return functions.Rowwise(name, nil, result, func(r functions.Row) (R, error) {
		return show(r.Zone, datetime.FromGo(r.Now))
	}).Stable()
}

func sameInstant(_ *zone, t timestamp) (timestamp, error) { return t, nil }
