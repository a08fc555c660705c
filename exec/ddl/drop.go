package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/cascade"
	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

func drop(ed *edit.Editor, n *pg.DropStmt) error {
	if err := indexes.CheckConcurrentDrop(n); err != nil {
		return err
	}
	kind := edit.Kinds[n.RemoveType]
	var named []*depend.Part
	for _, node := range n.Objects {
		name := edit.NameIn(node)
		object, missing, err := ed.LookUp(kind, name)
		if missing != nil {
			err = ed.Absent(nothingToDrop(kind, name, missing), n.MissingOk)
		} else if err == nil {
			err = checkDroppable(ed, object, kind)
			named = append(named, ed.Dropped(object))
		}
		if err != nil {
			return err
		}
	}
	return cascade.Drop(ed, n.Behavior, named...)
}

func nothingToDrop(kind catalog.Kind, name *pg.RangeVar, missing *pgerr.Error) *pgerr.Error {
	if missing.Code != pgerr.UndefinedTable {
		return missing
	}
	e := pgerr.New(missing.Code, `%s "%s" does not exist`, kind, name.Relname)
	if kind == catalog.IndexKind {
		e.Code = pgerr.UndefinedObject
	}
	return e
}

func checkDroppable(ed *edit.Editor, object catalog.Object, want catalog.Kind) error {
	required := func(what, by string) error {
		return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", what, by).WithHint("You can drop %s instead.", by)
	}
	_, isType := object.(*catalog.Type)
	switch actual := catalog.KindOf(object); {
	case actual == want, want == edit.TypeKind && isType:
	case want == edit.TypeKind:
		return required(ed.DescribeType(catalog.TypeOf(object)), ed.Describe(object))
	case want == catalog.DomainKind:
		return edit.WrongKind(object, want)
	default:
		return edit.WrongKind(object, want).WithHint("Use DROP %s to remove %s.", edit.Keyword(actual), edit.WithArticle(actual))
	}
	if err := ed.MayDrop(object); err != nil {
		return err
	}
	switch o := object.(type) {
	case *catalog.Schema:
		if o.Name.Name == catalog.SystemSchema {
			return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop schema %s because it is required by the database system", o.Name.Name)
		}
	case *catalog.Sequence:
		if o.IsIdentity {
			return required(ed.Describe(o), ed.PartOf(ed.Table(o.OwnedBy.OID), o.OwnedBy).Describe())
		}
	case *catalog.Index:
		if o.Constraint != 0 {
			return required(ed.Describe(o), ed.Dropped(o).Describe())
		}
	}
	return nil
}
