package functions

import (
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/types"
)

// Sequences is a session's access to the sequences of its database.
type Sequences interface {
	NextValues(sequence types.OID, needs acl.Privileges, values []int64) error
	SetSequence(sequence types.OID, value int64, called bool) error
	// CurrentValue returns what the session last took from the sequence, and LastValue from any.
	CurrentValue(sequence types.OID) (int64, error)
	LastValue() (int64, error)
	SequenceState(sequence types.OID, needs acl.Privileges) (SequenceState, error)
	// OwnedSequence returns the qualified name of the sequence that a column owns, or "".
	OwnedSequence(table, column string) (string, error)
}

// SequenceState is how far a sequence has come.
type SequenceState struct {
	Last   int64
	Logged int64 // how many values after Last the log covers
	Called bool
}
