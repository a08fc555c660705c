package tables

import (
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// A virtual generated column is stored like any other. This file refuses what PostgreSQL, which
// computes it on reading, cannot do with one.

func checkVirtual(column *catalog.Column, value *expr.Expr) error {
	const detail = "Virtual generated columns that make use of user-defined %s are not yet supported."
	hasUserType := func(e *expr.Expr) bool { return e.Type.OID >= types.FirstUserOID }
	callsUserFunction := func(e *expr.Expr) bool {
		return e.Func != nil && (e.Func.OID != 0 || builtin.Of(e.Func).Extension != "")
	}
	switch {
	case !column.Virtual:
		return nil
	case column.Type.Base != nil:
		return pgerr.New(pgerr.FeatureNotSupported, `virtual generated column "%s" cannot have a domain type`, column.Name)
	case hasUserType(column.Var):
		return pgerr.New(pgerr.FeatureNotSupported, `virtual generated column "%s" cannot have a user-defined type`, column.Name).WithDetail(detail, "types")
	case value.Contains(callsUserFunction):
		return pgerr.New(pgerr.FeatureNotSupported, "generation expression uses user-defined function").WithDetail(detail, "functions")
	case value.Contains(hasUserType):
		return pgerr.New(pgerr.FeatureNotSupported, "generation expression uses user-defined type").WithDetail(detail, "types")
	}
	return nil
}

func cannotAlterVirtual(table *catalog.Table, column *catalog.Column, action, where string) error {
	return pgerr.New(pgerr.FeatureNotSupported, "ALTER TABLE / %s is not supported for virtual generated columns%s", action, where).
		WithDetail(`Column "%s" of relation "%s" is a virtual generated column.`, column.Name, table.Name.Name)
}
