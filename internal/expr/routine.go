package expr

import "github.com/pgflat/pgflat/internal/types"

// Routine is what binding and planning know of a function, operator, cast or aggregate.
type Routine struct {
	ID      int       // finds a built-in
	OID     types.OID // finds a function that a user has defined; 0 for a built-in
	Name    string
	Symbol  string        // of the operator, if it is one
	Args    []*types.Type // may be polymorphic, like Result
	Result  *types.Type
	Class   Class
	Outputs []types.Field // names the result or, if there are several, its fields

	Strict     bool // a NULL argument gives NULL, no rows or, to an aggregate, no input
	Volatility Volatility
	Comparison Comparison
}

// Class says how a routine is called.
type Class uint8

// The classes of routine.
const (
	Scalar Class = iota
	SetReturning
	Aggregate
	OrderedSet // an aggregate with WITHIN GROUP
	Window
)

// Volatility says when a result may change for the same arguments.
type Volatility uint8

// The volatilities, from never to at every call.
const (
	Immutable Volatility = iota
	Stable
	Volatile
)

// Comparison marks an operator on two values of one type that agrees with the type's order and
// hash. It is the set of outcomes for which the operator is true; 0 for other routines.
type Comparison uint8

// The outcomes of comparing two values.
const (
	Less Comparison = 1 << iota
	Equal
	Greater
)
