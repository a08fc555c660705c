package temporal

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// zoneConversions are AT TIME ZONE and AT LOCAL.
var zoneConversions = slices.Concat(
	atTimeZone(instants, types.Timestamp, func(_ *functions.Site, ref datetime.ZoneRef, t timestamp) (timestamp, error) {
		return readClockIn(ref, t)
	}),
	atTimeZone(timestamps, types.TimestampTZ, func(_ *functions.Site, ref datetime.ZoneRef, t timestamp) (timestamp, error) {
		return instantIn(ref, t)
	}),
	atTimeZone(zonedTimes, types.TimeTZ, func(site *functions.Site, ref datetime.ZoneRef, t timeTZ) (timeTZ, error) {
		offset := ref.Offset(datetime.FromGo(site.Now))
		return timeTZ{Time: wrapClock(t.UTC() + int64(offset)*datetime.Second), Offset: offset}, nil
	}),
)

func atTimeZone[A, R any](kind source[A], to types.Of[R], convert func(*functions.Site, datetime.ZoneRef, A) (R, error)) []functions.Builtin {
	from := kind.t
	// An infinity is the same in every zone, even one that does not exist.
	converter := func(site *functions.Site, ref datetime.ZoneRef, zoneErr error) func(A) (R, error) {
		return func(v A) (none R, err error) {
			if zoneErr != nil && kind.direction(v) == 0 {
				return none, zoneErr
			}
			return convert(site, ref, v)
		}
	}
	byName := keyed("timezone", types.Text, from, to, func(site *functions.Site, name string) (func(A) (R, error), error) {
		ref, err := site.LookupZone(name)
		return converter(site, ref, err), nil
	})
	if from.Is(types.TimeTZ) {
		byName = byName.Stable()
	}
	byOffset := keyed("timezone", types.Interval, from, to, func(site *functions.Site, offset interval) (func(A) (R, error), error) {
		ref, err := offsetZone(site, offset)
		return converter(site, ref, err), nil
	})
	atLocal := functions.Rowwise("timezone", functions.Args(from), to, func(r functions.Row) (R, error) {
		return convert(r.Site, r.Zone.Ref(), functions.Arg[A](r, 0))
	})
	return []functions.Builtin{byName, byOffset, atLocal.Stable()}
}

func offsetZone(site *functions.Site, offset interval) (datetime.ZoneRef, error) {
	if offset.Months == 0 && offset.Days == 0 {
		return datetime.FixedOffset(int32(offset.Micros / datetime.Second)), nil
	}
	rule := "not include months or days"
	if !offset.Finite() {
		rule = "be finite"
	}
	return datetime.ZoneRef{}, pgerr.New(pgerr.InvalidParameterValue, `interval time zone "%s" must %s`, site.AppendInterval(nil, offset), rule)
}

func readClockIn(ref datetime.ZoneRef, instant timestamp) (timestamp, error) {
	if !instant.Finite() {
		return instant, nil
	}
	return instant.Shift(ref.Offset(instant)).Checked()
}

func instantIn(ref datetime.ZoneRef, local timestamp) (timestamp, error) {
	if !local.Finite() {
		return local, nil
	}
	return local.Shift(-ref.LocalOffset(local)).Checked()
}
