package pgcatalog

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// builtIn is a row of the table of built-ins, here as an operator or a cast.
type builtIn = *functions.Builtin

func (n Names) builtins(keep func(builtIn) bool) (all []builtIn) {
	for b := range builtin.All() {
		if keep(b) && n.home(extensionOf(b)) != nil {
			all = append(all, b)
		}
	}
	return all
}

// extensionOf looks at the types too, as a cast to or from an extension's type belongs to it.
func extensionOf(b builtIn) string {
	if len(b.Args) == 0 {
		return b.Extension
	}
	return cmp.Or(b.Extension, b.Args[0].Extension, b.Result.Extension)
}

func operators(r *Reader) []builtIn {
	return r.builtins(func(b builtIn) bool { return b.Symbol != "" })
}
func casts(r *Reader) []builtIn {
	return r.builtins(func(b builtIn) bool { return b.CastContext != 0 })
}

func functionOID(b builtIn) types.OID { return when(b.Name != "", builtinOID(b)) }
func leftType(b builtIn) *types.Type  { return when(len(b.Args) == 2, b.Args[0]) }
func rightType(b builtIn) *types.Type { return b.Args[len(b.Args)-1] }

var pgOperator = project(operators,
	col("oid", types.OIDType, builtinOID),
	col("oprname", types.Name, func(b builtIn) string { return b.Symbol }),
	ask("oprnamespace", types.OIDType, func(r *Reader, b builtIn) types.OID { return r.home(extensionOf(b)).OID }),
	owner[builtIn]("oprowner"),
	col("oprkind", types.Char, func(b builtIn) byte { return "lb"[len(b.Args)-1] }),
	col("oprcanmerge", types.Bool, func(b builtIn) bool { return b.Comparison == expr.Equal }),
	col("oprcanhash", types.Bool, func(b builtIn) bool { return b.Comparison == expr.Equal }),
	col("oprleft", types.OIDType, func(b builtIn) types.OID { return typeOID(leftType(b)) }),
	col("oprright", types.OIDType, func(b builtIn) types.OID { return rightType(b).OID }),
	col("oprresult", types.OIDType, func(b builtIn) types.OID { return b.Result.OID }),
	same[builtIn]("oprcom", types.OIDType, 0),
	same[builtIn]("oprnegate", types.OIDType, 0),
	col("oprcode", types.RegProc, functionOID),
	same[builtIn]("oprrest", types.RegProc, 0),
	same[builtIn]("oprjoin", types.RegProc, 0),
)

var pgCast = project(casts,
	col("oid", types.OIDType, builtinOID),
	col("castsource", types.OIDType, func(b builtIn) types.OID { return b.Args[0].OID }),
	col("casttarget", types.OIDType, func(b builtIn) types.OID { return b.Result.OID }),
	col("castfunc", types.OIDType, functionOID),
	col("castcontext", types.Char, func(b builtIn) byte { return "eai"[b.CastContext-functions.Explicit] }),
	col("castmethod", types.Char, func(b builtIn) byte {
		return cmp.Or(when[byte](b.NewKernel == nil, 'b'), when[byte](b.Name == "", 'i'), 'f')
	}),
)

// equalityOID returns the operator = of a type, or 0 if it uses another type's.
func equalityOID(t *types.Type) types.OID {
	if t.Is(types.Varchar) {
		t = types.Text.Type
	}
	all := builtin.Operators("=")
	if i := slices.IndexFunc(all, func(b builtIn) bool { return b.Args[0].Is(t) && b.Args[1].Is(t) }); i >= 0 {
		return builtinOID(all[i])
	}
	return 0
}
