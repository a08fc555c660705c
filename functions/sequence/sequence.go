// Package sequence holds the functions that advance, set and show sequences.
//
// Invariants:
//   - Each function that reads or moves a sequence is volatile, so none is folded into a plan.
//   - Rows draw their values in the order of their selection.
package sequence

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var (
	ofRelation = functions.Args(types.RegClass)
	lastValue  = functions.Out("last_value", types.Int8)
	isCalled   = functions.Out("is_called", types.Bool)
)

// Builtins is the family's table.
var Builtins = []functions.Builtin{
	nextAs("nextval", acl.Usage|acl.Update),
	// What an identity column calls, for which the privilege on the table is enough.
	nextAs("pgflat_next_identity", 0),
	functions.Rowwise("currval", ofRelation, types.Int8, current).Volatile(),
	functions.Rowwise("lastval", nil, types.Int8, func(r functions.Row) (int64, error) { return r.Sequences.LastValue() }).Volatile(),
	functions.Rowwise("setval", functions.Args(types.RegClass, types.Int8), types.Int8, set).Volatile(),
	functions.Rowwise("setval", functions.Args(types.RegClass, types.Int8, types.Bool), types.Int8, set).Volatile(),
	functions.Rowwise("pg_sequence_last_value", ofRelation, types.Int8, lastHandedOut).Volatile(),
	functions.Rowwise("pg_get_serial_sequence", functions.Args(types.Text, types.Text), types.Text, owned).Stable(),
	stateAs("pg_get_sequence_data", true, lastValue, isCalled),
	// What a query reads when it names a sequence as a table.
	stateAs("pgflat_sequence_row", false, lastValue, functions.Out("log_cnt", types.Int8), isCalled),
}

func nextAs(name string, needs acl.Privileges) functions.Builtin {
	return functions.Vectorized(name, ofRelation, types.Int8, func(site *functions.Site) functions.Kernel { return next(site, needs) }).Volatile()
}

// next takes the values for a run of rows that name one sequence all at once.
func next(site *functions.Site, needs acl.Privileges) functions.Kernel {
	var values []int64
	return func(args []*types.Column, rows types.Selection, out *types.Column) error {
		sequences, results := types.Values[types.OID](args[0]), types.Values[int64](out)
		for len(rows) > 0 {
			sequence := sequences[rows[0]]
			for values = values[:0]; len(values) < len(rows) && sequences[rows[len(values)]] == sequence; {
				values = append(values, 0)
			}
			if err := site.Sequences.NextValues(sequence, needs, values); err != nil {
				return err
			}
			for k, value := range values {
				results[rows[k]] = value
			}
			rows = rows[len(values):]
		}
		return nil
	}
}

func current(r functions.Row) (int64, error) {
	return r.Sequences.CurrentValue(functions.Arg[types.OID](r, 0))
}

func set(r functions.Row) (int64, error) {
	value := functions.Arg[int64](r, 1)
	return value, r.Sequences.SetSequence(functions.Arg[types.OID](r, 0), value, functions.ArgOr(r, 2, true))
}

func lastHandedOut(r functions.Row) (int64, error) {
	state, err := r.Sequences.SequenceState(functions.Arg[types.OID](r, 0), acl.Select|acl.Usage)
	if isDenied(err) || err == nil && !state.Called {
		return 0, functions.ErrNull
	}
	return state.Last, err
}

func owned(r functions.Row) (string, error) {
	name, err := r.Sequences.OwnedSequence(functions.Arg[string](r, 0), functions.Arg[string](r, 1))
	if err == nil && name == "" {
		return "", functions.ErrNull
	}
	return name, err
}

// stateAs returns a function whose result has the given fields of a sequence's state. If discreet, they
// are NULL for one who may not read them.
func stateAs(name string, discreet bool, fields ...types.Field) functions.Builtin {
	return functions.Rowwise(name, ofRelation, types.Record, func(r functions.Row) (types.Row, error) {
		state, err := r.Sequences.SequenceState(functions.Arg[types.OID](r, 0), acl.Select)
		values := map[string]*types.Column{
			"last_value": types.Int8.Column(state.Last), "log_cnt": types.Int8.Column(state.Logged), "is_called": types.Bool.Column(state.Called),
		}
		if discreet && isDenied(err) {
			values[lastValue.Name], values[isCalled.Name], err = types.Int8.Null(), types.Bool.Null(), nil
		}
		row := types.Row{Type: r.Result}
		for _, field := range fields {
			row.Columns = append(row.Columns, values[field.Name])
		}
		return row, err
	}).Returning(fields...).Volatile()
}

func isDenied(err error) bool {
	return err != nil && pgerr.From(err).Code == pgerr.InsufficientPrivilege
}

// Draws reports whether the built-in of that name takes a sequence's next value.
func Draws(function string) bool { return function == "nextval" || function == "pgflat_next_identity" }
