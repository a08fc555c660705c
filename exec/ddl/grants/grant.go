// Package grants runs GRANT, REVOKE and ALTER DEFAULT PRIVILEGES. internal/acl has the rules for a list.
//
// Invariants:
//   - A statement grants or revokes only what its grantor has the grant option for, and warns of the rest.
//   - PUBLIC never has a grant option.
package grants

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/routines"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// grantTarget is a kind of object as GRANT names it.
type grantTarget struct {
	noun  string
	class acl.Class
}

var grantTargets = map[pg.ObjectType]grantTarget{
	pg.ObjectType_OBJECT_TABLE: {"relation", acl.TableClass}, pg.ObjectType_OBJECT_SEQUENCE: {"sequence", acl.SequenceClass},
	pg.ObjectType_OBJECT_DATABASE: {"database", acl.DatabaseClass}, pg.ObjectType_OBJECT_SCHEMA: {"schema", acl.SchemaClass},
	pg.ObjectType_OBJECT_TYPE: {"type", acl.TypeClass}, pg.ObjectType_OBJECT_DOMAIN: {"domain", acl.TypeClass},
	pg.ObjectType_OBJECT_FUNCTION: {"function", acl.FunctionClass}, pg.ObjectType_OBJECT_PROCEDURE: {"procedure", acl.FunctionClass},
	pg.ObjectType_OBJECT_ROUTINE: {"routine", acl.FunctionClass}, pg.ObjectType_OBJECT_LANGUAGE: {"language", acl.LanguageClass},
}

// granting is a GRANT or REVOKE, whatever its objects.
type granting struct {
	*edit.Editor
	grantTarget
	revokes, options, cascades bool

	grantees   []types.OID
	all        bool // ALL PRIVILEGES on whole objects
	privileges acl.Privileges
	onColumns  []columnGrant
}

type columnGrant struct {
	name       string
	privileges acl.Privileges
}

func readGrant(ed *edit.Editor, n *pg.GrantStmt) (*granting, error) {
	g := &granting{
		Editor: ed, grantTarget: grantTargets[n.Objtype], all: n.Privileges == nil,
		revokes: !n.IsGrant, options: n.GrantOption, cascades: n.Behavior == pg.DropBehavior_DROP_CASCADE,
	}
	if g.class == 0 {
		return nil, pgerr.Unsupported(edit.GrantVerb(n.IsGrant) + " ON " + strings.ReplaceAll(strings.TrimPrefix(n.Objtype.String(), "OBJECT_"), "_", " "))
	}
	if n.Grantor != nil {
		if grantor, err := ed.Role(n.Grantor); err != nil {
			return nil, err
		} else if grantor.OID != ed.Bind.User.OID {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "grantor must be current user")
		}
	}
	for _, node := range n.Grantees {
		role, err := ed.Role(node.GetRoleSpec())
		switch {
		case err == nil:
			g.grantees = append(g.grantees, role.OID)
		case node.GetRoleSpec().Roletype == pg.RoleSpecType_ROLESPEC_PUBLIC:
			g.grantees = append(g.grantees, acl.Public)
		default:
			return nil, err
		}
	}
	for _, node := range n.Privileges {
		if err := g.readPrivilege(node.GetAccessPriv()); err != nil {
			return nil, err
		}
	}
	return g, nil
}

func invalidPrivilege(p acl.Privileges, noun string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidGrantOperation, "invalid privilege type %s for %s", strings.TrimSuffix(p.String(), "ORARY"), noun)
}

func (g *granting) readPrivilege(n *pg.AccessPriv) error {
	p, allowed := acl.PrivilegeNamed(n.PrivName), g.class.All()
	if g.class == acl.TableClass { // GRANT ON TABLE also takes a sequence
		allowed |= acl.Usage
	}
	switch {
	case n.Cols != nil && g.class != acl.TableClass:
		return pgerr.New(pgerr.InvalidGrantOperation, "column privileges are only valid for relations")
	case p == 0 && n.PrivName != "":
		return pgerr.New(pgerr.SyntaxError, `unrecognized privilege type "%s"`, n.PrivName)
	case n.Cols != nil && p&^acl.ColumnClass.All() != 0:
		return invalidPrivilege(p, "column")
	case p&^allowed != 0:
		return invalidPrivilege(p, g.noun)
	case n.Cols == nil:
		g.privileges |= p
	}
	for _, column := range n.Cols {
		g.onColumns = append(g.onColumns, columnGrant{parse.Word(column), cmp.Or(p, acl.ColumnClass.All())})
	}
	return nil
}

// Run runs GRANT or REVOKE on objects.
func Run(ed *edit.Editor, n *pg.GrantStmt) error {
	g, err := readGrant(ed, n)
	for i := 0; i < len(n.Objects) && err == nil; i++ {
		switch node := n.Objects[i]; {
		case n.Targtype == pg.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA:
			err = g.onAllIn(parse.Word(node))
		case g.class == acl.DatabaseClass:
			err = g.onDatabase(parse.Word(node))
		default:
			err = g.onNamed(node)
		}
	}
	return err
}

