package tables

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// like is a LIKE clause of CREATE TABLE.
type like struct {
	source  catalog.Object
	options uint32
}

// The bits of like.options.
const (
	likeComments uint32 = 1 << iota
	likeCompression
	likeConstraints
	likeDefaults
	likeGenerated
	likeIdentity
	likeIndexes
	_ // extended statistics, of which there are none
	likeStorage
)

func (l like) includes(option uint32) bool { return l.options&option != 0 }

// kept returns a property if the clause includes it.
func (l like) kept(option uint32, property string) string {
	if l.includes(option) {
		return property
	}
	return ""
}

// copyColumns appends to a private table the bare columns of another relation.
func copyColumns(ed *edit.Editor, table *catalog.Table, n *pg.TableLikeClause) (like, error) {
	source, err := ed.Binder.Relation(n.Relation)
	switch {
	case err != nil:
		return like{}, err
	case catalog.TypeOf(source) == nil:
		return like{}, edit.NotFor(pgerr.New(pgerr.WrongObjectType, `relation "%s" is invalid in LIKE clause`, n.Relation.Relname), source).At(n.Relation.Location)
	}
	needs := acl.Select
	if catalog.KindOf(source) == catalog.CompositeKind {
		needs = acl.Usage
	}
	if err := catalog.Require(ed.Bind.User, needs, source); err != nil {
		return like{}, err
	}
	l := like{source, n.Options}
	for _, original := range catalog.ColumnsOf(source) {
		if table.LastNumber++; table.LastNumber > maxColumns {
			return l, tooManyColumns()
		}
		column := newColumn(original.Field, table.LastNumber)
		column.Collation, column.Comment = original.Collation, l.kept(likeComments, original.Comment)
		column.StorageMode, column.Compression = l.kept(likeStorage, original.StorageMode), l.kept(likeCompression, original.Compression)
		if column.NotNull = original.NotNull; column.NotNull {
			column.NotNullConstraint = copyConstraint(ed, original.NotNullConstraint, l)
		}
		table.Columns = append(table.Columns, column)
	}
	return l, ed.Use(source.Identity().OID)
}

func copyConstraint(ed *edit.Editor, original catalog.Constraint, l like) catalog.Constraint {
	return catalog.Constraint{OID: ed.Tx.NewOID(), Name: original.Name, Comment: l.kept(likeComments, original.Comment)}
}

// copyProperties adds to a private table what else a LIKE clause includes, and stores it.
func copyProperties(ed *edit.Editor, table *catalog.Table, l like) error {
	source, isTable := l.source.(*catalog.Table)
	if !isTable {
		source = &catalog.Table{Columns: catalog.ColumnsOf(l.source)}
	}
	for _, original := range source.Columns {
		switch column := &table.Columns[catalog.ColumnNamed(table.Columns, original.Name)]; {
		case original.Identity != catalog.NoIdentity && l.includes(likeIdentity):
			if err := copyIdentity(ed, table, column, source, original); err != nil {
				return err
			}
		case original.Generated && l.includes(likeGenerated), !original.Generated && original.DefaultOID != 0 && l.includes(likeDefaults):
			column.Default, column.DefaultOID, column.Generated = indexes.OnColumnsOf(table, source, original.Default), ed.Tx.NewOID(), original.Generated
			column.Virtual = original.Virtual
		}
	}
	if l.includes(likeConstraints) {
		for _, check := range source.Checks {
			if slices.Contains(catalog.ConstraintNames(table), check.Name) {
				return edit.DuplicateConstraint(table, check.Name)
			}
			check = catalog.Check{Constraint: copyConstraint(ed, check.Constraint, l), Condition: indexes.OnColumnsOf(table, source, check.Condition)}
			table.Checks = SortedChecks(append(table.Checks, check))
		}
	}
	if l.includes(likeIndexes) {
		if err := indexes.Copy(ed, table, source); err != nil {
			return err
		}
	}
	return ed.Store(table)
}
