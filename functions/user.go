package functions

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Routines runs SQL that users have written.
type Routines interface {
	Kernel(site *Site, function types.OID) Kernel
	Generator(site *Site, function types.OID) Generator
	// TriggerDepth is the number of trigger functions that are running.
	TriggerDepth() int32
	// Select returns all the rows of a query that is given as text, and may change nothing.
	Select(query string) ([]*types.Column, error)
}

// UserDefined returns the row for a function that a user has defined.
func UserDefined(routine *expr.Routine) *Builtin {
	return &Builtin{
		Routine:      *routine,
		NewKernel:    func(site *Site) Kernel { return site.Routines.Kernel(site, routine.OID) },
		NewGenerator: func(site *Site) Generator { return site.Routines.Generator(site, routine.OID) },
	}
}

// Yielding marks a function that PostgreSQL lacks, so that a user's own of that signature wins.
func (b Builtin) Yielding() Builtin { b.Yields = true; return b }
