package pgcatalog

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

type trigger struct {
	catalog.Trigger
	table types.OID
}

func triggers(r *Reader) (all []trigger) {
	for _, object := range r.own() {
		for _, t := range slices.Concat(asTable(object).Triggers, asView(object).Triggers) {
			all = append(all, trigger{t, oidOf(object)})
		}
	}
	return all
}

var pgTrigger = project(triggers,
	col("oid", types.OIDType, func(t trigger) types.OID { return t.OID }).found(byOID),
	col("tgrelid", types.OIDType, func(t trigger) types.OID { return t.table }).found(byOID),
	same[trigger]("tgparentid", types.OIDType, 0),
	col("tgname", types.Name, func(t trigger) string { return t.Name }),
	col("tgfoid", types.OIDType, trigger.function),
	col("tgtype", types.Int2, func(t trigger) int16 { return int16(t.Type) }),
	col("tgenabled", types.Char, func(t trigger) byte { return "ORAD"[t.Enabled] }),
	same[trigger]("tgisinternal", types.Bool, false),
	same[trigger]("tgconstrrelid", types.OIDType, 0),
	same[trigger]("tgconstrindid", types.OIDType, 0),
	col("tgconstraint", types.OIDType, func(t trigger) types.OID { return t.Constraint.OID }),
	col("tgdeferrable", types.Bool, func(t trigger) bool { return t.Deferrable }),
	col("tginitdeferred", types.Bool, func(t trigger) bool { return t.InitiallyDeferred }),
	col("tgnargs", types.Int2, func(t trigger) int16 { return int16(len(t.Arguments)) }),
	vector("tgattr", types.Int2Vector, func(_ *Reader, t trigger) []int16 { return t.UpdateOf }),
	col("tgargs", types.Bytea, trigger.arguments),
	opt("tgqual", types.NodeTree, func(t trigger) string { return t.When }),
	opt("tgoldtable", types.Name, func(t trigger) string { return t.Tables[bind.OldRow] }),
	opt("tgnewtable", types.Name, func(t trigger) string { return t.Tables[bind.NewRow] }),
).about(0, 0.1)

func (t trigger) arguments() string {
	return strings.Join(mapped(t.Arguments, func(argument string) string { return argument + "\x00" }), "")
}

func (t trigger) function() types.OID {
	if t.Builtin != "" {
		return builtinOID(builtin.Functions(t.Builtin)[0])
	}
	return t.Function
}
