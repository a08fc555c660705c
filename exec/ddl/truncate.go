package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

func truncate(ed *edit.Editor, n *pg.TruncateStmt) error {
	var tables []*catalog.Table
	listed := map[types.OID]bool{}
	add := func(table *catalog.Table) error {
		if err := cmp.Or(catalog.Require(ed.Bind.User, acl.Truncate, table), ed.RefuseIfForeign(table, "truncate")); err != nil {
			return err
		}
		if !listed[table.OID] {
			tables, listed[table.OID] = append(tables, table), true
		}
		return ed.Claim(table)
	}
	for _, node := range n.Relations {
		object, missing, err := ed.LookUp(catalog.TableKind, node.GetRangeVar())
		switch {
		case missing != nil:
			err = missing
		case err == nil && catalog.KindOf(object) != catalog.TableKind:
			err = edit.WrongKind(object, catalog.TableKind)
		case err == nil:
			err = add(object.(*catalog.Table))
		}
		if err != nil {
			return err
		}
	}
	for i := 0; i < len(tables); i++ {
		for _, reference := range ed.Tx.Catalog().ReferencesTo(tables[i]) {
			if listed[reference.From.OID] {
				continue
			}
			from := reference.From.Name.Name
			if n.Behavior != pg.DropBehavior_DROP_CASCADE {
				return pgerr.New(pgerr.FeatureNotSupported, "cannot truncate a table referenced in a foreign key constraint").
					WithDetail(`Table "%s" references "%s".`, from, tables[i].Name.Name).
					WithHint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, from)
			}
			ed.Notify(pgerr.Notice(pgerr.SuccessfulCompletion, `truncate cascades to table "%s"`, from))
			if err := add(reference.From); err != nil {
				return err
			}
		}
	}
	if err := ed.Bodies.FireTruncate(tables, catalog.Before); err != nil {
		return err
	}
	for _, table := range tables {
		if err := truncateOne(ed, table, n.RestartSeqs); err != nil {
			return err
		}
	}
	return ed.Bodies.FireTruncate(tables, 0)
}

func truncateOne(ed *edit.Editor, table *catalog.Table, restart bool) error {
	if err := edit.Modify(ed, table, func(private *catalog.Table) error { ed.Empty(private); return nil }); err != nil || !restart {
		return err
	}
	for _, sequence := range ed.Bind.Catalog.OwnedSequences(table.OID) {
		if err := ed.MustOwn(sequence); err != nil {
			return err
		}
		err := edit.Modify(ed, sequence, func(private *catalog.Sequence) error {
			private.Storage, private.Initial = ed.Tx.NewOID(), catalog.SequenceState{Last: private.Start}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
