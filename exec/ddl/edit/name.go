package edit

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// MaxNameBytes is the length of the longest name.
const MaxNameBytes = 63

// ChooseName returns owner_detail_label, numbered if need be. As in PostgreSQL, the longer of owner
// and detail is shortened until the name fits.
func ChooseName(owner, detail, label string, taken func(string) bool) string {
	for n, suffix := 1, "_"+label; ; n, suffix = n+1, "_"+label+strconv.Itoa(n) {
		first, second, room := owner, detail, MaxNameBytes-len(suffix)-min(len(detail), 1)
		for len(first)+len(second) > room {
			if len(first) > len(second) {
				first = first[:len(first)-1]
			} else {
				second = second[:len(second)-1]
			}
		}
		if detail != "" {
			first += "_" + second
		}
		if name := strings.ToValidUTF8(first, "") + suffix; !taken(name) {
			return name
		}
	}
}

// ConstraintName returns the name that was written for a constraint of a table or domain, or else
// makes one up that is new to the schema.
func (ed *Editor) ConstraintName(owner catalog.Object, written, detail, label string) (string, error) {
	id, own := owner.Identity(), catalog.ConstraintNames(owner)
	if slices.Contains(own, written) && written != "" {
		return "", DuplicateConstraint(owner, written)
	}
	return cmp.Or(written, ChooseName(id.Name.Name, detail, label, func(name string) bool {
		return slices.Contains(own, name) || ed.Bind.Catalog.Constrained(catalog.Name{Schema: id.Name.Schema, Name: name}) != nil
	})), nil
}

func (ed *Editor) NewConstraint(owner catalog.Object, written, detail, label string) (catalog.Constraint, error) {
	name, err := ed.ConstraintName(owner, written, detail, label)
	return catalog.Constraint{OID: ed.Tx.NewOID(), Name: name}, err
}

func DuplicateConstraint(owner catalog.Object, name string) error {
	noun := "relation"
	if catalog.KindOf(owner) == catalog.DomainKind {
		noun = "domain"
	}
	return pgerr.New(pgerr.DuplicateObject, `constraint "%s" for %s "%s" already exists`, name, noun, owner.Identity().Name.Name)
}

// ClaimName reserves the name of a new object, and returns the object that has it already, if any.
func (ed *Editor) ClaimName(name *pg.RangeVar) (id catalog.Ident, existing catalog.Object, err error) {
	if err := ed.checkDatabase(name); err != nil {
		return id, nil, err
	}
	schema, err := ed.CreationSchema(name.Schemaname, name.Relpersistence)
	if e, ok := errors.AsType[*pgerr.Error](err); ok {
		return id, nil, pgerr.From(e).At(name.Location)
	} else if err != nil {
		return id, nil, err
	}
	id = catalog.Ident{OID: ed.Tx.NewOID(), Name: catalog.Name{Schema: schema, Name: name.Relname}}
	existing, err = ed.Reserve(id.Name)
	return id, existing, err
}

// Reserve keeps others from giving a name, and returns the object that has it already, if any.
func (ed *Editor) Reserve(name catalog.Name) (existing catalog.Object, err error) {
	if name.Schema == catalog.SystemSchema {
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to create "%s.%s"`, name.Schema, name.Name).
			WithDetail("System catalog modifications are currently disallowed.")
	}
	if err := ed.Tx.ClaimName(ed.Functions.Ctx, name); err != nil {
		return nil, err
	}
	if t := types.ByName(name.Name); t != nil {
		if extension := ed.Tx.Catalog().Extension(t.Extension); extension != nil && extension.Name.Schema == name.Schema {
			return nil, DuplicateType(name)
		}
	}
	return ed.Tx.Catalog().ByName(name), nil
}

// ClaimNew is ClaimName for a relation. It returns no OID if IF NOT EXISTS finds one.
func (ed *Editor) ClaimNew(name *pg.RangeVar, ifNotExists bool) (catalog.Ident, error) {
	id, existing, err := ed.ClaimName(name)
	if existing != nil {
		return catalog.Ident{}, ed.Present(NameTaken(existing), ifNotExists && catalog.KindOf(existing).IsRelation())
	}
	return id, err
}

// NameTaken is the error for a relation whose name an existing object has.
func NameTaken(existing catalog.Object) *pgerr.Error {
	if !catalog.KindOf(existing).IsRelation() {
		return DuplicateType(existing.Identity().Name).
			WithHint("A relation has an associated type of the same name, so you must use a name that doesn't conflict with any existing type.")
	}
	return pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists`, existing.Identity().Name.Name)
}

func DuplicateType(name catalog.Name) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateObject, `type "%s" already exists`, name.Name)
}

// The letters by which the grammar says how long a relation's rows last.
const (
	Temporary = "t"
	Unlogged  = "u"
)

// CreationSchema returns, and locks, the schema in which a name with the given qualifier is created.
func (ed *Editor) CreationSchema(qualifier, persistence string) (string, error) {
	name, err := ed.TargetSchema(qualifier, persistence)
	if err != nil {
		return "", err
	}
	return name, ed.MayCreateIn(ed.Bind.User, name)
}

// TargetSchema is CreationSchema whatever the user's privileges.
func (ed *Editor) TargetSchema(qualifier, persistence string) (string, error) {
	name, own := ed.Bind.SchemaOf(qualifier), ed.Bind.TemporarySchema
	switch {
	case name == "" && persistence == Temporary:
		name = own
	case name == "" && len(ed.Bind.SearchPath) == 0:
		return "", pgerr.New(pgerr.InvalidSchemaName, "no schema has been selected to create in")
	case name == "":
		name = ed.Bind.SearchPath[0]
	}
	schema := ed.Bind.Catalog.Schema(name)
	switch {
	case name == own && persistence == Unlogged:
		return "", pgerr.New(pgerr.InvalidTableDefinition, "only temporary relations may be created in temporary schemas")
	case name == own && schema == nil:
		return name, ed.Store(&catalog.Schema{Ident: catalog.Ident{OID: ed.Tx.NewOID(), Name: catalog.Name{Name: name}, Owner: acl.Bootstrap}})
	case schema == nil:
		return "", UndefinedSchema(name)
	case name != own && schema.IsTemporary():
		return "", pgerr.New(pgerr.InvalidTableDefinition, "cannot create relations in temporary schemas of other sessions")
	case name != own && persistence == Temporary:
		return "", pgerr.New(pgerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema")
	}
	return name, ed.Use(schema.OID)
}

// ReserveSchema keeps others from giving a schema that name, and returns the error if one has it.
func (ed *Editor) ReserveSchema(name string) (taken *pgerr.Error, err error) {
	if strings.HasPrefix(name, "pg_") {
		return nil, pgerr.New(pgerr.ReservedName, `unacceptable schema name "%s"`, name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	}
	if err := ed.Tx.ClaimName(ed.Functions.Ctx, catalog.Name{Schema: name}); err != nil || !ed.Tx.Catalog().HasSchema(name) {
		return nil, err
	}
	return pgerr.New(pgerr.DuplicateSchema, `schema "%s" already exists`, name), nil
}
