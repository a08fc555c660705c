package tables

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/cascade"
	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/exec/ddl/sequences"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

// This file gives columns sequences of their own: serial and identity columns.

// ownSequence stores q as the sequence of a column of a private table, under the given name or one
// that it makes up, and makes the column draw on it.
func ownSequence(ed *edit.Editor, table *catalog.Table, column *catalog.Column, q *catalog.Sequence, name string) error {
	chosen := catalog.Name{Schema: table.Name.Schema}
	chosen.Name = cmp.Or(name, edit.ChooseName(table.Name.Name, column.Name, "seq", func(name string) bool { return indexes.IsRelationName(ed, table, name) }))
	switch existing, err := ed.Reserve(chosen); {
	case err != nil:
		return err
	case existing != nil && name == "":
		return edit.ErrStale
	case existing != nil:
		return edit.NameTaken(existing)
	}
	q.Ident, q.OwnedBy, q.Unlogged = catalog.Ident{OID: ed.Tx.NewOID(), Name: chosen, Owner: table.Owner}, depend.ColumnRef(table, column.Number), table.Unlogged
	err := ed.Store(q)
	if err == nil {
		column.Default, err = ed.Binder.NextValue(q, column.Field)
	}
	return err
}

func makeSerial(ed *edit.Editor, table *catalog.Table, column *catalog.Column) error {
	q := &catalog.Sequence{}
	if err := sequences.Configure(ed, q, nil, column.Type); err != nil {
		return err
	}
	column.DefaultOID = ed.Tx.NewOID()
	return ownSequence(ed, table, column, q, "")
}

func makeIdentity(ed *edit.Editor, table *catalog.Table, column *catalog.Column, c *pg.Constraint) error {
	var name string
	var options []*pg.Node
	for _, node := range c.Options {
		switch def := node.GetDefElem(); def.Defname {
		case "sequence_name":
			name = edit.RangeVar(def.Arg.GetList().Items).Relname
		case "logged", "unlogged": // every sequence is logged
		default:
			options = append(options, node)
		}
	}
	q := &catalog.Sequence{IsIdentity: true}
	if err := sequences.Configure(ed, q, options, column.Type); err != nil {
		return err
	}
	column.Identity = catalog.Identity(c.GeneratedWhen[0])
	return ownSequence(ed, table, column, q, name)
}

func identitySequence(ed *edit.Editor, table *catalog.Table, number int16) *catalog.Sequence {
	owned := ed.Bind.Catalog.OwnedSequences(table.OID)
	return owned[slices.IndexFunc(owned, func(q *catalog.Sequence) bool { return q.IsIdentity && q.OwnedBy.Column == number })]
}

func copyIdentity(ed *edit.Editor, table *catalog.Table, column *catalog.Column, source *catalog.Table, original catalog.Column) error {
	q := *identitySequence(ed, source, original.Number)
	q.Storage, q.Initial, column.Identity = ed.Tx.NewOID(), catalog.SequenceState{Last: q.Start}, original.Identity
	return ownSequence(ed, table, column, &q, "")
}

func unfitColumn(table catalog.Object, column *catalog.Column, state string) *pgerr.Error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `column "%s" of relation "%s" %s`, column.Name, table.Identity().Name.Name, state)
}

// columnIs refuses a change that a column of that sort does not allow.
func columnIs(table catalog.Object, column *catalog.Column, sort string) *pgerr.Error {
	e := unfitColumn(table, column, "is "+sort)
	e.Code = pgerr.SyntaxError
	return e
}

func AddIdentity(ed *edit.Editor, table *catalog.Table, column *catalog.Column, cmd *pg.AlterTableCmd) error {
	switch {
	case sequences.IntegerLimit(column.Type) == 0: // which makeIdentity refuses
	case !column.NotNull:
		return unfitColumn(table, column, "must be declared NOT NULL before identity can be added")
	case column.Identity != catalog.NoIdentity:
		return unfitColumn(table, column, "is already an identity column")
	case column.Default != nil:
		return unfitColumn(table, column, "already has a default value")
	}
	return makeIdentity(ed, table, column, cmd.Def.GetConstraint())
}

func SetIdentity(ed *edit.Editor, table *catalog.Table, column *catalog.Column, cmd *pg.AlterTableCmd) error {
	if column.Identity == catalog.NoIdentity {
		return unfitColumn(table, column, "is not an identity column")
	}
	var options []*pg.Node
	for _, node := range cmd.Def.GetList().Items {
		if def := node.GetDefElem(); def.Defname == "generated" {
			column.Identity = catalog.Identity(def.Arg.GetInteger().Ival)
		} else {
			options = append(options, node)
		}
	}
	return edit.Modify(ed, identitySequence(ed, table, column.Number), func(q *catalog.Sequence) error { return sequences.Configure(ed, q, options, nil) })
}

func DropIdentity(ed *edit.Editor, table *catalog.Table, column *catalog.Column, cmd *pg.AlterTableCmd) error {
	if column.Identity == catalog.NoIdentity {
		return ed.Absent(unfitColumn(table, column, "is not an identity column"), cmd.MissingOk)
	}
	column.Identity, column.Default = catalog.NoIdentity, nil
	return cascade.Drop(ed, pg.DropBehavior_DROP_RESTRICT, ed.Whole(identitySequence(ed, table, column.Number)))
}
