package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (s *statement) truncate(n *pg.TruncateStmt) error {
	var tables []*catalog.Table
	listed := map[types.OID]bool{}
	add := func(table *catalog.Table) error {
		if err := cmp.Or(catalog.Require(s.Bind.User, acl.Truncate, table), s.refuseIfForeign(table, "truncate")); err != nil {
			return err
		}
		if !listed[table.OID] {
			tables, listed[table.OID] = append(tables, table), true
		}
		return s.claim(table)
	}
	for _, node := range n.Relations {
		object, missing, err := s.lookUp(catalog.TableKind, node.GetRangeVar())
		switch {
		case missing != nil:
			err = missing
		case err == nil && catalog.KindOf(object) != catalog.TableKind:
			err = wrongKind(object, catalog.TableKind)
		case err == nil:
			err = add(object.(*catalog.Table))
		}
		if err != nil {
			return err
		}
	}
	for i := 0; i < len(tables); i++ {
		for _, reference := range s.Tx.Catalog().ReferencesTo(tables[i]) {
			if listed[reference.From.OID] {
				continue
			}
			from := reference.From.Name.Name
			if n.Behavior != pg.DropBehavior_DROP_CASCADE {
				return pgerr.New(pgerr.FeatureNotSupported, "cannot truncate a table referenced in a foreign key constraint").
					WithDetail(`Table "%s" references "%s".`, from, tables[i].Name.Name).
					WithHint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, from)
			}
			s.notify(pgerr.Notice(pgerr.SuccessfulCompletion, `truncate cascades to table "%s"`, from))
			if err := add(reference.From); err != nil {
				return err
			}
		}
	}
	if err := s.Bodies.FireTruncate(tables, catalog.Before); err != nil {
		return err
	}
	for _, table := range tables {
		if err := s.truncateOne(table, n.RestartSeqs); err != nil {
			return err
		}
	}
	return s.Bodies.FireTruncate(tables, 0)
}

func (s *statement) truncateOne(table *catalog.Table, restart bool) error {
	if err := modify(s, table, func(private *catalog.Table) error { s.empty(private); return nil }); err != nil || !restart {
		return err
	}
	for _, sequence := range s.Bind.Catalog.OwnedSequences(table.OID) {
		if err := s.mustOwn(sequence); err != nil {
			return err
		}
		err := modify(s, sequence, func(private *catalog.Sequence) error {
			private.Storage, private.Initial = s.Tx.NewOID(), catalog.SequenceState{Last: private.Start}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
