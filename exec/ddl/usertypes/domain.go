package usertypes

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/tables"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// CreateDomain runs CREATE DOMAIN.
func CreateDomain(ed *edit.Editor, n *pg.CreateDomainStmt) error {
	domain, err := newType(ed, edit.RangeVar(n.Domainname))
	if err != nil {
		return err
	}
	base, typmod, err := ed.Binder.Type(n.TypeName)
	if err != nil {
		return err
	}
	if edit.IsPseudo(base) {
		return pgerr.New(pgerr.DatatypeMismatch, `"%s" is not a valid base type for a domain`, base.Name).At(n.TypeName.Location)
	}
	if domain.Collation, err = ed.Collation(n.CollClause, base); err != nil {
		return err
	}
	domain.Type = types.NewDomain(domain.OID, ed.Tx.NewOID(), domain.Name.Name, ident.Quote(domain.Name.Name), base, typmod)
	domain.Value = expr.NewVar("value", base, typmod)
	for _, node := range n.Constraints {
		if err := constrainDomain(ed, domain, node.GetConstraint()); err != nil {
			return err
		}
	}
	return ed.Store(domain)
}

func constrainDomain(ed *edit.Editor, domain *catalog.Type, c *pg.Constraint) (err error) {
	switch c.Contype {
	case pg.ConstrType_CONSTR_NULL:
	case pg.ConstrType_CONSTR_NOTNULL:
		if !domain.NotNull {
			domain.NotNullConstraint, err = ed.NewConstraint(domain, c.Conname, "", "not_null")
			domain.NotNull = true
		}
	case pg.ConstrType_CONSTR_DEFAULT:
		if domain.Default != nil {
			return pgerr.New(pgerr.SyntaxError, "multiple default expressions").At(c.Location)
		}
		domain.Default, err = ed.Binder.Default(c.RawExpr, types.Field{Name: domain.Name.Name, Type: domain.Value.Type, Typmod: domain.Value.Typmod})
	case pg.ConstrType_CONSTR_CHECK:
		var check catalog.Check
		if check.Constraint, err = ed.NewConstraint(domain, c.Conname, "", "check"); err != nil {
			return err
		}
		check.NotValid = c.SkipValidation
		check.Condition, err = ed.Binder.Check(c.RawExpr, "", []*expr.Expr{domain.Value})
		domain.Checks = append(domain.Checks, check)
	default:
		err = pgerr.New(pgerr.SyntaxError, "only NOT NULL and CHECK constraints are possible for domains").At(c.Location)
	}
	return err
}

// AlterDomain runs ALTER DOMAIN.
func AlterDomain(ed *edit.Editor, n *pg.AlterDomainStmt) error {
	old, err := ed.Find(catalog.DomainKind, edit.RangeVar(n.TypeName), false)
	if err != nil {
		return err
	}
	err = edit.Modify(ed, old.(*catalog.Type), func(domain *catalog.Type) error {
		if err := changeDomain(ed, domain, n); err != nil {
			return err
		}
		return validateDomain(ed, domain, old.(*catalog.Type))
	})
	if err != nil || n.Subtype == "T" || n.Subtype == "V" {
		return err
	}
	return passConstraintsOn(ed, catalog.TypeOf(old))
}

// passConstraintsOn updates the views, defaults and other stored trees that convert values to a domain.
func passConstraintsOn(ed *edit.Editor, domain *types.Type) error {
	for _, dependent := range ed.Tx.Catalog().Dependents(domain.OID) {
		holder := ed.Tx.Catalog().ByOID(dependent.Identity().OID)
		private := tree.Clone(holder)
		if !ed.Binder.Reenter(private, domain) {
			continue
		}
		if err := ed.Claim(holder); err != nil {
			return err
		}
		if err := ed.Store(private); err != nil {
			return err
		}
	}
	return nil
}

func changeDomain(ed *edit.Editor, domain *catalog.Type, n *pg.AlterDomainStmt) error {
	c, _ := tables.ConstraintNamed(domain, n.Name)
	switch action := n.Subtype; {
	case action == "T": // SET or DROP DEFAULT
		if domain.Default = nil; n.Def != nil {
			return constrainDomain(ed, domain, &pg.Constraint{Contype: pg.ConstrType_CONSTR_DEFAULT, RawExpr: n.Def})
		}
	case action == "O": // SET NOT NULL
		return constrainDomain(ed, domain, &pg.Constraint{Contype: pg.ConstrType_CONSTR_NOTNULL})
	case action == "C": // ADD CONSTRAINT
		return constrainDomain(ed, domain, n.Def.GetConstraint())
	case action == "N", action == "X" && c == &domain.NotNullConstraint: // DROP NOT NULL
		domain.NotNull, domain.NotNullConstraint = false, catalog.Constraint{}
	case c == nil:
		return ed.Absent(tables.UndefinedConstraint(domain, n.Name), n.MissingOk)
	case action == "X": // DROP CONSTRAINT
		depend.RemovePart(domain, c.OID)
	default: // VALIDATE CONSTRAINT
		c.NotValid = false
	}
	return nil
}

// validateDomain checks the stored values of a domain against the constraints that old did not have.
func validateDomain(ed *edit.Editor, domain, old *catalog.Type) error {
	if domain.NotNull && !old.NotNull {
		if err := failIfAnyValue(ed, domain, expr.NewIsNull(domain.Value), pgerr.NotNullViolation, "contains null values"); err != nil {
			return err
		}
	}
	for _, check := range tables.NewlyValid(domain.Checks, old.Checks) {
		if err := failIfAnyValue(ed, domain, expr.NewNot(check.Condition), pgerr.CheckViolation, "contains values that violate the new constraint"); err != nil {
			return err
		}
	}
	return nil
}

// failIfAnyValue is FailIfAny for a condition on the Value of a domain, and every column that holds one.
func failIfAnyValue(ed *edit.Editor, domain *catalog.Type, condition *expr.Expr, code pgerr.Code, fault string) error {
	for _, holder := range ed.HoldersOf(domain) {
		// Writers are kept out: the rows that they have yet to commit would escape the check.
		if err := ed.Tx.LockObject(ed.Functions.Ctx, holder.OID, lock.Share); err != nil {
			return err
		}
		if err := ed.Unchanged(holder.OID); err != nil {
			return err
		}
		table := ed.Table(holder.OID)
		column := table.Columns[table.Position(holder.Column)]
		if column.Type.Underlying() != domain.Type.Underlying() {
			return pgerr.New(pgerr.FeatureNotSupported, `cannot alter type "%s" because column "%s.%s" uses it`, domain.Name.Name, table.Name.Name, column.Name)
		}
		onColumn := tree.Clone(condition)
		tree.Substitute(onColumn, map[expr.VarID]*expr.Expr{domain.Value.ID: expr.New(expr.Relabel, domain.Value.Type, column.Var)})
		e := pgerr.New(code, `column "%s" of table "%s" %s`, column.Name, table.Name.Name, fault)
		e.Column = column.Name
		if err := ed.FailIfAny(table, onColumn, e); err != nil {
			return err
		}
	}
	return nil
}
