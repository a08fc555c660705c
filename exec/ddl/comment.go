package ddl

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/exec/ddl/tables"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// within has, for the parts that COMMENT can name, the kind of object in which it looks for them.
var within = map[pg.ObjectType]catalog.Kind{
	pg.ObjectType_OBJECT_COLUMN: catalog.TableKind, pg.ObjectType_OBJECT_TABCONSTRAINT: catalog.TableKind,
	pg.ObjectType_OBJECT_DOMCONSTRAINT: catalog.DomainKind,
}

func comment(ed *edit.Editor, n *pg.CommentStmt) error {
	kind, name, member := edit.Kinds[n.Objtype], edit.NameIn(n.Object), ""
	if items := n.Object.GetList().GetItems(); within[n.Objtype] != "" {
		if len(items) == 1 {
			return pgerr.New(pgerr.SyntaxError, "column name must be qualified")
		}
		kind, name, member = within[n.Objtype], edit.RangeVar(items[:len(items)-1]), parse.Word(items[len(items)-1])
		if kind == catalog.DomainKind {
			name = edit.NameIn(items[0])
		}
	}
	if kind == "" {
		return pgerr.Unsupported("COMMENT ON " + strings.TrimPrefix(n.Objtype.String(), "OBJECT_"))
	}
	object, missing, err := ed.LookUp(kind, name)
	_, isType := object.(*catalog.Type)
	switch {
	case err != nil:
		return err
	case missing != nil:
		return missing
	case member == "" && catalog.KindOf(object) != kind && kind != edit.TypeKind:
		return edit.WrongKind(object, kind)
	case kind == edit.TypeKind && !isType:
		return pgerr.Unsupported("COMMENT on the row type of a relation")
	}
	noun := catalog.Noun(object)
	if within[n.Objtype] == catalog.TableKind {
		noun = "relation"
	}
	if err := ed.MustOwnAs(noun, object); err != nil {
		return err
	}
	if index, ok := object.(*catalog.Index); ok && member == "" {
		return edit.Modify(ed, ed.Table(index.Table), func(table *catalog.Table) error {
			indexes.Replace(table, index.OID).Comment = n.Comment
			return nil
		})
	}
	return edit.Modify(ed, object, func(private catalog.Object) error {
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
		column, err := depend.ColumnOf(object, member)
		if err != nil {
			return nil, err
		}
		return &column.Comment, nil
	}
	switch c, index := tables.ConstraintNamed(object, member); {
	case c != nil:
		return &c.Comment, nil
	case index != nil:
		return &index.ConstraintComment, nil
	}
	return nil, noSuchConstraint(object, member)
}
