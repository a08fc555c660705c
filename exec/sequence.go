package exec

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// drawnValues is what a session remembers of the sequences that it has used.
type drawnValues struct {
	bySequence map[types.OID]int64
	latest     types.OID
}

func (d *drawnValues) note(sequence types.OID, value int64) {
	if d.bySequence == nil {
		d.bySequence = map[types.OID]int64{}
	}
	d.bySequence[sequence] = value
}

// sequence locks a sequence against changes to its definition, and returns that. The user must have
// one of the privileges in needs, if there are any.
func (s *Session) sequence(oid types.OID, needs acl.Privileges) (*catalog.Sequence, error) {
	if err := s.tx.Use(s.env.Ctx, []types.OID{oid}); err != nil {
		return nil, err
	}
	switch object := s.tx.Catalog().ByOID(oid).(type) {
	case nil:
		return nil, pgerr.New(pgerr.InternalError, "could not open relation with OID %d", oid)
	case *catalog.Sequence:
		if needs == 0 {
			return object, nil
		}
		return object, catalog.Require(s.user(), needs, object)
	default:
		return nil, pgerr.New(pgerr.WrongObjectType, `cannot open relation "%s"`, object.Identity().Name.Name).
			WithDetail("This operation is not supported for %s.", catalog.KindOf(object).Plural())
	}
}

// sequenceToChange is sequence for a function that a read-only transaction must not call.
func (s *Session) sequenceToChange(oid types.OID, needs acl.Privileges, function string) (*catalog.Sequence, error) {
	sequence, err := s.sequence(oid, needs)
	if err == nil && !sequence.IsTemporary() {
		err = s.refuseIfReadOnly(function)
	}
	return sequence, err
}

func (v sessionView) NextValues(oid types.OID, needs acl.Privileges, values []int64) error {
	sequence, err := v.s.sequenceToChange(oid, needs, "nextval()")
	if err != nil {
		return err
	}
	if err := v.s.tx.NextValues(sequence, values); err != nil {
		return err
	}
	v.s.drawn.note(oid, values[len(values)-1])
	v.s.drawn.latest = oid
	return nil
}

func (v sessionView) SetSequence(oid types.OID, value int64, called bool) error {
	sequence, err := v.s.sequenceToChange(oid, acl.Update, "setval()")
	if err != nil {
		return err
	}
	if value < sequence.Min || value > sequence.Max {
		return pgerr.New(pgerr.NumericValueOutOfRange, `setval: value %d is out of bounds for sequence "%s" (%d..%d)`,
			value, sequence.Name.Name, sequence.Min, sequence.Max)
	}
	if called {
		v.s.drawn.note(oid, value)
	}
	return v.s.tx.SetSequence(sequence, catalog.SequenceState{Last: value, Called: called})
}

func (v sessionView) CurrentValue(oid types.OID) (int64, error) {
	sequence, err := v.s.sequence(oid, acl.Select|acl.Usage)
	if err != nil {
		return 0, err
	}
	value, ok := v.s.drawn.bySequence[oid]
	if !ok {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `currval of sequence "%s" is not yet defined in this session`, sequence.Name.Name)
	}
	return value, nil
}

func (v sessionView) LastValue() (int64, error) {
	if v.s.tx.Catalog().ByOID(v.s.drawn.latest) == nil {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
	}
	return v.CurrentValue(v.s.drawn.latest)
}

func (v sessionView) SequenceState(oid types.OID, needs acl.Privileges) (functions.SequenceState, error) {
	sequence, err := v.s.sequence(oid, needs)
	if err != nil {
		return functions.SequenceState{}, err
	}
	state, logged := v.s.tx.SequenceState(sequence)
	return functions.SequenceState{Last: state.Last, Logged: int64(logged), Called: state.Called}, nil
}

func (v sessionView) OwnedSequence(table, column string) (string, error) {
	env := v.s.bindEnv()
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