func (g *granting) onAllIn(schema string) error {
	objects, err := g.allIn(schema)
	for i := 0; i < len(objects) && err == nil; i++ {
		if extension, ok := objects[i].(*catalog.Extension); ok {
			err = g.onFunctionsOf(extension, functionsOf(extension.Name.Name))
		} else {
			err = Regrant(g.Editor, objects[i], g.onObject)
		}
	}
	if err == nil && g.revokes && (schema == catalog.SystemSchema || schema == catalog.InformationSchema) && slices.Contains(g.grantees, acl.Public) {
		return g.onBuiltin(g.class.Default(acl.Bootstrap))
	}
	return err
}

func (g *granting) onNamed(node *pg.Node) error {
	if name := node.GetObjectWithArgs(); name != nil {
		return g.onFunction(name)
	}
	switch object, err := g.object(node); {
	case err != nil:
		return err
	case object == nil:
		return g.onBuiltin(g.class.Default(acl.Bootstrap))
	case catalog.IsSystem(object.Identity().OID):
		return g.onBuiltin(object.Identity().ACL)
	default:
		return Regrant(g.Editor, object, g.onObject)
	}
}

func (g *granting) onFunction(name *pg.ObjectWithArgs) error {
	f, missing, err := routines.Find(g.Editor, g.noun, name)
	switch {
	case err != nil:
		return err
	case missing == nil:
		return Regrant(g.Editor, f, g.onObject)
	}
	if extension, members := findInExtension(g.Editor, name); extension != nil {
		return g.onFunctionsOf(extension, members)
	}
	if slices.ContainsFunc(builtin.Functions(edit.RangeVar(name.Objname).Relname), func(b *functions.Builtin) bool { return b.Extension == "" }) {
		return g.onBuiltin(g.class.Default(acl.Bootstrap))
	}
	return missing
}

// onBuiltin takes, for an object whose list is fixed, only what changes nobody's rights: a grant of what
// everybody has, or its revocation from single roles.
func (g *granting) onBuiltin(list acl.List) error {
	held, _ := g.Bind.User.As(acl.Public).Held(acl.Guard{Class: g.class, Owner: acl.Bootstrap, ACL: list})
	changes := g.options || g.onWhole(g.class)&^held != 0
	if g.revokes {
		changes = slices.Contains(g.grantees, acl.Public)
	}
	if changes || g.onColumns != nil {
		return pgerr.Unsupported("changing the privileges on a built-in " + g.noun)
	}
	return nil
}

func (g *granting) allIn(schema string) ([]catalog.Object, error) {
	if schema = g.Bind.SchemaOf(schema); !g.Bind.Catalog.HasSchema(schema) {
		return nil, edit.UndefinedSchema(schema)
	}
	return slices.DeleteFunc(g.Bind.Catalog.Members(schema), func(object catalog.Object) bool {
		if catalog.KindOf(object) == catalog.ExtensionKind {
			return g.class != acl.FunctionClass || g.noun == "procedure"
		}
		return catalog.ClassOf(object) != g.class || g.class == acl.FunctionClass && g.noun != "routine" && g.noun != string(catalog.KindOf(object))
	}), g.Bind.CheckUsage(schema)
}

