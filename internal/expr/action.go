package expr

import "github.com/pgflat/pgflat/internal/types"

// Action is a WHEN clause of MERGE, or the DO UPDATE of ON CONFLICT.
type Action struct {
	Kind   WriteKind // any but Merge
	Match  Match
	When   *Expr
	Shared []Binding // as in Write
	Values []*Expr
}

// Match says which of its two sides a row of a MERGE has.
type Match uint8

// The kinds of match.
const (
	Matched Match = iota
	SourceOnly
	TargetOnly
)

// Conflict is the ON CONFLICT clause of an INSERT. Without Keys or Index, every unique index is an arbiter.
type Conflict struct {
	// Keys and Where, on the Write's Target, describe the arbiters. Classes has the operator class
	// that each key names, or "".
	Keys    []*Expr
	Classes []string
	Where   *Expr
	Index   types.OID // of ON CONSTRAINT

	Excluded Relation // the row that was proposed
}
