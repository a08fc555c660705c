package tables

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/foreign"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// addForeignKey adds a foreign key to a private table, and stores that.
func addForeignKey(ed *edit.Editor, table *catalog.Table, c Constraint) (err error) {
	key := catalog.ForeignKey{
		MatchFull: c.FkMatchtype == "f", OnUpdate: catalog.Action(c.FkUpdAction[0]), OnDelete: catalog.Action(c.FkDelAction[0]),
		Deferrable: c.Deferrable, InitiallyDeferred: c.Initdeferred,
	}
	names := make([]string, len(c.FkAttrs))
	for i, node := range c.FkAttrs {
		names[i] = parse.Word(node)
	}
	if key.Name, err = ed.ConstraintName(table, c.Conname, strings.Join(names, "_"), "fkey"); err != nil {
		return err
	}
	target, err := referencedTable(ed, table, c.Pktable)
	if err != nil {
		return err
	}
	if err := defineReferencing(&key, table, c.Constraint); err != nil {
		return err
	}
	if err := defineReferenced(&key, target, c.PkAttrs); err != nil {
		return err
	}
	referenced := lists.Map(key.Referenced, func(ref catalog.Ref) int16 { return ref.Column })
	if err := catalog.RequireColumns(ed.Bind.User, acl.References, target, referenced); err != nil {
		return err
	}
	key.OID, key.NotValid = ed.Tx.NewOID(), c.SkipValidation
	table.ForeignKeys = append(table.ForeignKeys, key)
	if err := ed.Store(table); err != nil {
		return err
	}
	return validateForeignKey(ed, table, &key, c.holds)
}

// referencedTable finds the table that another is to refer to, and keeps others from writing to it.
func referencedTable(ed *edit.Editor, from *catalog.Table, name *pg.RangeVar) (*catalog.Table, error) {
	object, err := ed.Binder.Relation(&pg.RangeVar{Catalogname: name.Catalogname, Schemaname: name.Schemaname, Relname: name.Relname, Location: -1})
	if err != nil {
		return nil, err
	}
	target, ok := object.(*catalog.Table)
	var allowed string
	switch {
	case !ok || target.Query != nil:
		return nil, pgerr.New(pgerr.WrongObjectType, `referenced relation "%s" is not a table`, name.Relname)
	case target.OID == from.OID:
		return from, nil
	case from.IsTemporary() && !target.IsTemporary():
		allowed = "temporary tables may reference only temporary"
	case from.Unlogged && target.IsTemporary():
		allowed = "unlogged tables may reference only permanent or unlogged"
	case !from.IsTemporary() && !from.Unlogged && (target.IsTemporary() || target.Unlogged):
		allowed = "permanent tables may reference only permanent"
	}
	if allowed != "" {
		return nil, pgerr.New(pgerr.InvalidTableDefinition, "constraints on %s tables", allowed)
	}
	if err := ed.Tx.LockObject(ed.Functions.Ctx, target.OID, lock.ShareRowExclusive); err != nil {
		return nil, err
	}
	return target, ed.Unchanged(target.OID)
}

func foreignColumns(table *catalog.Table, names []*pg.Node) (numbers []int16, err error) {
	for _, name := range names {
		position := catalog.ColumnNamed(table.Columns, parse.Word(name))
		if position < 0 {
			return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" referenced in foreign key constraint does not exist`, parse.Word(name))
		}
		numbers = append(numbers, table.Columns[position].Number)
	}
	return numbers, nil
}

func defineReferencing(key *catalog.ForeignKey, table *catalog.Table, c *pg.Constraint) (err error) {
	if key.Columns, err = foreignColumns(table, c.FkAttrs); err != nil {
		return err
	}
	if key.SetOnDelete, err = foreignColumns(table, c.FkDelSetCols); err != nil {
		return err
	}
	for i, number := range key.SetOnDelete {
		if !slices.Contains(key.Columns, number) {
			return pgerr.New(pgerr.InvalidColumnReference,
				`column "%s" referenced in ON DELETE SET action must be part of foreign key`, parse.Word(c.FkDelSetCols[i]))
		}
	}
	if !slices.ContainsFunc(key.Columns, func(number int16) bool { return table.Columns[table.Position(number)].Generated }) {
		return nil
	}
	if slices.ContainsFunc(key.Columns, func(number int16) bool { return table.Columns[table.Position(number)].Virtual }) {
		return edit.VirtualRefuses("foreign key constraints")
	}
	const message = "invalid ON %s action for foreign key constraint containing generated column"
	switch {
	case key.OnUpdate != catalog.NoAction && key.OnUpdate != catalog.Restrict:
		return pgerr.New(pgerr.SyntaxError, message, "UPDATE")
	case key.OnDelete == catalog.SetNull || key.OnDelete == catalog.SetDefault:
		return pgerr.New(pgerr.SyntaxError, message, "DELETE")
	}
	return nil
}

