package exec

import (
	"slices"
	"strings"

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

// Arguments are the parameters of one execution.
type Arguments struct {
	Values           [][]byte
	Formats, Results Formats
}

// Merges reports whether ExecuteAll is worth trying on a prepared statement.
func (s *Session) Merges(statementName string) bool {
	st := s.statements[statementName]
	return st != nil && st.binding != nil && st.merged() != nil
}

// ExecuteAll binds the unnamed portal to a prepared statement and runs it, for each of up to a batch of
// arguments, and returns the tag that they all have. If it returns none and no error, it has changed
// nothing, and they must be run one by one.
func (s *Session) ExecuteAll(statementName string, executions []Arguments) (tag string, err error) {
	s.wake()
	defer s.startTimeout()()
	st := s.statements[statementName]
	if _, err := s.revalidate(st); err != nil || st.merged() == nil || s.refuseIfReadOnly("") != nil {
		return "", err
	}
	rows := s.decodeAll(st.params, executions)
	if rows == nil {
		return "", nil
	}
	s.ClosePortal("")
	before, deferred := s.tx.Savepoint(), s.tx.deferred
	written, err := s.runOnRows(st.merged(), rows)
	switch each := written / int64(len(executions)); {
	case err == nil && (written == 0 || each == 1):
		s.tx.shared = true
		return withCount("INSERT 0", each), nil
	case err != nil && cameOfWaiting(pgerr.From(err).Code):
		return "", err
	}
	s.tx.RollbackTo(before)
	s.tx.deferred = deferred
	s.lockEpoch++
	return "", nil
}

// cameOfWaiting reports whether an error is no row's fault, and must not be risked a second time.
func cameOfWaiting(code pgerr.Code) bool {
	const rollback, intervention = "40", "57"
	return code == pgerr.LockNotAvailable || strings.HasPrefix(string(code), rollback) || strings.HasPrefix(string(code), intervention)
}

// decodeAll returns a row for each execution, or nil if one is at fault.
func (s *Session) decodeAll(params []*types.Type, executions []Arguments) *types.Batch {
	columns := lists.Map(params, func(t *types.Type) *types.Column { return t.NewColumn(len(executions)) })
	for _, e := range executions {
		if len(e.Values) != len(params) || !e.Formats.fit(len(params)) || e.Formats.checkCodes() != nil || e.Results.checkCodes() != nil {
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

func (s *Session) runOnRows(b *binding, rows *types.Batch) (written int64, err error) {
	p, runtime, err := s.plan(b, nil)
	if err != nil {
		return 0, err
	}
	runtime.Stream = func() (next *types.Batch, _ error) {
		next, rows = rows, nil
		return next, nil
	}
	execution, err := complete(p, runtime)
	if err != nil {
		return 0, err
	}
	return execution.RowsWritten(), nil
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
	if !ok || write.Kind != expr.Insert || write.Input != nil || write.Via != 0 || write.Returns || q.With != nil {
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
	tree.Walk(write, judge)
	tree.Walk(table.Checks, judge)
	tree.Walk(table.Indexes, judge)
	for _, column := range table.Columns {
		if column.Generated {
			tree.Walk(column.Default, judge)
		}
	}
	return independent
}
