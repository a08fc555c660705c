package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// kind is what messages call an object.
type kind string

var droppable = map[pg.ObjectType]kind{
	pg.ObjectType_OBJECT_TABLE: "table", pg.ObjectType_OBJECT_VIEW: "view", pg.ObjectType_OBJECT_TYPE: "type",
	pg.ObjectType_OBJECT_DOMAIN: "domain", pg.ObjectType_OBJECT_EXTENSION: "extension",
}

func (k kind) dropTag() string { return "DROP " + strings.ToUpper(string(k)) }

func kindOf(object catalog.Object) kind {
	switch object.(type) {
	case *catalog.Table:
		return "table"
	case *catalog.View:
		return "view"
	case *catalog.Extension:
		return "extension"
	}
	return "type"
}

func describe(object catalog.Object) string {
	return string(kindOf(object)) + " " + ident.Quote(object.Identity().Name.Name)
}

// claim locks an object in order to change it.
func (s *statement) claim(object catalog.Object) error {
	oid := object.Identity().OID
	if err := s.Tx.Claim(s.Functions.Ctx, oid); err != nil {
		return err
	}
	return s.unchanged(oid)
}

func (s *statement) drop(k kind, n *pg.DropStmt) error {
	var named []catalog.Object
	for _, node := range n.Objects {
		object, missing, err := s.find(k, node)
		switch {
		case err != nil:
			return err
		case missing != nil && !n.MissingOk:
			return missing
		case missing != nil:
			s.skip(missing, pgerr.SuccessfulCompletion)
		case !slices.Contains(named, object):
			named = append(named, object)
		}
	}
	doomed, reasons, err := s.claimWithDependents(named)
	if err != nil {
		return err
	}
	if dependents := doomed[len(named):]; len(dependents) > 0 {
		if n.Behavior != pg.DropBehavior_DROP_CASCADE {
			return stillNeeded(named, reasons)
		}
		if err := s.cascade(dependents); err != nil {
			return err
		}
	}
	changes := make([]catalog.Change, len(doomed))
	for i, object := range doomed {
		changes[i] = catalog.Change{Object: object, Drop: true}
	}
	s.Tx.Change(changes...)
	return nil
}

// find returns the object of kind k that node names, or else what to say if there is none.
func (s *statement) find(k kind, node *pg.Node) (object catalog.Object, missing *pgerr.Error, err error) {
	if k == "extension" {
		if extension := s.Bind.Catalog.Extension(word(node)); extension != nil {
			return extension, nil, nil
		}
		return nil, pgerr.New(pgerr.UndefinedObject, `extension "%s" does not exist`, word(node)), nil
	}
	name, noun, code := rangeVar(node.GetList().GetItems()), k, pgerr.UndefinedTable
	if typeName := node.GetTypeName(); typeName != nil {
		name, noun, code = rangeVar(typeName.Names), "type", pgerr.UndefinedObject
	}
	schemas := s.Bind.SearchPath
	if name.Schemaname != "" {
		if schemas = []string{name.Schemaname}; !s.Bind.Catalog.HasSchema(name.Schemaname) {
			return nil, undefinedSchema(name.Schemaname), nil
		}
	}
	for _, schema := range schemas {
		if object = s.Bind.Catalog.ByName(catalog.Name{Schema: schema, Name: name.Relname}); object != nil {
			return object, nil, checkKind(object, k)
		}
	}
	if t := types.ByName(name.Relname); t != nil && noun == "type" {
		return nil, nil, pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop type %s because it is required by the database system", t)
	}
	return nil, pgerr.New(code, `%s "%s" does not exist`, noun, name.Relname), nil
}

func checkKind(object catalog.Object, want kind) error {
	switch actual, name := kindOf(object), object.Identity().Name.Name; {
	case actual == want, want == "domain" && catalog.TypeOf(object).Base != nil:
		return nil
	case want == "type":
		return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop type %s because %s requires it", ident.Quote(name), describe(object)).
			WithHint("You can drop %s instead.", describe(object))
	case want == "domain":
		return pgerr.New(pgerr.WrongObjectType, `"%s" is not a domain`, name)
	default:
		return pgerr.New(pgerr.WrongObjectType, `"%s" is not a %s`, name, want).WithHint("Use %s to remove a %s.", actual.dropTag(), actual)
	}
}

// claimWithDependents claims objects and then whatever needs them, and says why of each of the latter.
func (s *statement) claimWithDependents(objects []catalog.Object) (all []catalog.Object, reasons []string, err error) {
	all = slices.Clone(objects)
	for i := 0; i < len(all); i++ {
		if err := s.claim(all[i]); err != nil {
			return nil, nil, err
		}
		for _, other := range s.Tx.Catalog().Objects() {
			if slices.Contains(other.Identity().Needs, all[i].Identity().OID) && !slices.Contains(all, other) {
				all, reasons = append(all, other), append(reasons, describe(other)+" depends on "+describe(all[i]))
			}
		}
	}
	return all, reasons, nil
}

func stillNeeded(named []catalog.Object, reasons []string) error {
	e := pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop desired object(s) because other objects depend on them")
	if len(named) == 1 {
		e = pgerr.New(e.Code, "cannot drop %s because other objects depend on it", describe(named[0]))
	}
	return e.WithDetail("%s", strings.Join(reasons, "\n")).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}

// cascade announces the dependents that go too. A table or composite type would lose only a part.
func (s *statement) cascade(dependents []catalog.Object) error {
	lines := make([]string, len(dependents))
	for i, object := range dependents {
		if kindOf(object) != "view" && catalog.TypeOf(object).Base == nil {
			return pgerr.Unsupported("DROP ... CASCADE to a part of " + describe(object))
		}
		lines[i] = "drop cascades to " + describe(object)
	}
	notice := pgerr.Notice(pgerr.SuccessfulCompletion, "%s", lines[0])
	if len(lines) > 1 {
		notice = pgerr.Notice(notice.Code, "drop cascades to %d other objects", len(lines)).WithDetail("%s", strings.Join(lines, "\n"))
	}
	s.notify(notice)
	return nil
}
