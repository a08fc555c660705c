package lock

// Mode is a strength of lock. Only modes of one group below meet on a subject.
type Mode uint8

// The modes of objects and advisory locks, numbered as in PostgreSQL's parse trees.
const (
	AccessShare Mode = iota + 1
	RowShare
	RowExclusive
	ShareUpdateExclusive
	Share
	ShareRowExclusive
	Exclusive
	AccessExclusive
)

// The modes of rows, weakest first.
const (
	ForKeyShare Mode = iota + AccessExclusive + 1
	ForShare
	ForNoKeyUpdate
	ForUpdate
	// Replace is ForNoKeyUpdate, and Remove is ForUpdate, by one who goes on to change the row.
	Replace
	Remove
	// Inspect waits for those two alone, to learn whether a row stays. It is never held.
	Inspect
)

// modes is a set of Modes.
type modes uint16

func span(first, last Mode) modes { return 1<<(last+1) - 1<<first }

var conflicts = [...]modes{
	AccessShare:          span(AccessExclusive, AccessExclusive),
	RowShare:             span(Exclusive, AccessExclusive),
	RowExclusive:         span(Share, AccessExclusive),
	ShareUpdateExclusive: span(ShareUpdateExclusive, AccessExclusive),
	Share:                span(RowExclusive, AccessExclusive) &^ (1 << Share),
	ShareRowExclusive:    span(RowExclusive, AccessExclusive),
	Exclusive:            span(RowShare, AccessExclusive),
	AccessExclusive:      span(AccessShare, AccessExclusive),

	ForKeyShare:    1<<ForUpdate | 1<<Remove,
	ForShare:       span(ForNoKeyUpdate, Remove),
	ForNoKeyUpdate: span(ForShare, Remove),
	ForUpdate:      span(ForKeyShare, Remove),
	Replace:        span(ForShare, Remove),
	Remove:         span(ForKeyShare, Remove),
	Inspect:        span(Replace, Remove),
}

func (m Mode) conflictsWith(other Mode) bool { return conflicts[m]&(1<<other) != 0 }

// String returns the name that pg_locks has for a mode of an object.
func (m Mode) String() string {
	return [...]string{
		"AccessShare", "RowShare", "RowExclusive", "ShareUpdateExclusive", "Share", "ShareRowExclusive", "Exclusive", "AccessExclusive",
	}[m-AccessShare] + "Lock"
}
