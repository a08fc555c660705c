package typing

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (cv *Converter) domain(t *types.Type) *catalog.Type {
	return cv.names.Env.Catalog.ByOID(t.OID).(*catalog.Type)
}

// enterDomain returns e, which is of the base type of t, as a checked value of t.
func (cv *Converter) enterDomain(e *expr.Expr, t *types.Type) *expr.Expr {
	domain := cv.domain(t)
	if !domain.NotNull && len(domain.Checks) == 0 {
		return build.Relabel(e, t, types.NoTypmod)
	}
	var shared build.Sharing
	value := shared.Add(e)
	checked := build.Relabel(value, t, types.NoTypmod)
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
		require(build.Substitute(check.Condition, domain.Value, value), check.Name,
			pgerr.New(pgerr.CheckViolation, `value for domain %s violates check constraint "%s"`, t, check.Name))
	}
	return shared.In(checked)
}

// Reenter gives each conversion to a domain within a private tree the constraints that the domain has now, and
// reports whether there are any such conversions.
func (cv *Converter) Reenter(root any, t *types.Type) (found bool) {
	tree.Each(root, func(e *expr.Expr) bool {
		entry := e
		for entry.Kind == expr.Require && entry.Type.Is(t) {
			entry = entry.Args[0]
		}
		if entry.Kind != expr.Relabel || !entry.Type.Is(t) || !entry.Args[0].Type.Is(t.Base) {
			return true
		}
		cv.Reenter(entry.Args[0], t)
		*e, found = *cv.enterDomain(entry.Args[0], t), true
		return false
	})
	return found
}

// Validated checks the domains anywhere within a value that came from a codec, which knows no
// constraints.
func (cv *Converter) Validated(e *expr.Expr) *expr.Expr {
	switch t := e.Type; {
	case !HoldsDomain(t):
		return e
	case t.Base != nil:
		return cv.enterDomain(cv.Validated(build.Relabel(e, t.Base, t.BaseTypmod)), t)
	case t.Elem != nil:
		return mapElements(e, t, cv.Validated)
	default:
		return mapFields(e, t, func(_ int, field *expr.Expr) *expr.Expr { return cv.Validated(field) })
	}
}

// HoldsDomain reports whether t is a domain, or has one among its elements or fields.
func HoldsDomain(t *types.Type) bool {
	return t.Base != nil || t.Elem != nil && HoldsDomain(t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f types.Field) bool { return HoldsDomain(f.Type) })
}
