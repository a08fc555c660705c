// Package indexes defines the indexes of a table, and the keys that they back.
//
// Invariants:
//   - An index is a part of its table: it changes by storing the table, and its name is in the table's schema.
//   - Writers are locked out while an index is made that could refuse their rows. Any other may be made
//     beside them, as its entries can be built again.
package indexes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/indexing"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// Concurrent returns the name of a statement that cannot run inside a transaction block, or "".
func Concurrent(node *pg.Node) string {
	reindex := node.GetReindexStmt()
	switch {
	case node.GetIndexStmt().GetConcurrent():
		return "CREATE INDEX CONCURRENTLY"
	case node.GetDropStmt().GetConcurrent():
		return "DROP INDEX CONCURRENTLY"
	case slices.ContainsFunc(reindex.GetParams(), func(n *pg.Node) bool { return n.GetDefElem().Defname == "concurrently" }):
		return "REINDEX CONCURRENTLY"
	case reindex != nil && reindex.Relation == nil:
		return "REINDEX " + strings.TrimPrefix(reindex.Kind.String(), "REINDEX_OBJECT_")
	}
	return ""
}

func CheckConcurrentDrop(n *pg.DropStmt) error {
	switch {
	case n.Concurrent && len(n.Objects) > 1:
		return pgerr.New(pgerr.FeatureNotSupported, "DROP INDEX CONCURRENTLY does not support dropping multiple objects")
	case n.Concurrent && n.Behavior == pg.DropBehavior_DROP_CASCADE:
		return pgerr.New(pgerr.FeatureNotSupported, "DROP INDEX CONCURRENTLY does not support CASCADE")
	}
	return nil
}

// Create runs CREATE INDEX.
func Create(ed *edit.Editor, n *pg.IndexStmt) error {
	object, err := ed.Binder.Relation(n.Relation)
	if err != nil {
		return edit.WithoutPosition(err)
	}
	if err := ed.MustOwn(object); err != nil {
		return err
	}
	table, ok := object.(*catalog.Table)
	if !ok {
		return pgerr.New(pgerr.WrongObjectType, `cannot create index on relation "%s"`, n.Relation.Relname).
			WithDetail("This operation is not supported for %s.", catalog.KindOf(object).Plural())
	}
	if err := ed.MayCreateIn(ed.Bind.User, table.Name.Schema); err != nil {
		return err
	}
	index, err := defineIndex(ed, table, n)
	if err != nil {
		return err
	}
	// Writers that do not know of an index only cause its entries to be built again. They have to be
	// kept out if it could refuse their rows.
	mode := lock.ShareRowExclusive
	if n.Concurrent && !index.Unique && (index.IsPlain() || !index.HasEntries()) {
		mode = lock.ShareUpdateExclusive
	}
	if table, err = editIndexes(ed, table, mode); err != nil {
		return err
	}
	if err := addIndex(ed, table, index, n.Idxname); err != nil {
		if e := pgerr.From(err); n.IfNotExists && e.Code == pgerr.DuplicateTable {
			ed.Skip(e, e.Code)
			return nil
		}
		return err
	}
	if err := ed.Store(table); err != nil {
		return err
	}
	warnOfLittleData(ed, index)
	return buildIndex(ed, table, index)
}

// editIndexes locks a table, which others may go on reading, and returns a copy whose list of
// indexes may be changed.
func editIndexes(ed *edit.Editor, table *catalog.Table, mode lock.Mode) (*catalog.Table, error) {
	if err := ed.Tx.LockObject(ed.Functions.Ctx, table.OID, mode); err != nil {
		return nil, err
	}
	edited := *table
	edited.Indexes = slices.Clone(table.Indexes)
	return &edited, ed.Unchanged(table.OID)
}

// addIndex gives an index its identity, under the name that was written or one that is made up, and
// appends it to those of the table.
func addIndex(ed *edit.Editor, table *catalog.Table, index *catalog.Index, name string) error {
	index.OID, index.Table = ed.Tx.NewOID(), table.OID
	index.Storage = index.OID
	for {
		index.Name = catalog.Name{Schema: table.Name.Schema, Name: cmp.Or(name, chooseIndexName(ed, table, index))}
		switch err := claimIndexName(ed, table, index); {
		case err == nil:
			table.Indexes = append(slices.Clip(table.Indexes), index)
			return nil
		case name != "" || pgerr.From(err).Code != pgerr.DuplicateTable:
			return err
		}
	}
}

