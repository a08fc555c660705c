package ddl

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

const maxNameBytes = 63

// chooseName returns owner_detail_label, numbered if need be. As in PostgreSQL, the longer of owner
// and detail is shortened until the name fits.
func chooseName(owner, detail, label string, taken func(string) bool) string {
	for n, suffix := 1, "_"+label; ; n, suffix = n+1, "_"+label+strconv.Itoa(n) {
		first, second, room := owner, detail, maxNameBytes-len(suffix)-min(len(detail), 1)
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

// constraintName returns the name that was written for a constraint of a table or domain, or else
// makes one up that is new to the schema.
func (s *statement) constraintName(owner catalog.Object, written, detail, label string) (string, error) {
	id, own := owner.Identity(), catalog.ConstraintNames(owner)
	if slices.Contains(own, written) && written != "" {
		return "", duplicateConstraint(owner, written)
	}
	return cmp.Or(written, chooseName(id.Name.Name, detail, label, func(name string) bool {
		return slices.Contains(own, name) || s.Bind.Catalog.Constrained(catalog.Name{Schema: id.Name.Schema, Name: name}) != nil
	})), nil
}

func (s *statement) newConstraint(owner catalog.Object, written, detail, label string) (catalog.Constraint, error) {
	name, err := s.constraintName(owner, written, detail, label)
	return catalog.Constraint{OID: s.Tx.NewOID(), Name: name}, err
}

func duplicateConstraint(owner catalog.Object, name string) error {
	noun := "relation"
	if catalog.KindOf(owner) == catalog.DomainKind {
		noun = "domain"
	}
	return pgerr.New(pgerr.DuplicateObject, `constraint "%s" for %s "%s" already exists`, name, noun, owner.Identity().Name.Name)
}

// claimName reserves the name of a new object, and returns the object that has it already, if any.
func (s *statement) claimName(name *pg.RangeVar) (id catalog.Ident, existing catalog.Object, err error) {
	if err := s.checkDatabase(name); err != nil {
		return id, nil, err
	}
	schema, err := s.creationSchema(name.Schemaname, name.Relpersistence)
	if e, ok := errors.AsType[*pgerr.Error](err); ok {
		return id, nil, pgerr.From(e).At(name.Location)
	} else if err != nil {
		return id, nil, err
	}
	id = catalog.Ident{OID: s.Tx.NewOID(), Name: catalog.Name{Schema: schema, Name: name.Relname}}
	existing, err = s.reserve(id.Name)
	return id, existing, err
}

// reserve keeps others from giving a name, and returns the object that has it already, if any.
func (s *statement) reserve(name catalog.Name) (existing catalog.Object, err error) {
	if name.Schema == catalog.SystemSchema {
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to create "%s.%s"`, name.Schema, name.Name).
			WithDetail("System catalog modifications are currently disallowed.")
	}
	if err := s.Tx.ClaimName(s.Functions.Ctx, name); err != nil {
		return nil, err
	}
	if t := types.ByName(name.Name); t != nil {
		if extension := s.Tx.Catalog().Extension(t.Extension); extension != nil && extension.Name.Schema == name.Schema {
			return nil, duplicateType(name)
		}
	}
	return s.Tx.Catalog().ByName(name), nil
}

// claimNew is claimName for a relation. It returns no OID if IF NOT EXISTS finds one.
func (s *statement) claimNew(name *pg.RangeVar, ifNotExists bool) (catalog.Ident, error) {
	id, existing, err := s.claimName(name)
	if existing != nil {
		return catalog.Ident{}, s.present(nameTaken(existing), ifNotExists && catalog.KindOf(existing).IsRelation())
	}
	return id, err
}

// nameTaken is the error for a relation whose name an existing object has.
func nameTaken(existing catalog.Object) *pgerr.Error {
	if !catalog.KindOf(existing).IsRelation() {
		return duplicateType(existing.Identity().Name).
			WithHint("A relation has an associated type of the same name, so you must use a name that doesn't conflict with any existing type.")
	}
	return pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists`, existing.Identity().Name.Name)
}

func duplicateType(name catalog.Name) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateObject, `type "%s" already exists`, name.Name)
}
