package functions

import (
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Firing is what a built-in trigger function is given, before a row is inserted or updated.
type Firing struct {
	Arguments []string
	New       *types.Column // one row of the table's type
}

// BeforeRow returns a trigger function. fire returns the row to store.
func BeforeRow(name string, fire func(*Env, Firing) (*types.Column, error)) Builtin {
	b := Vectorized(name, nil, types.Trigger, func(*Site) Kernel {
		return func([]*types.Column, types.Selection, *types.Column) error {
			return pgerr.New(pgerr.FeatureNotSupported, "trigger functions can only be called as triggers")
		}
	}).Volatile()
	b.Fire = fire
	return b
}