func defineReferenced(key *catalog.ForeignKey, target *catalog.Table, names []*pg.Node) error {
	numbers, err := foreignColumns(target, names)
	if err != nil {
		return err
	}
	index, err := referencedIndex(target, numbers)
	if err != nil {
		return err
	}
	if key.Index = (catalog.Ref{OID: index.OID}); numbers == nil {
		numbers = index.Columns()
	}
	if len(numbers) != len(key.Columns) {
		return pgerr.New(pgerr.InvalidForeignKey, "number of referencing and referenced columns for foreign key disagree")
	}
	for _, number := range numbers {
		key.Referenced = append(key.Referenced, catalog.Ref{OID: target.OID, Column: number})
	}
	return nil
}

// referencedIndex returns the unique index on some columns in any order or, without any, the primary key.
func referencedIndex(table *catalog.Table, numbers []int16) (*catalog.Index, error) {
	name, kind := table.Name.Name, "unique constraint"
	wanted := slices.Sorted(slices.Values(numbers))
	fits := func(index *catalog.Index) bool {
		return index.Unique && slices.Equal(slices.Sorted(slices.Values(index.Columns())), wanted)
	}
	if numbers == nil {
		kind, fits = "primary key", func(index *catalog.Index) bool { return index.Primary }
	}
	if len(slices.Compact(slices.Clone(wanted))) < len(wanted) {
		return nil, pgerr.New(pgerr.InvalidForeignKey, "foreign key referenced-columns list must not contain duplicates")
	}
	for _, index := range table.Indexes {
		if fits(index) && !index.Deferrable {
			return index, nil
		}
	}
	switch {
	case slices.ContainsFunc(table.Indexes, fits):
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot use a deferrable %s for referenced table "%s"`, kind, name)
	case numbers == nil:
		return nil, pgerr.New(pgerr.UndefinedObject, `there is no primary key for referenced table "%s"`, name)
	}
	return nil, pgerr.New(pgerr.InvalidForeignKey, `there is no unique constraint matching given keys for referenced table "%s"`, name)
}

// validateForeignKey checks the types of a key of a stored table and, unless it is NotValid or known to hold, the rows.
func validateForeignKey(ed *edit.Editor, table *catalog.Table, key *catalog.ForeignKey, holds bool) error {
	target := ed.Table(key.Target())
	for i, number := range key.Columns {
		from, to := table.Columns[table.Position(number)], target.Columns[target.Position(key.Referenced[i].Column)]
		if !foreign.Compatible(from.Type, to.Type) {
			return pgerr.New(pgerr.DatatypeMismatch, `foreign key constraint "%s" cannot be implemented`, key.Name).
				WithDetail(`Key columns "%s" of the referencing table and "%s" of the referenced table are of incompatible types: %s and %s.`,
					from.Name, to.Name, from.Type, to.Type)
		}
	}
	if key.NotValid || holds || ed.Tx.Newest().Rows(table.OID) == 0 {
		return nil
	}
	return foreign.Validate(ed.Keys, table, key)
}

// AlterForeignKey runs ALTER CONSTRAINT on a private table.
func AlterForeignKey(ed *edit.Editor, table *catalog.Table, cmd *pg.AlterTableCmd) error {
	c := cmd.Def.GetConstraint()
	i := slices.IndexFunc(table.ForeignKeys, func(key catalog.ForeignKey) bool { return key.Name == c.Conname })
	switch {
	case i >= 0:
		table.ForeignKeys[i].Deferrable, table.ForeignKeys[i].InitiallyDeferred = c.Deferrable, c.Initdeferred
		return nil
	case slices.Contains(catalog.ConstraintNames(table), c.Conname):
		return pgerr.New(pgerr.WrongObjectType, `constraint "%s" of relation "%s" is not a foreign key constraint`, c.Conname, table.Name.Name)
	}
	return pgerr.New(pgerr.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, c.Conname, table.Name.Name)
}
