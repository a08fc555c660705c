// Package sequences runs CREATE and ALTER SEQUENCE.
//
// Invariants:
//   - A sequence's start and next value lie within its bounds, and those within its type.
//   - A change to any of its numbers gives it new Storage, so a rollback returns to the old state.
package sequences

import (
	"cmp"
	"math"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/option"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// IntegerLimit returns the highest value of a type that a sequence can have, or 0 for another type.
func IntegerLimit(t *types.Type) int64 {
	return map[types.OID]int64{types.Int2.OID: math.MaxInt16, types.Int4.OID: math.MaxInt32, types.Int8.OID: math.MaxInt64}[t.OID]
}

// Create runs CREATE SEQUENCE.
func Create(ed *edit.Editor, n *pg.CreateSeqStmt) error {
	id, err := ed.ClaimNew(n.Sequence, n.IfNotExists)
	if err != nil || id.OID == 0 {
		return err
	}
	sequence := &catalog.Sequence{Ident: id, Unlogged: n.Sequence.Relpersistence == edit.Unlogged}
	if err := Configure(ed, sequence, n.Options, nil); err != nil {
		return err
	}
	return ed.Store(sequence)
}

// Alter runs ALTER SEQUENCE.
func Alter(ed *edit.Editor, n *pg.AlterSeqStmt) error {
	object, err := ed.Find(catalog.TableKind, n.Sequence, n.MissingOk)
	if object == nil {
		return err
	}
	sequence, ok := object.(*catalog.Sequence)
	if !ok {
		return edit.NotFor(pgerr.New(pgerr.WrongObjectType, `cannot open relation "%s"`, n.Sequence.Relname), object)
	}
	return edit.Modify(ed, sequence, func(private *catalog.Sequence) error { return Configure(ed, private, n.Options, nil) })
}

// sequenceOptions is the options of a sequence that are numbers. One that is written without a
// value, such as NO MAXVALUE, is nil.
type sequenceOptions map[string]*int64

// or returns what was written for an option, or else keep, or usual if it was written without value.
func (o sequenceOptions) or(name string, keep, usual int64) int64 {
	switch value, written := o[name]; {
	case !written:
		return keep
	case value == nil:
		return usual
	default:
		return *value
	}
}

// Configure applies options to a private sequence, which is new if it has no Storage. as, if set, is
// the type of its column.
func Configure(ed *edit.Editor, q *catalog.Sequence, nodes []*pg.Node, as *types.Type) error {
	options, err := option.List(nodes)
	if err != nil {
		return err
	}
	numbers, restarts := sequenceOptions{}, as != nil || q.Storage == 0
	for _, o := range options {
		switch restarts = restarts || o.Name != "owned_by"; {
		case o.Name == "as" && as != nil:
			err = pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(o.Location)
		case o.Name == "as":
			as, _, err = ed.Binder.Type(o.Arg.GetTypeName())
		case o.Name == "cycle":
			q.Cycle, err = o.Bool()
		case o.Name == "owned_by":
			err = setOwnedBy(ed, q, o.Arg.GetList().Items)
		case o.Name == "sequence_name" || o.Name == "logged" || o.Name == "unlogged":
			err = pgerr.New(pgerr.SyntaxError, "invalid sequence option %s", strings.ToUpper(strings.ReplaceAll(o.Name, "_", " "))).At(o.Location)
		default:
			numbers[o.Name], err = bigint(ed, o)
		}
		if err != nil {
			return err
		}
	}
	if !restarts {
		return nil
	}
	if as != nil && IntegerLimit(as) == 0 {
		subject := "sequence"
		if q.IsIdentity {
			subject = "identity column"
		}
		return pgerr.New(pgerr.InvalidParameterValue, "%s type must be smallint, integer, or bigint", subject)
	}
	setNumbers(ed, q, numbers, as)
	return checkSequence(q)
}

func bigint(ed *edit.Editor, o option.Option) (*int64, error) {
	if o.Arg == nil {
		return nil, nil
	}
	text, err := o.Text()
	if err != nil {
		return nil, err
	}
	value, err := types.Int8.Def().ParseText(ed.Bind.Context, []byte(text))
	return &value, err
}

func setNumbers(ed *edit.Editor, q *catalog.Sequence, numbers sequenceOptions, as *types.Type) {
	isNew := q.Storage == 0
	if isNew {
		q.Type, q.Increment, q.Cache = types.Int8.Type, 1, 1
		for _, name := range []string{"minvalue", "maxvalue", "start", "restart"} {
			if _, written := numbers[name]; !written {
				numbers[name] = nil // as if written without a value
			}
		}
	} else {
		q.Initial, _ = ed.Tx.SequenceState(q)
	}
	oldLimit, limit := IntegerLimit(q.Type), IntegerLimit(cmp.Or(as, q.Type))
	q.Type, q.Increment, q.Cache = cmp.Or(as, q.Type), numbers.or("increment", q.Increment, 1), numbers.or("cache", q.Cache, 1)
	// A bound that was its type's follows the type.
	if q.Max == oldLimit {
		q.Max = limit
	}
	if q.Min == -oldLimit-1 {
		q.Min = -limit - 1
	}
	if q.Increment > 0 {
		q.Min, q.Max = numbers.or("minvalue", q.Min, 1), numbers.or("maxvalue", q.Max, limit)
		q.Start = numbers.or("start", q.Start, q.Min)
	} else {
		q.Min, q.Max = numbers.or("minvalue", q.Min, -limit-1), numbers.or("maxvalue", q.Max, -1)
		q.Start = numbers.or("start", q.Start, q.Max)
	}
	if _, restarts := numbers["restart"]; restarts {
		q.Initial = catalog.SequenceState{Last: numbers.or("restart", 0, q.Start)}
	}
	q.Storage = ed.Tx.NewOID()
}

func checkSequence(q *catalog.Sequence) error {
	invalid := func(format string, args ...any) error { return pgerr.New(pgerr.InvalidParameterValue, format, args...) }
	switch limit := IntegerLimit(q.Type); {
	case q.Increment == 0:
		return invalid("INCREMENT must not be zero")
	case q.Max > limit || q.Max < -limit-1:
		return invalid("MAXVALUE (%d) is out of range for sequence data type %s", q.Max, q.Type)
	case q.Min > limit || q.Min < -limit-1:
		return invalid("MINVALUE (%d) is out of range for sequence data type %s", q.Min, q.Type)
	case q.Min >= q.Max:
		return invalid("MINVALUE (%d) must be less than MAXVALUE (%d)", q.Min, q.Max)
	case q.Start < q.Min:
		return invalid("START value (%d) cannot be less than MINVALUE (%d)", q.Start, q.Min)
	case q.Start > q.Max:
		return invalid("START value (%d) cannot be greater than MAXVALUE (%d)", q.Start, q.Max)
	case q.Initial.Last < q.Min:
		return invalid("RESTART value (%d) cannot be less than MINVALUE (%d)", q.Initial.Last, q.Min)
	case q.Initial.Last > q.Max:
		return invalid("RESTART value (%d) cannot be greater than MAXVALUE (%d)", q.Initial.Last, q.Max)
	case q.Cache < 1:
		return invalid("CACHE (%d) must be greater than zero", q.Cache)
	}
	return nil
}

func setOwnedBy(ed *edit.Editor, q *catalog.Sequence, name []*pg.Node) error {
	if q.IsIdentity {
		return Linked(ed, q, "cannot change ownership of identity sequence")
	}
	last := len(name) - 1
	if q.OwnedBy = (catalog.Ref{}); last == 0 {
		if parse.Word(name[0]) != "none" {
			return pgerr.New(pgerr.SyntaxError, "invalid OWNED BY option").WithHint("Specify OWNED BY table.column or OWNED BY NONE.")
		}
		return nil
	}
	owner, err := ed.Binder.Relation(edit.RangeVar(name[:last]))
	switch kind := catalog.KindOf(owner); {
	case err != nil:
		return err
	case kind != catalog.TableKind && kind != catalog.ViewKind:
		return edit.NotFor(pgerr.New(pgerr.WrongObjectType, `sequence cannot be owned by relation "%s"`, owner.Identity().Name.Name), owner)
	case owner.Identity().Owner != cmp.Or(q.Owner, ed.Bind.User.OID):
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "sequence must have same owner as table it is linked to")
	case owner.Identity().Name.Schema != q.Name.Schema:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "sequence must be in same schema as table it is linked to")
	}
	column, err := depend.ColumnOf(owner, parse.Word(name[last]))
	if err == nil {
		q.OwnedBy = depend.ColumnRef(owner, column.Number)
	}
	return err
}

// Linked refuses something for a sequence that a column owns.
func Linked(ed *edit.Editor, q *catalog.Sequence, message string) error {
	return pgerr.New(pgerr.FeatureNotSupported, "%s", message).
		WithDetail(`Sequence "%s" is linked to table "%s".`, q.Name.Name, ed.Bind.Catalog.ByOID(q.OwnedBy.OID).Identity().Name.Name)
}
