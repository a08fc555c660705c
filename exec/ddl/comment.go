package ddl

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// within has, for the parts that COMMENT can name, the kind of object in which it looks for them.
var within = map[pg.ObjectType]catalog.Kind{
	pg.ObjectType_OBJECT_COLUMN: catalog.TableKind, pg.ObjectType_OBJECT_TABCONSTRAINT: catalog.TableKind,
	pg.ObjectType_OBJECT_DOMCONSTRAINT: catalog.DomainKind,
}

func (s *statement) comment(n *pg.CommentStmt) error {
	kind, name, member := kinds[n.Objtype], nameIn(n.Object), ""
	if items := n.Object.GetList().GetItems(); within[n.Objtype] != "" {
		if len(items) == 1 {
			return pgerr.New(pgerr.SyntaxError, "column name must be qualified")
		}
		kind, name, member = within[n.Objtype], rangeVar(items[:len(items)-1]), word(items[len(items)-1])
		if kind == catalog.DomainKind {
			name = nameIn(items[0])
		}
	}
	if kind == "" {
		return pgerr.Unsupported("COMMENT ON " + strings.TrimPrefix(n.Objtype.String(), "OBJECT_"))
	}
	object, missing, err := s.lookUp(kind, name)
	_, isType := object.(*catalog.Type)
	switch {
	case err != nil:
		return err
	case missing != nil:
		return missing
	case member == "" && catalog.KindOf(object) != kind && kind != typeKind:
		return wrongKind(object, kind)
	case kind == typeKind && !isType:
		return pgerr.Unsupported("COMMENT on the row type of a relation")
	}
	noun := catalog.Noun(object)
	if within[n.Objtype] == catalog.TableKind {
		noun = "relation"
	}
	if err := s.mustOwnAs(noun, object); err != nil {
		return err
	}
	if index, ok := object.(*catalog.Index); ok && member == "" {
		return modify(s, s.table(index.Table), func(table *catalog.Table) error {
			replaceIndex(table, index.OID).Comment = n.Comment
			return nil
		})
	}
	return modify(s, object, func(private catalog.Object) error {
		place, err := commentPlace(private, n.Objtype, member)
		if err == nil {
			*place = n.Comment
		}
		return err
	})
}

func commentPlace(object catalog.Object, objectType pg.ObjectType, member string) (*string, error) {
	if member == "" {
		return &object.Identity().Comment, nil
	}
	if objectType == pg.ObjectType_OBJECT_COLUMN {
		column, err := columnOf(object, member)
		if err != nil {
			return nil, err
		}
		return &column.Comment, nil
	}
	switch c, index := constraintNamed(object, member); {
	case c != nil:
		return &c.Comment, nil
	case index != nil:
		return &index.ConstraintComment, nil
	}
	return nil, noSuchConstraint(object, member)
}
