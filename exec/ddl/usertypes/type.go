// Package usertypes defines enums, composite types and domains.
//
// Invariants:
//   - A types.Type is never changed. A new definition is a new one with the same OID, which storing
//     passes on to every object that holds the old.
//   - An enum's labels are distinct, and each keeps its OID when others are added.
package usertypes

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/tables"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

func newType(ed *edit.Editor, name *pg.RangeVar) (*catalog.Type, error) {
	id, existing, err := ed.ClaimName(name)
	if existing != nil {
		err = edit.DuplicateType(id.Name)
	}
	return &catalog.Type{Ident: id}, err
}

// CreateEnum runs CREATE TYPE ... AS ENUM.
func CreateEnum(ed *edit.Editor, n *pg.CreateEnumStmt) error {
	enum, err := newType(ed, edit.RangeVar(n.TypeName))
	if err != nil {
		return err
	}
	var labels []string
	seen := map[string]bool{}
	for _, node := range n.Vals {
		label := parse.Word(node)
		if err := checkLabel(label); err != nil {
			return err
		}
		if seen[label] {
			return pgerr.New(pgerr.UniqueViolation, `duplicate key value violates unique constraint "pg_enum_typid_label_index"`)
		}
		labels, enum.LabelOIDs, seen[label] = append(labels, label), append(enum.LabelOIDs, ed.Tx.NewOID()), true
	}
	enum.Type = types.NewEnum(enum.OID, ed.Tx.NewOID(), enum.Name.Name, ident.Quote(enum.Name.Name), labels)
	return ed.Store(enum)
}

func checkLabel(label string) error {
	if len(label) > edit.MaxNameBytes {
		return pgerr.New(pgerr.InvalidName, `invalid enum label "%s"`, label).WithDetail("Labels must be %d bytes or less.", edit.MaxNameBytes)
	}
	return nil
}

// AlterEnum adds or renames a label.
func AlterEnum(ed *edit.Editor, n *pg.AlterEnumStmt) error {
	object, err := ed.Find(catalog.EnumKind, edit.RangeVar(n.TypeName), false)
	if err != nil {
		return err
	}
	enum, err := edit.Editable(ed, object.(*catalog.Type))
	if err = cmp.Or(err, checkLabel(n.NewVal)); err != nil {
		return err
	}
	labels := slices.Clone(enum.Type.Labels)
	anchor := cmp.Or(n.OldVal, n.NewValNeighbor)
	at := slices.Index(labels, anchor)
	switch {
	case slices.Contains(labels, n.NewVal) && (n.OldVal == "" || at >= 0):
		return ed.Present(pgerr.New(pgerr.DuplicateObject, `enum label "%s" already exists`, n.NewVal), n.SkipIfNewValExists)
	case anchor == "" && !n.NewValIsAfter: // the parse tree does not tell RENAME from BEFORE
		return pgerr.Unsupported("naming an empty enum label in ALTER TYPE")
	case anchor == "":
		at = len(labels)
	case at < 0:
		return pgerr.New(pgerr.InvalidParameterValue, `"%s" is not an existing enum label`, anchor)
	case n.OldVal == "" && n.NewValIsAfter:
		at++
	}
	if n.OldVal != "" {
		labels[at] = n.NewVal
	} else {
		labels, enum.LabelOIDs = slices.Insert(labels, at, n.NewVal), slices.Insert(enum.LabelOIDs, at, ed.Tx.NewOID())
	}
	enum.Type = edit.Relabeled(enum.Type, enum.Name.Name, labels)
	if err := ed.Store(enum); err != nil {
		return err
	}
	codec := ed.Functions.Context
	if n.OldVal == "" && !ed.Tx.HasMade(enum.OID) || slices.Contains(codec.NewLabels, types.Label{Type: enum.OID, Name: n.OldVal}) {
		codec.NewLabels = append(codec.NewLabels, types.Label{Type: enum.OID, Name: n.NewVal})
	}
	return nil
}

// CreateComposite runs CREATE TYPE ... AS (...).
func CreateComposite(ed *edit.Editor, n *pg.CompositeTypeStmt) error {
	composite, err := newType(ed, n.Typevar)
	for i := 0; i < len(n.Coldeflist) && err == nil; i++ {
		err = tables.AddAttribute(ed, composite, n.Coldeflist[i].GetColumnDef())
	}
	if err = cmp.Or(err, tables.CheckColumns(composite.Columns)); err != nil {
		return err
	}
	return ed.Store(composite)
}
