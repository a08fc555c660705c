// Package sequence is a session's use of sequences: it locks them, checks privileges and remembers
// what it has drawn. Storage keeps their state.
//
// Invariants:
//   - A sequence is locked before its definition is read.
//   - What currval and lastval return outlives a rollback, as the values drawn do.
package sequence

import (
	"cmp"

	"github.com/pgflat/pgflat/exec/scope"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Access implements functions.Sequences for one session.
type Access struct {
	drawn  map[types.OID]int64 // the last value of each sequence
	latest types.OID           // on which nextval was called

	tx    *transaction.Transaction
	scope *scope.Scope
	env   *functions.Env
}

// New returns the access of a session that has drawn nothing.
func New(tx *transaction.Transaction, s *scope.Scope, env *functions.Env) *Access {
	return &Access{tx: tx, scope: s, env: env}
}

// Forget is DISCARD SEQUENCES.
func (a *Access) Forget() { a.drawn, a.latest = nil, 0 }

func (a *Access) note(sequence types.OID, value int64) {
	if a.drawn == nil {
		a.drawn = map[types.OID]int64{}
	}
	a.drawn[sequence] = value
}

// sequence locks a sequence against changes to its definition, and returns that. The user must have
// one of the privileges in needs, if there are any.
func (a *Access) sequence(oid types.OID, needs acl.Privileges) (*catalog.Sequence, error) {
	sequence, err := a.sequenceIfAny(oid, needs)
	if sequence == nil && err == nil {
		err = pgerr.New(pgerr.InternalError, "could not open relation with OID %d", oid)
	}
	return sequence, err
}

// sequenceIfAny is sequence, but returns nil if nothing has the OID.
func (a *Access) sequenceIfAny(oid types.OID, needs acl.Privileges) (*catalog.Sequence, error) {
	if err := a.tx.Store.Use(a.env.Ctx, []types.OID{oid}); err != nil {
		return nil, err
	}
	switch object := a.tx.Catalog().ByOID(oid).(type) {
	case nil:
		return nil, nil
	case *catalog.Sequence:
		if needs == 0 {
			return object, nil
		}
		return object, catalog.Require(a.scope.User(), needs, object)
	default:
		return nil, pgerr.New(pgerr.WrongObjectType, `cannot open relation "%s"`, object.Identity().Name.Name).
			WithDetail("This operation is not supported for %s.", catalog.KindOf(object).Plural())
	}
}

// sequenceToChange is sequence for a function that a read-only transaction must not call.
func (a *Access) sequenceToChange(oid types.OID, needs acl.Privileges, function string) (*catalog.Sequence, error) {
	sequence, err := a.sequence(oid, needs)
	if err == nil && !sequence.IsTemporary() {
		err = a.tx.RefuseIfReadOnly(function)
	}
	return sequence, err
}

func (a *Access) NextValues(oid types.OID, needs acl.Privileges, values []int64) error {
	sequence, err := a.sequenceToChange(oid, needs, "nextval()")
	if err != nil {
		return err
	}
	if err := a.tx.Store.NextValues(sequence, values); err != nil {
		return err
	}
	a.note(oid, values[len(values)-1])
	a.latest = oid
	return nil
}

func (a *Access) SetSequence(oid types.OID, value int64, called bool) error {
	sequence, err := a.sequenceToChange(oid, acl.Update, "setval()")
	if err != nil {
		return err
	}
	if value < sequence.Min || value > sequence.Max {
		return pgerr.New(pgerr.NumericValueOutOfRange, `setval: value %d is out of bounds for sequence "%s" (%d..%d)`,
			value, sequence.Name.Name, sequence.Min, sequence.Max)
	}
	if called {
		a.note(oid, value)
	}
	return a.tx.Store.SetSequence(sequence, catalog.SequenceState{Last: value, Called: called})
}

func (a *Access) CurrentValue(oid types.OID) (int64, error) {
	sequence, err := a.sequence(oid, acl.Select|acl.Usage)
	if err != nil {
		return 0, err
	}
	value, ok := a.drawn[oid]
	if !ok {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `currval of sequence "%s" is not yet defined in this session`, sequence.Name.Name)
	}
	return value, nil
}

func (a *Access) LastValue() (int64, error) {
	if a.tx.Catalog().ByOID(a.latest) == nil {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
	}
	return a.CurrentValue(a.latest)
}

// SequenceState is NULL for a sequence that is gone: a query of the catalog may have listed it just before.
func (a *Access) SequenceState(oid types.OID, needs acl.Privileges) (functions.SequenceState, error) {
	sequence, err := a.sequenceIfAny(oid, needs)
	if sequence == nil || err != nil {
		return functions.SequenceState{}, cmp.Or(err, functions.ErrNull)
	}
	state, logged := a.tx.Store.SequenceState(sequence)
	return functions.SequenceState{Last: state.Last, Logged: int64(logged), Called: state.Called}, nil
}

func (a *Access) OwnedSequence(table, column string) (string, error) {
	env := a.scope.BindEnv()
	oid, err := env.RelationByName(table)
	if err != nil {
		return "", err
	}
	owner := env.Catalog.ByOID(oid)
	columns := catalog.ColumnsOf(owner)
	i := catalog.ColumnNamed(columns, column)
	if i < 0 {
		return "", pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column, owner.Identity().Name.Name)
	}
	for _, sequence := range env.Catalog.OwnedSequences(oid) {
		if sequence.OwnedBy.Column == columns[i].Number {
			return ident.Quote(env.SchemaName(sequence.Name.Schema)) + "." + ident.Quote(sequence.Name.Name), nil
		}
	}
	return "", nil
}
