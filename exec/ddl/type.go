package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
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
	for _, node := range n.Vals {
		switch label := word(node); {
		case len(label) > maxNameBytes:
			return pgerr.New(pgerr.InvalidName, `invalid enum label "%s"`, label).WithDetail("Labels must be %d bytes or less.", maxNameBytes)
		case slices.Contains(labels, label):
			return pgerr.New(pgerr.UniqueViolation, `duplicate key value violates unique constraint "pg_enum_typid_label_index"`)
		}
		labels = append(labels, word(node))
	}
	enum.Type = types.NewEnum(enum.OID, s.Tx.NewOID(), enum.Name.Name, ident.Quote(enum.Name.Name), labels)
	return s.store(enum)
}

func (s *statement) createComposite(n *pg.CompositeTypeStmt) error {
	composite, err := s.newType(n.Typevar)
	if err != nil {
		return err
	}
	fields := make([]types.Field, len(n.Coldeflist))
	for i, node := range n.Coldeflist {
		if fields[i], err = s.field(node.GetColumnDef()); err != nil {
			return err
		}
	}
	if err := checkFields(fields); err != nil {
		return err
	}
	composite.Type = s.rowType(composite.Ident, fields)
	return s.store(composite)
}

func (s *statement) createDomain(n *pg.CreateDomainStmt) error {
	domain, err := s.newType(rangeVar(n.Domainname))
	if err != nil {
		return err
	}
	base, typmod, err := s.binder.Type(n.TypeName)
	if err != nil {
		return err
	}
	if isPseudo(base) {
		return pgerr.New(pgerr.DatatypeMismatch, `"%s" is not a valid base type for a domain`, base.Name).At(n.TypeName.Location)
	}
	if err := s.checkCollation(n.CollClause, base); err != nil {
		return err
	}
	domain.Type = types.NewDomain(domain.OID, s.Tx.NewOID(), domain.Name.Name, ident.Quote(domain.Name.Name), base, typmod)
	domain.Value = expr.NewVar("value", base, typmod)
	for _, node := range n.Constraints {
		if err := s.constrainDomain(domain, node.GetConstraint()); err != nil {
			return err
		}
	}
	return s.store(domain)
}

func (s *statement) constrainDomain(domain *catalog.Type, c *pg.Constraint) (err error) {
	switch c.Contype {
	case pg.ConstrType_CONSTR_NULL:
	case pg.ConstrType_CONSTR_NOTNULL:
		domain.NotNull = true
	case pg.ConstrType_CONSTR_DEFAULT:
		if domain.Default != nil {
			return pgerr.New(pgerr.SyntaxError, "multiple default expressions").At(c.Location)
		}
		domain.Default, err = s.binder.Default(c.RawExpr, types.Field{Name: domain.Name.Name, Type: domain.Value.Type, Typmod: domain.Value.Typmod})
	case pg.ConstrType_CONSTR_CHECK:
		taken := func(name string) bool {
			return slices.ContainsFunc(domain.Checks, func(check catalog.Check) bool { return check.Name == name })
		}
		if taken(c.Conname) {
			return pgerr.New(pgerr.DuplicateObject, `constraint "%s" for domain "%s" already exists`, c.Conname, domain.Name.Name)
		}
		check := catalog.Check{Constraint: catalog.Constraint{Name: cmp.Or(c.Conname, chooseName(domain.Name.Name, "", "check", taken))}}
		check.Condition, err = s.binder.Check(c.RawExpr, "", []*expr.Expr{domain.Value})
		domain.Checks = append(domain.Checks, check)
	default:
		err = pgerr.New(pgerr.SyntaxError, "only NOT NULL and CHECK constraints are possible for domains").At(c.Location)
	}
	return err
}