// object returns what the statement names, or nil for a built-in language or type.
func (g *granting) object(node *pg.Node) (catalog.Object, error) {
	switch g.class {
	case acl.LanguageClass:
		return nil, catalog.Language(parse.Word(node)).Check(g.Bind.User)
	case acl.TypeClass:
		if t, _, err := bind.New(g.Bind, nil).Type(&pg.TypeName{Names: node.GetList().Items}); err == nil && types.ByOID(t.OID) != nil {
			return nil, nil
		}
	}
	kind := map[acl.Class]catalog.Kind{acl.SchemaClass: catalog.SchemaKind, acl.TypeClass: edit.TypeKind}[g.class]
	object, missing, err := g.LookUp(cmp.Or(kind, catalog.TableKind), cmp.Or(node.GetRangeVar(), edit.NameIn(node)))
	switch actual := catalog.KindOf(object); {
	case err != nil:
		return nil, err
	case missing != nil:
		return nil, missing
	case g.noun == "domain" && actual != catalog.DomainKind:
		return nil, edit.WrongKind(object, catalog.DomainKind)
	case g.class == acl.TypeClass && catalog.ClassOf(object) != g.class:
		return nil, pgerr.Unsupported(g.Tag + " on the row type of a relation")
	case kind == "" && (actual == catalog.IndexKind || actual == catalog.CompositeKind):
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is %s`, object.Identity().Name.Name,
			strings.Replace(edit.WithArticle(actual), "a type", "a composite type", 1))
	case g.class == acl.SequenceClass && actual != catalog.SequenceKind:
		return nil, edit.WrongKind(object, catalog.SequenceKind)
	}
	return object, nil
}

// Regrant stores a change to an object's privileges. Others may go on using the object meanwhile.
func Regrant(ed *edit.Editor, object catalog.Object, change func(private catalog.Object) error) error {
	oid := object.Identity().OID
	if err := ed.Tx.LockObject(ed.Functions.Ctx, oid, lock.ShareUpdateExclusive); err != nil {
		return err
	}
	if ed.Tx.Catalog().ByOID(oid) != object {
		return edit.ErrStale
	}
	private := tree.Shell(object)
	if err := change(private); err != nil {
		return err
	}
	ed.Change(catalog.Change{Object: private})
	return nil
}

func (g *granting) onDatabase(name string) error {
	db, err := g.Database(name)
	if err == nil {
		db.ACL, err = g.attempt(db.Guard(), db.Guard(), g.onWhole(acl.DatabaseClass), subject{"database", name, ""})
	}
	if err == nil {
		g.Register(db, false)
	}
	return err
}

func (g *granting) onWhole(class acl.Class) acl.Privileges {
	if g.all {
		return class.All()
	}
	return g.privileges & class.All()
}

func (g *granting) onObject(private catalog.Object) (err error) {
	id, whole := private.Identity(), catalog.GuardOf(private)
	about, wanted := subject{catalog.Noun(private), id.Name.Name, ""}, g.onWhole(whole.Class)
	if whole.Class == acl.TableClass {
		about.kind = catalog.TableKind
	}
	switch stray := g.privileges &^ wanted; {
	case stray != 0 && whole.Class == acl.SequenceClass:
		g.Notify(pgerr.Warning(pgerr.InvalidGrantOperation, `sequence "%s" only supports USAGE, SELECT, and UPDATE privileges`, id.Name.Name))
	case stray != 0:
		return invalidPrivilege(stray, "table")
	}
	if wanted != 0 {
		if id.ACL, err = g.attempt(whole, whole, wanted, about); err != nil {
			return err
		}
	}
	for _, on := range g.onColumns {
		if _, err := depend.ColumnOf(private, on.name); err != nil {
			return err
		}
	}
	columns := catalog.ColumnsOf(private)
	for i := 0; i < len(columns) && err == nil && whole.Class == acl.TableClass; i++ {
		err = g.onColumn(private, &columns[i], whole, about)
	}
	return err
}

// onColumn also takes from a column what is revoked on its whole relation.
func (g *granting) onColumn(relation catalog.Object, column *catalog.Column, whole acl.Guard, about subject) (err error) {
	var wanted acl.Privileges
	if g.revokes && column.ACL != nil {
		wanted = g.onWhole(acl.ColumnClass)
	}
	for _, on := range g.onColumns {
		if on.name == column.Name {
			wanted |= on.privileges
		}
	}
	if wanted == 0 {
		return nil
	}
	whole.ACL, about.column = append(slices.Clip(whole.Items()), column.ACL...), column.Name
	if column.ACL, err = g.attempt(column.Guard(relation), whole, wanted, about); len(column.ACL) == 0 {
		column.ACL = nil
	}
	return err
}

// subject is what messages call an object, or a column of one.
type subject struct {
	kind         catalog.Kind
	name, column string
}

// attempt returns the list of a guard after as much of the statement as the user may do by source.
func (g *granting) attempt(guard, source acl.Guard, wanted acl.Privileges, about subject) (acl.List, error) {
	grantor, grantable := g.Bind.User.Grantor(wanted, source)
	name, isAll := `"`+about.name+`"`, g.all
	if about.column != "" {
		name, isAll = `column "`+about.column+`" of relation `+name, wanted == acl.ColumnClass.All()
	}
	if held, options := g.Bind.User.Held(source); grantable == 0 && (held|options)&guard.Class.All() == 0 {
		if about.column != "" {
			return nil, pgerr.New(pgerr.InsufficientPrivilege, "permission denied for %s", name)
		}
		return nil, acl.Denied(about.kind, about.name)
	}
	code, outcome := pgerr.PrivilegeNotGranted, "were granted"
	if g.revokes {
		code, outcome = pgerr.PrivilegeNotRevoked, "could be revoked"
	}
	if grantable == 0 {
		g.Notify(pgerr.Warning(code, "no privileges %s for %s", outcome, name))
	} else if grantable != wanted && !isAll {
		g.Notify(pgerr.Warning(code, "not all privileges %s for %s", outcome, name))
	}
	return g.apply(guard, grantor, grantable)
}

// apply returns the list of a guard after a grantor has granted or revoked privileges.
func (g *granting) apply(guard acl.Guard, grantor types.OID, privileges acl.Privileges) (_ acl.List, err error) {
	for i := 0; i < len(g.grantees) && err == nil; i++ {
		item := acl.Item{Grantee: g.grantees[i], Grantor: grantor, Privileges: privileges}
		if g.options {
			item.Grantable = privileges
		}
		switch {
		case !g.revokes && g.options && item.Grantee == acl.Public:
			err = pgerr.New(pgerr.InvalidGrantOperation, "grant options can only be granted to roles")
		case !g.revokes:
			guard.ACL, err = g.Bind.User.Grant(guard, item)
		default:
			item.Privileges &^= item.Grantable
			guard.ACL, err = g.Bind.User.Revoke(guard, item, g.cascades)
		}
	}
	return guard.ACL, err
}
