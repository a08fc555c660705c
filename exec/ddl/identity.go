package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// This file gives columns sequences of their own: serial and identity columns.

// ownSequence stores q as the sequence of a column of a private table, under the given name or one
// that it makes up, and makes the column draw on it.
func (s *statement) ownSequence(table *catalog.Table, column *catalog.Column, q *catalog.Sequence, name string) error {
	chosen := catalog.Name{Schema: table.Name.Schema}
	chosen.Name = cmp.Or(name, chooseName(table.Name.Name, column.Name, "seq", func(name string) bool { return s.isRelationName(table, name) }))
	switch existing, err := s.reserve(chosen); {
	case err != nil:
		return err
	case existing != nil && name == "":
		return errStale
	case existing != nil:
		return nameTaken(existing)
	}
	q.Ident, q.OwnedBy, q.Unlogged = catalog.Ident{OID: s.Tx.NewOID(), Name: chosen, Owner: table.Owner}, columnRef(table, column.Number), table.Unlogged
	err := s.store(q)
	if err == nil {
		column.Default, err = s.binder.NextValue(q, column.Field)
	}
	return err
}

func (s *statement) makeSerial(table *catalog.Table, column *catalog.Column) error {
	q := &catalog.Sequence{}
	if err := s.configure(q, nil, column.Type); err != nil {
		return err
	}
	column.DefaultOID = s.Tx.NewOID()
	return s.ownSequence(table, column, q, "")
}

func (s *statement) makeIdentity(table *catalog.Table, column *catalog.Column, c *pg.Constraint) error {
	var name string
	var options []*pg.Node
	for _, node := range c.Options {
		switch def := node.GetDefElem(); def.Defname {
		case "sequence_name":
			name = rangeVar(def.Arg.GetList().Items).Relname
		case "logged", "unlogged": // every sequence is logged
		default:
			options = append(options, node)
		}
	}
	q := &catalog.Sequence{IsIdentity: true}
	if err := s.configure(q, options, column.Type); err != nil {
		return err
	}
	column.Identity = catalog.Identity(c.GeneratedWhen[0])
	return s.ownSequence(table, column, q, name)
}

func (s *statement) identitySequence(table *catalog.Table, number int16) *catalog.Sequence {
	owned := s.Bind.Catalog.OwnedSequences(table.OID)
	return owned[slices.IndexFunc(owned, func(q *catalog.Sequence) bool { return q.IsIdentity && q.OwnedBy.Column == number })]
}

func (s *statement) copyIdentity(table *catalog.Table, column *catalog.Column, source *catalog.Table, original catalog.Column) error {
	q := *s.identitySequence(source, original.Number)
	q.Storage, q.Initial, column.Identity = s.Tx.NewOID(), catalog.SequenceState{Last: q.Start}, original.Identity
	return s.ownSequence(table, column, &q, "")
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

func (s *statement) addIdentity(table *catalog.Table, column *catalog.Column, cmd *pg.AlterTableCmd) error {
	switch {
	case integerLimit(column.Type) == 0: // which makeIdentity refuses
	case !column.NotNull:
		return unfitColumn(table, column, "must be declared NOT NULL before identity can be added")
	case column.Identity != catalog.NoIdentity:
		return unfitColumn(table, column, "is already an identity column")
	case column.Default != nil:
		return unfitColumn(table, column, "already has a default value")
	}
	return s.makeIdentity(table, column, cmd.Def.GetConstraint())
}

func (s *statement) setIdentity(table *catalog.Table, column *catalog.Column, cmd *pg.AlterTableCmd) error {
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
	return modify(s, s.identitySequence(table, column.Number), func(q *catalog.Sequence) error { return s.configure(q, options, nil) })
}

func (s *statement) dropIdentity(table *catalog.Table, column *catalog.Column, cmd *pg.AlterTableCmd) error {
	if column.Identity == catalog.NoIdentity {
		return s.absent(unfitColumn(table, column, "is not an identity column"), cmd.MissingOk)
	}
	column.Identity, column.Default = catalog.NoIdentity, nil
	return s.dropParts(pg.DropBehavior_DROP_RESTRICT, s.whole(s.identitySequence(table, column.Number)))
}
