package catalog

import (
	"slices"

	"github.com/pgflat/pgflat/internal/types"
)

// ForeignKey requires that the values of some columns of its table occur in a unique index.
type ForeignKey struct {
	Constraint
	Columns    []int16 // by Number
	Referenced []Ref   // the column that each of them refers to, all of one table
	Index      Ref     // the unique index on those

	MatchFull          bool
	OnUpdate, OnDelete Action
	// SetOnDelete lists the Columns that ON DELETE SET NULL or SET DEFAULT names; nil means all.
	SetOnDelete []int16

	Deferrable, InitiallyDeferred bool
}

// Action says what becomes of the rows that refer to a key that goes, in the letters of pg_constraint.
type Action byte

// The referential actions.
const (
	NoAction   Action = 'a'
	Restrict   Action = 'r'
	Cascade    Action = 'c'
	SetNull    Action = 'n'
	SetDefault Action = 'd'
)

// Target returns the table that the key refers to.
func (k *ForeignKey) Target() types.OID { return k.Referenced[0].OID }

// Reference is a foreign key together with the table that has it.
type Reference struct {
	From *Table
	*ForeignKey
}

// ReferencesTo returns the foreign keys that refer to a table, its own among them, oldest first.
func (c *Catalog) ReferencesTo(table *Table) (references []Reference) {
	collect := func(from *Table) {
		for i := range from.ForeignKeys {
			if key := &from.ForeignKeys[i]; key.Target() == table.OID {
				references = append(references, Reference{from, key})
			}
		}
	}
	collect(table)
	for _, object := range c.Dependents(table.OID) {
		if from, ok := object.(*Table); ok && from.OID != table.OID {
			collect(from)
		}
	}
	slices.SortFunc(references, func(a, b Reference) int { return int(a.OID) - int(b.OID) })
	return references
}
