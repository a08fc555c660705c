package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (s *statement) newType(name *pg.RangeVar) (*catalog.Type, error) {
	id, existing, err := s.claimName(name)
	if existing != nil {
		err = duplicateType(id.Name)
	}
	return &catalog.Type{Ident: id}, err
}

func (s *statement) createEnum(n *pg.CreateEnumStmt) error {
	enum, err := s.newType(rangeVar(n.TypeName))
	if err != nil {
		return err
	}
	var labels []string
	seen := map[string]bool{}
	for _, node := range n.Vals {
		label := word(node)
		if err := checkLabel(label); err != nil {
			return err
		}
		if seen[label] {
			return pgerr.New(pgerr.UniqueViolation, `duplicate key value violates unique constraint "pg_enum_typid_label_index"`)
		}
		labels, enum.LabelOIDs, seen[label] = append(labels, label), append(enum.LabelOIDs, s.Tx.NewOID()), true
	}
	enum.Type = types.NewEnum(enum.OID, s.Tx.NewOID(), enum.Name.Name, ident.Quote(enum.Name.Name), labels)
	return s.store(enum)
}

func checkLabel(label string) error {
	if len(label) > maxNameBytes {
		return pgerr.New(pgerr.InvalidName, `invalid enum label "%s"`, label).WithDetail("Labels must be %d bytes or less.", maxNameBytes)
	}
	return nil
}

// relabeled returns another definition of an enum type.
func relabeled(t *types.Type, name string, labels []string) *types.Type {
	return types.NewEnum(t.OID, t.Array.OID, name, ident.Quote(name), labels)
}

func (s *statement) alterEnum(n *pg.AlterEnumStmt) error {
	object, err := s.find(catalog.EnumKind, rangeVar(n.TypeName), false)
	if err != nil {
		return err
	}
	enum, err := editable(s, object.(*catalog.Type))
	if err = cmp.Or(err, checkLabel(n.NewVal)); err != nil {
		return err
	}
	labels := slices.Clone(enum.Type.Labels)
	anchor := cmp.Or(n.OldVal, n.NewValNeighbor)
	at := slices.Index(labels, anchor)
	switch {
	case slices.Contains(labels, n.NewVal) && (n.OldVal == "" || at >= 0):
		return s.present(pgerr.New(pgerr.DuplicateObject, `enum label "%s" already exists`, n.NewVal), n.SkipIfNewValExists)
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
		labels, enum.LabelOIDs = slices.Insert(labels, at, n.NewVal), slices.Insert(enum.LabelOIDs, at, s.Tx.NewOID())
	}
	enum.Type = relabeled(enum.Type, enum.Name.Name, labels)
	return s.store(enum)
}

func (s *statement) createComposite(n *pg.CompositeTypeStmt) error {
	composite, err := s.newType(n.Typevar)
	for i := 0; i < len(n.Coldeflist) && err == nil; i++ {
		err = s.addAttribute(composite, n.Coldeflist[i].GetColumnDef())
	}
	if err = cmp.Or(err, checkColumns(composite.Columns)); err != nil {
		return err
	}
	return s.store(composite)
}

func (s *statement) addAttribute(composite *catalog.Type, def *pg.ColumnDef) error {
	if composite.LastNumber++; composite.LastNumber > maxColumns {
		return tooManyColumns()
	}
	column, err := s.plainColumn(def.Colname, def, composite.LastNumber)
	if err != nil {
		return err
	}
	if composite.Columns = append(composite.Columns, column); composite.Type == nil {
		return nil
	}
	return checkColumnType(composite, column)
}
