package ddl

import (
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (s *statement) drop(n *pg.DropStmt) error {
	if err := checkConcurrentDrop(n); err != nil {
		return err
	}
	kind := kinds[n.RemoveType]
	var named []*part
	for _, node := range n.Objects {
		name := nameIn(node)
		object, missing, err := s.lookUp(kind, name)
		if missing != nil {
			err = s.absent(nothingToDrop(kind, name, missing), n.MissingOk)
		} else if err == nil {
			err = s.checkDroppable(object, kind)
			named = append(named, s.dropped(object))
		}
		if err != nil {
			return err
		}
	}
	return s.dropParts(n.Behavior, named...)
}

func (s *statement) dropped(object catalog.Object) *part {
	if index, ok := object.(*catalog.Index); ok {
		return s.partOf(s.table(index.Table), catalog.Ref{OID: index.OID})
	}
	return s.whole(object)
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

func (s *statement) checkDroppable(object catalog.Object, want catalog.Kind) error {
	required := func(what, by string) error {
		return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", what, by).WithHint("You can drop %s instead.", by)
	}
	_, isType := object.(*catalog.Type)
	switch actual := catalog.KindOf(object); {
	case actual == want, want == typeKind && isType:
	case want == typeKind:
		return required(s.describeType(catalog.TypeOf(object)), s.describe(object))
	case want == catalog.DomainKind:
		return wrongKind(object, want)
	default:
		return wrongKind(object, want).WithHint("Use DROP %s to remove %s.", keyword(actual), withArticle(actual))
	}
	if err := s.mayDrop(object); err != nil {
		return err
	}
	switch o := object.(type) {
	case *catalog.Schema:
		if o.Name.Name == catalog.SystemSchema {
			return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop schema %s because it is required by the database system", o.Name.Name)
		}
	case *catalog.Sequence:
		if o.IsIdentity {
			return required(s.describe(o), s.partOf(s.table(o.OwnedBy.OID), o.OwnedBy).describe())
		}
	case *catalog.Index:
		if o.Constraint != 0 {
			return required(s.describe(o), s.dropped(o).describe())
		}
	}
	return nil
}

// dropParts drops parts, with those that go with them, and with those that need them if behavior is
// CASCADE.
func (s *statement) dropParts(behavior pg.DropBehavior, named ...*part) error {
	c, err := s.cascadeFrom(named)
	if err != nil {
		return err
	}
	if casualties := c.casualties(); len(casualties) > 0 {
		if behavior != pg.DropBehavior_DROP_CASCADE {
			return stillNeeded(named, casualties)
		}
		s.notify(cascadeNotice(casualties))
	}
	return c.carryOut()
}

// dropQuietly is dropParts with CASCADE and without a notice.
func (s *statement) dropQuietly(named ...*part) error {
	c, err := s.cascadeFrom(named)
	if err != nil {
		return err
	}
	return c.carryOut()
}

func stillNeeded(named []*part, casualties []*doomed) error {
	e := pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop desired object(s) because other objects depend on them")
	if len(named) == 1 {
		e = pgerr.New(e.Code, "cannot drop %s because other objects depend on it", named[0].describe())
	}
	return e.WithDetail("%s", listed(casualties, func(d *doomed) string { return d.describe() + " depends on " + d.reason() })).
		WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}

func cascadeNotice(casualties []*doomed) *pgerr.Error {
	lines := listed(casualties, func(d *doomed) string { return "drop cascades to " + d.describe() })
	if len(casualties) == 1 {
		return pgerr.Notice(pgerr.SuccessfulCompletion, "%s", lines)
	}
	return pgerr.Notice(pgerr.SuccessfulCompletion, "drop cascades to %d other objects", len(casualties)).WithDetail("%s", lines)
}

func listed[T any](casualties []T, line func(T) string) string {
	const most = 100
	var lines []string
	for _, d := range casualties[:min(most, len(casualties))] {
		lines = append(lines, line(d))
	}
	if rest := len(casualties) - most; rest == 1 {
		lines = append(lines, "and 1 other object (see server log for list)")
	} else if rest > 1 {
		lines = append(lines, fmt.Sprintf("and %d other objects (see server log for list)", rest))
	}
	return strings.Join(lines, "\n")
}
