package operator

import (
	"math"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// unlimited is the row count of a LIMIT that is absent or NULL.
const unlimited = math.MaxInt64

// bounds are the LIMIT and OFFSET of a node; either may be nil.
type bounds struct {
	limit, offset *eval.Expr
	slack         *int64
	reach         *reach // set if the node is part of a sort's driver
}

func (b builder) bounds(limit, offset *expr.Expr) bounds {
	made := bounds{limit: b.compile(limit, nil), offset: b.compile(offset, nil), slack: b.slack}
	if b.reach != nil && b.reach.sort.Driver == limit {
		made.reach = b.reach
	}
	return made
}

func (b bounds) evaluate() (limit, offset int64, err error) {
	if offset, err = rowCount(b.offset, 0); err != nil {
		return 0, 0, err
	}
	if offset < 0 {
		return 0, 0, pgerr.New(pgerr.InvalidRowCountInResultOffsetClause, "OFFSET must not be negative")
	}
	if limit, err = rowCount(b.limit, unlimited); limit < 0 {
		return 0, 0, pgerr.New(pgerr.InvalidRowCountInLimitClause, "LIMIT must not be negative")
	}
	return limit, offset, err
}

// needed returns how many rows the bounds span, or unlimited.
func (b bounds) needed() (int64, error) {
	limit, offset, err := b.evaluate()
	if b.slack != nil {
		offset += min(*b.slack, unlimited-offset)
	}
	needed := limit + min(offset, unlimited-limit)
	if b.reach != nil {
		needed = min(needed, unlimited/b.reach.factor) * b.reach.factor
	}
	return needed, err
}

// rereads reports whether row locks have read the node before, with less slack.
func (b bounds) rereads() bool { return b.slack != nil && *b.slack > firstSlack }

// cut notes that rows may have been left out for the bounds.
func (b bounds) cut() {
	if b.reach != nil {
		b.reach.cut = true
	}
}

func rowCount(e *eval.Expr, absent int64) (int64, error) {
	if e == nil {
		return absent, nil
	}
	value, err := e.Value()
	if err != nil || value.IsNull(0) {
		return absent, err
	}
	return types.Values[int64](value)[0], nil
}

type limit struct {
	env    *functions.Env
	input  operator
	bounds bounds

	offset, remaining int64
	// Of the offset, so many rows have been dropped here, and so many beneath.
	dropped, skipped int64
	out              types.Batch

	ties  *eval.List
	last  []*types.Column // the values of ties in the last row within the limit
	tying bool            // the limit is reached, and the rows since have tied
}

func (b builder) limit(node *plan.Limit) operator {
	if b.slack = nil; node.Limit != nil {
		b = b.stopping()
	}
	l := &limit{env: b.Env}
	b.skipped = &l.skipped
	l.input, l.bounds = b.build(node.Input), b.bounds(node.Limit, node.Offset)
	if len(node.Ties) > 0 {
		l.ties, l.last = b.compileList(node.Ties, node.Input), newColumns(node.Ties)
	}
	return l
}

func (l *limit) Open() (err error) {
	l.tying, l.dropped = false, 0
	if l.remaining, l.offset, err = l.bounds.evaluate(); err != nil || l.remaining == 0 {
		return err
	}
	return l.input.Open()
}

func (l *limit) Next() (*types.Batch, error) {
	for l.remaining > 0 || l.tying {
		batch, err := pull(l.env, l.input)
		if batch == nil || err != nil {
			return nil, err
		}
		dropped := min(l.offset-l.skipped-l.dropped, int64(len(batch.Rows)))
		l.out = types.Batch{Columns: batch.Columns, Rows: batch.Rows[dropped:]}
		taken := int(min(l.remaining, int64(len(l.out.Rows))))
		l.dropped, l.remaining = l.dropped+dropped, l.remaining-int64(taken)
		if l.remaining == 0 && l.ties != nil {
			if taken, err = l.withTies(taken); err != nil {
				return nil, err
			}
		}
		if l.out.Rows = l.out.Rows[:taken]; taken > 0 {
			return &l.out, nil
		}
	}
	return nil, nil
}

// withTies returns how many rows of out to yield, given that the first taken are within the limit.
func (l *limit) withTies(taken int) (int, error) {
	keys, err := l.ties.Eval(&l.out)
	if err != nil {
		return 0, err
	}
	if taken > 0 {
		gather(l.last, keys, l.out.Rows[taken-1:taken])
	}
	for taken < len(l.out.Rows) && sameTuple(keys, int(l.out.Rows[taken]), l.last, 0) {
		taken++
	}
	l.tying = taken == len(l.out.Rows)
	return taken, nil
}

func sameTuple(a []*types.Column, i int, b []*types.Column, j int) bool {
	for k, c := range a {
		if c.Compare(i, b[k], j) != 0 {
			return false
		}
	}
	return true
}
