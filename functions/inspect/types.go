package inspect

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/aggregate"
	"github.com/pgflat/pgflat/internal/types"
)

var typeFunctions = slices.Concat(
	functions.Comparisons("oidvector", types.OIDVector), functions.Comparisons("int2vector", types.Int2Vector),
	functions.Comparisons("pg_lsn_", types.LSN), functions.Comparisons("xid", types.XID)[:2],
	functions.Comparisons("tid", types.TID), aggregate.MinMax(types.TID), functions.Comparisons("cid", types.CID)[:1],
	[]functions.Builtin{
		functions.Pure2("xideqint4", types.XID, types.Int4, types.Bool, func(x uint32, n int32) bool { return x == uint32(n) }).Operator("="),
		functions.Pure2("xidneqint4", types.XID, types.Int4, types.Bool, func(x uint32, n int32) bool { return x != uint32(n) }).Operator("<>"),
		functions.Relabel(types.NodeTree, types.Text, functions.Implicit),
		functions.Relabel(types.RegProc, types.RegProcedure, functions.Implicit),
		functions.Relabel(types.RegProcedure, types.RegProc, functions.Implicit),
		functions.Relabel(types.RegOper, types.RegOperator, functions.Implicit),
		functions.Relabel(types.RegOperator, types.RegOper, functions.Implicit),
		stable("oidvectortypes", types.Text, typeNames, types.OIDVector),
	},
)

func typeNames(r functions.Row) (names string, err error) {
	for i, oid := range types.Elements[types.OID](functions.Arg[types.Array](r, 0)) {
		if i > 0 {
			names += ", "
		}
		if t := r.Types.TypeByOID(oid); t != nil {
			names += r.Types.TypeName(t, types.NoTypmod)
		} else {
			names += "???"
		}
	}
	return names, nil
}
