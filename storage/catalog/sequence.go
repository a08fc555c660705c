package catalog

import "github.com/pgflat/pgflat/internal/types"

// Sequence is the definition of a counter. Its value is not transactional, and so is kept elsewhere.
type Sequence struct {
	Ident
	// Storage identifies the value. A sequence that is altered or restarted gets a new one, which
	// begins in the state Initial; so a rollback returns to the old value.
	Storage types.OID
	Initial SequenceState

	Type                              *types.Type
	Start, Increment, Min, Max, Cache int64
	Cycle, Unlogged                   bool

	// OwnedBy is the column with which the sequence is dropped, or zeros.
	OwnedBy    Ref
	IsIdentity bool // it is a part of that column, and cannot be dropped alone
}

// SequenceState is how far a sequence has come.
type SequenceState struct {
	Last   int64
	Called bool // whether Last has been handed out
}

// OwnedSequences returns the sequences that the columns of a relation own.
func (c *Catalog) OwnedSequences(owner types.OID) (owned []*Sequence) {
	for _, dependent := range c.Dependents(owner) {
		if sequence, ok := dependent.(*Sequence); ok {
			owned = append(owned, sequence)
		}
	}
	return owned
}
