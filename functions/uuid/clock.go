package uuid

import (
	"encoding/binary"
	"sync/atomic"
	"time"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/temporal"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var timeBased = []functions.Builtin{
	generator("uuidv7", func() uuid { return version7(tick(version7Step)) }),
	functions.Rowwise("uuidv7", functions.Args(types.Interval), types.UUID, shiftedVersion7).Named("shift").Volatile(),
	functions.Strict1("uuid_extract_timestamp", types.UUID, types.TimestampTZ, extractTimestamp),
	generator("uuid_generate_v1", version1).From(ossp),
	generator("uuid_generate_v1mc", version1).From(ossp),
}

// The least steps of the clock, in nanoseconds, that each version can tell apart.
const (
	version1Step = 100
	version7Step = int64(time.Millisecond)>>12 + 1
)

// gregorianOffset is how many steps of version 1 lie between its epoch in 1582 and Unix's.
const gregorianOffset = 0x01b21dd213814000

var lastTick atomic.Int64

// tick returns the time, made later than every earlier result by at least step.
func tick(step int64) time.Time {
	for {
		last := lastTick.Load()
		if now := max(time.Now().UnixNano(), last+step); lastTick.CompareAndSwap(last, now) {
			return time.Unix(0, now)
		}
	}
}

// version1 has a random node, marked as multicast, so that it reveals no hardware address.
func version1() uuid {
	v, steps := version4(), tick(version1Step).UnixNano()/version1Step+gregorianOffset
	binary.BigEndian.PutUint32(v[0:], uint32(steps))
	binary.BigEndian.PutUint16(v[4:], uint16(steps>>32))
	binary.BigEndian.PutUint16(v[6:], uint16(steps>>48))
	v[10] |= 1
	return stamped(v, 1)
}

// version7 follows the milliseconds with twelve bits of their fraction.
func version7(t time.Time) uuid {
	v, fraction := version4(), t.Nanosecond()%int(time.Millisecond)<<12/int(time.Millisecond)
	binary.BigEndian.PutUint64(v[:], uint64(t.UnixMilli())<<16|uint64(fraction))
	return stamped(v, 7)
}

func shiftedVersion7(r functions.Row) (uuid, error) {
	now, shift := tick(version7Step), functions.Arg[datetime.Interval](r, 0)
	if !shift.Finite() {
		return uuid{}, pgerr.New(pgerr.DatetimeFieldOverflow, "interval out of range for UUID version 7").
			WithDetail("UUID version 7 does not support infinite intervals.")
	}
	shifted, err := temporal.Plus(r.Zone, datetime.FromGo(now), shift)
	if err != nil {
		return uuid{}, err
	}
	micros := int64(shifted - datetime.FromGo(time.Unix(0, 0)))
	if micros < 0 || micros/datetime.Millisecond >= 1<<48 {
		return uuid{}, pgerr.New(pgerr.DatetimeFieldOverflow, "timestamp out of range for UUID version 7").
			WithDetail("UUID version 7 supports timestamps from 1970-01-01 to approximately year 10889.")
	}
	return version7(time.UnixMicro(micros).Add(time.Duration(now.Nanosecond()) % time.Microsecond)), nil
}

func extractTimestamp(v uuid) (datetime.Timestamp, error) {
	head := binary.BigEndian.Uint64(v[:])
	switch version, _ := extractVersion(v); version {
	case 1:
		steps := int64(head>>32 | head>>16&0xffff<<32 | head&0x0fff<<48)
		return datetime.FromGo(time.UnixMicro(steps/10 - gregorianOffset/10)), nil
	case 7:
		return datetime.FromGo(time.UnixMilli(int64(head >> 16))), nil
	}
	return 0, functions.ErrNull
}
