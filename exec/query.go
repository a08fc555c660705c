package exec

import (
	"strconv"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/operator"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// verb returns the name of the statement that q is.
func verb(q *expr.Query) string {
	if write, ok := q.From.(*expr.Write); ok {
		return write.Kind.String()
	}
	return "SELECT"
}

// writes reports whether q changes a table. Only its top level can.
func writes(q *expr.Query) bool {
	for _, cte := range q.With {
		if writes(cte.Query) {
			return true
		}
	}
	_, ok := q.From.(*expr.Write)
	return ok
}

// runQuery starts a query and, if it writes, completes it.
func (s *Session) runQuery(b *binding, params []*types.Column) (result, error) {
	name := verb(b.query)
	if writes(b.query) {
		if err := s.refuseIfReadOnly(name); err != nil && !b.writesOnlyTemporary() {
			return result{}, err
		}
	}
	p, runtime, err := s.plan(b, params)
	if err != nil {
		return result{}, err
	}
	r := result{tag: name, counted: true, rows: &cursor.Cursor{Plan: p, Runtime: runtime}}
	if !writes(b.query) {
		if p.Locking != 0 {
			err = s.refuseIfReadOnly("SELECT " + p.Locking.String())
		}
		return r, err
	}
	if name == "INSERT" {
		r.tag += " 0" // once the OID of the new row
	}
	if b.columns != nil {
		return r, r.rows.Store()
	}
	execution, err := complete(p, runtime)
	if err != nil {
		return result{}, err
	}
	return result{tag: withCount(r.tag, execution.RowsWritten())}, nil
}

// complete runs a plan for its effect, and returns the closed execution for its counts.
func complete(p *plan.Plan, runtime *operator.Runtime) (*operator.Execution, error) {
	execution, err := operator.Start(p, runtime)
	if err != nil {
		return nil, err
	}
	defer execution.Close()
	for {
		if batch, err := execution.Next(); batch == nil || err != nil {
			return execution, err
		}
	}
}

func withCount(tag string, count int64) string { return tag + " " + strconv.FormatInt(count, 10) }
