package exec

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/functions/sequence"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// A driver's executemany sends a one-row INSERT again and again without waiting. Where no row can tell
// whether the others came in statements of their own, they are stored as the rows of one.

// Execution is a Bind and an Execute of the unnamed portal.
type Execution struct {
	Values           [][]byte
	Formats, Results Formats
	Limited          bool // to some number of rows
}

// Merges reports whether ExecuteAll is worth trying on a prepared statement.
func (s *Session) Merges(statementName string) bool {
	st := s.statements[statementName]
	return st != nil && st.binding != nil && st.merged() != nil
}

// ExecuteAll carries out up to a batch of executions of a prepared statement, and calls bound before
// it sends the result of each. If it has not merged them, it has changed nothing, and they must be
// run one by one.
func (s *Session) ExecuteAll(statementName string, executions []Execution, bound func(i int, d Description)) (merged bool, err error) {
	s.wake()
	defer s.startTimeout()()
	st := s.statements[statementName]
	if _, err := s.revalidate(st); err != nil || st.merged() == nil || s.refuseIfReadOnly("") != nil {
		return false, err
	}
	returned, each, err := s.storeAll(st.merged(), executions)
	if returned == nil {
		return false, err
	}
	defer returned.Close()
	s.ClosePortal("")
	s.tx.shared = true
	tag := withCount("INSERT 0", each)
	for i, e := range executions {
		if bound(i, Description{Columns: st.columns, Formats: e.Results}); st.columns != nil && each > 0 {
			if _, err := returned.Forward(1, func(row *types.Batch) error { return s.client.Rows(&s.codec, row, e.Results) }); err != nil {
				return true, err
			}
		}
		s.client.Complete(tag)
	}
	return true, nil
}

// storeAll returns what b yields, and how many rows each execution has written. It returns nil, with
// nothing changed, unless all have succeeded and have written alike.
func (s *Session) storeAll(b *binding, executions []Execution) (returned *cursor.Cursor, each int64, err error) {
	rows := s.decodeAll(b, executions)
	if rows == nil {
		return nil, 0, nil
	}
	before, deferred := s.tx.Savepoint(), s.tx.deferred
	returned, written, err := s.runOnRows(b, rows)
	if each = written / int64(len(executions)); err == nil && (written == 0 || each == 1) {
		return returned, each, nil
	}
	if returned.Close(); err != nil && cameOfWaiting(pgerr.From(err).Code) {
		return nil, 0, err
	}
	s.tx.RollbackTo(before)
	s.tx.deferred = deferred
	s.lockEpoch++
	return nil, 0, nil
}

// cameOfWaiting reports whether an error is no row's fault, and must not be risked a second time.
func cameOfWaiting(code pgerr.Code) bool {
	const rollback, intervention = "40", "57"
	return code == pgerr.LockNotAvailable || strings.HasPrefix(string(code), rollback) || strings.HasPrefix(string(code), intervention)
}

// decodeAll returns a row for each execution, or nil if one is at fault.
func (s *Session) decodeAll(b *binding, executions []Execution) *types.Batch {
	columns := lists.Map(b.params, func(t *types.Type) *types.Column { return t.NewColumn(len(executions)) })
	for _, e := range executions {
		if len(e.Values) != len(columns) || !e.Formats.fit(len(columns)) || e.Formats.checkCodes() != nil || e.Results.checkCodes() != nil ||
			b.columns != nil && (e.Limited || !e.Results.fit(len(b.columns))) {
			return nil
		}
		for i, value := range e.Values {
			if s.decodeParam(columns[i], value, e.Formats.Binary(i)) != nil {
				return nil
			}
		}
	}
	return &types.Batch{Columns: columns, Rows: types.FirstRows(len(executions))}
}

// runOnRows completes a write of a stream, whose cursor has a row for each row written.
func (s *Session) runOnRows(b *binding, rows *types.Batch) (returned *cursor.Cursor, written int64, err error) {
	returned = new(cursor.Cursor)
	if returned.Plan, returned.Runtime, err = s.plan(b, nil); err != nil {
		return returned, 0, err
	}
	returned.Runtime.Stream = func() (next *types.Batch, _ error) {
		next, rows = rows, nil
		return next, nil
	}
	err = returned.Store()
	return returned, returned.Stored(), err
}

// merged returns b as a write of a stream with a column for each parameter, or nil if that could differ
// from running b for each row.
func (b *binding) merged() *binding {
	if b.triedMerging {
		return b.mergedForm
	}
	if b.triedMerging = true; b.query == nil || !rowsAreIndependent(b.query, b.catalog) {
		return nil
	}
	merged, stream := *b, new(expr.Stream)
	merged.query, merged.planned = tree.Clone(b.query), planned{}
	stream.Columns = lists.Map(b.params, func(t *types.Type) *expr.Expr { return expr.NewVar("", t, types.NoTypmod) })
	tree.Walk(merged.query, func(place any) bool {
		if e, ok := place.(*expr.Expr); ok && e.Kind == expr.Param {
			*e = *stream.Columns[e.Index]
		}
		return true
	})
	merged.query.From.(*expr.Write).Input, b.mergedForm = stream, &merged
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
		slices.ContainsFunc(c.ReferencesTo(table), func(r catalog.Reference) bool { return r.From.OID == table.OID || write.Actions != nil }) {
		return false
	}
	// Conflicts often send the rows back to run one by one, which would draw numbers twice.
	independent, mayDraw := true, write.Conflict == nil
	judge := func(place any) bool {
		switch e, _ := place.(*expr.Expr); {
		case e == nil:
		case e.Kind == expr.Subquery || e.Func != nil && (e.Func.OID != 0 || e.Func.Class != expr.Scalar):
			independent = false
		case e.Func != nil && sequence.Draws(e.Func.Name):
			independent, mayDraw = independent && mayDraw, false
		case e.Func != nil && e.Func.Volatility == expr.Volatile:
			independent = independent && slices.Contains(freshValues, e.Func.Name)
		}
		return independent
	}
	tree.Walk(q, judge)
	tree.Walk(table.Checks, judge)
	tree.Walk(table.Indexes, judge)
	for _, column := range table.Columns {
		if column.Generated {
			tree.Walk(column.Default, judge)
		}
	}
	return independent
}
