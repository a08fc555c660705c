package operator

import (
	"errors"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// minJoinedRows is the smallest batch for which a subplan is run as a join.
const minJoinedRows = 4 * minSoughtRows

var errManyAnswers = errors.New("operator: a subplan has several rows")

// together runs a correlated subplan as a join with its parameters, in which a seeker looks them up.
type together struct {
	builder
	sub  *plan.Subplan
	each functions.Kernel // runs it for one row after another

	tried    bool
	root     operator // nil unless the join would be quicker
	params   types.Batch
	answered []bool
	rest     types.Selection
}

// answeringTogether returns a kernel with the results of each, which runs sub and takes only its parameters.
func (b builder) answeringTogether(each functions.Kernel, sub *plan.Subplan) functions.Kernel {
	return (&together{builder: b, sub: sub, each: each}).run
}

func (t *together) compile() {
	t.tried = true
	form := t.sub.Together()
	if form == nil || t.sought(form.Source) == nil || form.Source.Info().Rows > maxSoughtEntries ||
		anyExpression(t.sub.Root, func(e *expr.Expr) bool { return e.Contains(needsSession) }) {
		return
	}
	var batch types.Batch
	t.given = func() (*types.Batch, error) {
		if batch, t.params.Rows = t.params, nil; batch.Rows == nil {
			return nil, nil
		}
		return &batch, nil
	}
	t.root = t.draining().build(form.Root)
}

func (t *together) run(args []*types.Column, rows types.Selection, out *types.Column) error {
	if len(rows) >= minJoinedRows && !t.tried {
		t.compile()
	}
	if len(rows) < minJoinedRows || t.root == nil {
		return t.each(args, rows, out)
	}
	if t.join(args, rows, out) != nil { // so that the error is that of the first row to have one
		return t.each(args, rows, out)
	}
	if t.rest = rows.Where(t.answered, false, t.rest); len(t.rest) == 0 {
		return nil
	}
	if err := t.each(args, t.rest[:1], out); err != nil {
		return err
	}
	for i := range t.rest[1:].All() {
		out.Set(i, out, int(t.rest[0]))
	}
	return nil
}

// join stores the answers of the rows for which the subplan finds any.
func (t *together) join(args []*types.Column, rows types.Selection, out *types.Column) error {
	numbers := types.Wrap(types.Int4.Type, []int32(types.FirstRows(rows.Extent())), nil)
	t.params, t.answered = types.Batch{Columns: append(slices.Clip(args), numbers), Rows: rows}, zeroed(t.answered, rows.Extent())
	return drain(t.Env, t.root, func(batch *types.Batch) error {
		numbers := types.Values[int32](batch.Columns[0])
		for k := range batch.Rows.All() {
			if t.answered[numbers[k]] {
				return errManyAnswers
			}
			t.answered[numbers[k]] = true
			out.Set(int(numbers[k]), batch.Columns[1], k)
		}
		return nil
	})
}
