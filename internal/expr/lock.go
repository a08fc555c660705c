package expr

import "slices"

// RowLock is what the FOR UPDATE clauses of a query, and their kin, ask of one of its sources.
type RowLock struct {
	Strength LockStrength // 0 for no lock
	Policy   LockPolicy
}

// With returns the lock that two clauses ask for together.
func (l RowLock) With(other RowLock) RowLock {
	return RowLock{max(l.Strength, other.Strength), max(l.Policy, other.Policy)}
}

// LockStrength says what a row lock keeps others from.
type LockStrength uint8

// The strengths, weakest first.
const (
	ForKeyShare LockStrength = iota + 1
	ForShare
	ForNoKeyUpdate
	ForUpdate
)

func (s LockStrength) String() string {
	return [...]string{"FOR KEY SHARE", "FOR SHARE", "FOR NO KEY UPDATE", "FOR UPDATE"}[s-ForKeyShare]
}

// LockPolicy says what to do about a row that somebody else has locked.
type LockPolicy uint8

// The policies, in the order in which they override each other.
const (
	WaitForLock LockPolicy = iota
	SkipLocked
	NoWait
)

// Sources returns the items of the query's FROM, without the joins among them.
func (q *Query) Sources() []Source { return appendLeaves(nil, q.From) }

func appendLeaves(leaves []Source, s Source) []Source {
	switch s := s.(type) {
	case nil:
		return leaves
	case *Join:
		return appendLeaves(appendLeaves(leaves, s.Left), s.Right)
	}
	return append(leaves, s)
}

// LocksRows reports whether the query itself locks the rows of any source.
func (q *Query) LocksRows() bool {
	return slices.ContainsFunc(q.Sources(), func(s Source) bool { return s.Defines().Lock.Strength != 0 })
}