func claimIndexName(ed *edit.Editor, table *catalog.Table, index *catalog.Index) error {
	if err := ed.Tx.ClaimName(ed.Functions.Ctx, index.Name); err != nil {
		return err
	}
	switch name := index.Name.Name; {
	case IsRelationName(ed, table, name):
		return pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists`, name)
	case index.Constraint != 0 && slices.Contains(catalog.ConstraintNames(table), name):
		return pgerr.New(pgerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, name, table.Name.Name)
	}
	return nil
}

// IsRelationName reports whether a name is taken in the schema of a table, which may differ from
// the stored one.
func IsRelationName(ed *edit.Editor, table *catalog.Table, name string) bool {
	object := ed.Tx.Catalog().ByName(catalog.Name{Schema: table.Name.Schema, Name: name})
	if index, ok := object.(*catalog.Index); ok && index.Table == table.OID {
		object = nil
	}
	return object != nil || name == table.Name.Name ||
		slices.ContainsFunc(table.Indexes, func(index *catalog.Index) bool { return index.Name.Name == name })
}

func chooseIndexName(ed *edit.Editor, table *catalog.Table, index *catalog.Index) string {
	var names []string
	for _, key := range index.Keys {
		names = append(names, key.Name)
	}
	for _, number := range index.Include {
		names = append(names, unusedName(table.Columns[table.Position(number)].Name, names))
	}
	label := "idx"
	if index.Primary {
		label, names = "pkey", nil
	} else if index.Constraint != 0 {
		label = "key"
	}
	return edit.ChooseName(table.Name.Name, strings.Join(names, "_"), label, func(name string) bool {
		constrained := ed.Tx.Catalog().Constrained(catalog.Name{Schema: table.Name.Schema, Name: name})
		return IsRelationName(ed, table, name) || index.Constraint != 0 && (slices.Contains(catalog.ConstraintNames(table), name) ||
			slices.ContainsFunc(constrained, func(other catalog.Object) bool { return other.Identity().OID != table.OID }))
	})
}

// unusedName returns name, numbered if it is among used.
func unusedName(name string, used []string) string {
	numbered := name
	for n := 1; slices.Contains(used, numbered); n++ {
		suffix := strconv.Itoa(n)
		numbered = strings.ToValidUTF8(name[:min(len(name), edit.MaxNameBytes-len(suffix))], "") + suffix
	}
	return numbered
}

// buildIndex checks an index against the rows of its table, which has been stored.
func buildIndex(ed *edit.Editor, table *catalog.Table, index *catalog.Index) error {
	if !index.HasEntries() {
		return ed.Tx.CheckRecordedIndex(ed.Functions.Ctx, table, index)
	}
	return indexing.ExplainBuild(ed.Functions, ed.Tx.BuildIndex(ed.Functions.Ctx, table, index))
}

// Check is buildIndex for each index whose entries an earlier version of the table lacks.
func Check(ed *edit.Editor, table, before *catalog.Table) error {
	for _, index := range table.Indexes {
		if before.Storage == table.Storage && slices.ContainsFunc(before.Indexes, func(was *catalog.Index) bool { return was.Storage == index.Storage }) {
			continue
		}
		if err := buildIndex(ed, table, index); err != nil {
			return err
		}
	}
	return nil
}

// Replace puts a copy of one of a table's indexes in its place, and returns that for editing.
func Replace(table *catalog.Table, oid types.OID) *catalog.Index {
	i := slices.IndexFunc(table.Indexes, func(index *catalog.Index) bool { return index.OID == oid })
	edited := *table.Indexes[i]
	edited.Keys = slices.Clone(edited.Keys)
	table.Indexes = slices.Clone(table.Indexes)
	table.Indexes[i] = &edited
	return &edited
}

// Rename renames one of a table's indexes, and with it the constraint that it backs.
func Rename(ed *edit.Editor, table *catalog.Table, index *catalog.Index, name string) error {
	renamed := *index
	renamed.Name.Name = name
	if err := claimIndexName(ed, table, &renamed); err != nil {
		return err
	}
	Replace(table, index.OID).Name = renamed.Name
	return nil
}
