package statement

import (
	"slices"

	"github.com/pgflat/pgflat/functions/sequence"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Merged returns b as a write of a stream with a column for each parameter, or nil if that could differ
// from running b for each row.
func (b *Binding) Merged() *Binding {
	if b.triedMerging {
		return b.mergedForm
	}
	if b.triedMerging = true; b.Query == nil || !rowsAreIndependent(b.Query, b.Catalog) {
		return nil
	}
	merged, stream := *b, new(expr.Stream)
	merged.Query, merged.Planned = tree.Clone(b.Query), Planned{}
	stream.Columns = lists.Map(b.Params, func(t *types.Type) *expr.Expr { return expr.NewVar("", t, types.NoTypmod) })
	tree.Each(merged.Query, func(e *expr.Expr) bool {
		if e.Kind == expr.Param {
			*e = *stream.Columns[e.Index]
		}
		return true
	})
	merged.Query.From.(*expr.Write).Input, b.mergedForm = stream, &merged
	return &merged
}

// freshValues are the volatile functions whose calls nothing else can observe.
var freshValues = []string{"gen_random_uuid", "uuid_generate_v4", "uuidv4", "uuidv7", "clock_timestamp"}

// rowsAreIndependent reports whether q inserts one row, and neither it nor what its table does with
// that row looks at the others or waits for the end of the statement.
func rowsAreIndependent(q *expr.Query, c *catalog.Catalog) bool {
	write, ok := q.From.(*expr.Write)
	if !ok || write.Kind != expr.Insert || write.Input != nil || write.Via != 0 || q.With != nil {
		return false
	}
	table, ok := c.ByOID(write.Table).(*catalog.Table)
	if !ok || len(table.Triggers) > 0 || table.Security.Enabled ||
		slices.ContainsFunc(table.Indexes, func(index *catalog.Index) bool { return index.Deferrable }) ||
		slices.ContainsFunc(c.ReferencesTo(table), func(r catalog.Reference) bool { return r.From.OID == table.OID || mayChangeKey(write, table, r) }) {
		return false
	}
	// Conflicts often send the rows back to run one by one, which would draw numbers twice.
	independent, mayDraw := true, write.Conflict == nil
	judge := func(e *expr.Expr) bool {
		switch {
		case e.Kind == expr.Subquery || e.Func != nil && (e.Func.OID != 0 || e.Func.Class != expr.Scalar):
			independent = false
		case e.Func != nil && sequence.Draws(e.Func.Name):
			independent, mayDraw = independent && mayDraw, false
		case e.Func != nil && e.Func.Volatility == expr.Volatile:
			independent = independent && slices.Contains(freshValues, e.Func.Name)
		}
		return independent
	}
	tree.Each(q, judge)
	tree.Each(table.Checks, judge)
	tree.Each(table.Indexes, judge)
	for _, column := range table.Columns {
		if column.Generated {
			tree.Each(column.Default, judge)
		}
	}
	return independent
}

// mayChangeKey reports whether an upsert may give another value to a column that r refers to.
func mayChangeKey(write *expr.Write, table *catalog.Table, r catalog.Reference) bool {
	return write.Actions != nil && slices.ContainsFunc(r.Referenced, func(column catalog.Ref) bool {
		i := table.Position(column.Column)
		return table.Columns[i].MayChange(write.Target.Columns[i], write.Actions[0].Values[i])
	})
}
