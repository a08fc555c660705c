package bind

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (b *converter) domain(t *types.Type) *catalog.Type {
	return b.env.Catalog.ByOID(t.OID).(*catalog.Type)
}

// enterDomain returns e, which is of the base type of t, as a checked value of t.
func (b *converter) enterDomain(e *expr.Expr, t *types.Type) *expr.Expr {
	domain := b.domain(t)
	if !domain.NotNull && len(domain.Checks) == 0 {
		return relabel(e, t, types.NoTypmod)
	}
	var shared sharing
	value := shared.add(e)
	checked := relabel(value, t, types.NoTypmod)
	require := func(condition *expr.Expr, constraint string, failure *pgerr.Error) {
		failure.Schema, failure.DataType, failure.Constraint = domain.Name.Schema, domain.Name.Name, constraint
		checked = expr.New(expr.Require, t, checked, condition)
		checked.Failure = failure
	}
	if domain.NotNull {
		require(expr.NewNot(expr.NewIsNull(value)), "", pgerr.New(pgerr.NotNullViolation, "domain %s does not allow null values", t))
	}
	byName := func(x, y catalog.Check) int { return strings.Compare(x.Name, y.Name) }
	for _, check := range slices.SortedFunc(slices.Values(domain.Checks), byName) {
		require(substitute(check.Condition, domain.Value, value), check.Name,
			pgerr.New(pgerr.CheckViolation, `value for domain %s violates check constraint "%s"`, t, check.Name))
	}
	return shared.in(checked)
}

func substitute(e, variable, value *expr.Expr) *expr.Expr {
	return e.Replace(func(v *expr.Expr) *expr.Expr {
		if v.Kind == expr.Var && v.ID == variable.ID {
			return value
		}
		return nil
	})
}

// validated checks the domains anywhere within a value that came from a codec, which knows no
// constraints.
func (b *converter) validated(e *expr.Expr) *expr.Expr {
	switch t := e.Type; {
	case !holdsDomain(t):
		return e
	case t.Base != nil:
		return b.enterDomain(b.validated(relabel(e, t.Base, t.BaseTypmod)), t)
	case t.Elem != nil:
		return mapElements(e, t, b.validated)
	default:
		return mapFields(e, t, func(_ int, field *expr.Expr) *expr.Expr { return b.validated(field) })
	}
}

func holdsDomain(t *types.Type) bool {
	return t.Base != nil || t.Elem != nil && holdsDomain(t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f types.Field) bool { return holdsDomain(f.Type) })
}
