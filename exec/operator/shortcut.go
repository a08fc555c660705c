package operator

import (
	"cmp"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

const (
	// A shortcut is set up once a join has tested minPairs, pairsPerRightRow for each right row and two for each left.
	minPairs, pairsPerRightRow = 4 * types.BatchSize, 4
	// minRoutedRows is the number of right rows below which all are tested as soon as some are found.
	minRoutedRows = 16
)

// shortcut runs a plan.Shortcut, once its join has done about as much work as that takes. It changes
// neither the join's rows nor their order.
type shortcut struct {
	builder
	frame       eval.Frame
	node        *plan.Join
	rightLayout []*expr.Expr

	// These are made when first needed.
	form                  *plan.Shortcut
	leftExprs, rightExprs *eval.List
	test                  *pairTest
	right                 *table

	pairs, leftRows int // that the join has tested, since its right side was read
	built, failed   bool
	router          *router         // may be nil
	left            []*types.Column // the values for the current batch, if current
	current         bool
}

// forget is called before the right side is read again.
func (s *shortcut) forget() {
	s.release()
	s.pairs, s.leftRows, s.built, s.failed = 0, 0, false, false
}

func (s *shortcut) release() {
	if s.right != nil {
		s.right.clear()
	}
	if s.router != nil {
		s.router.release()
	}
	s.router = nil
}

func (s *shortcut) leaveBatch() { s.current = false }

// count notes the left rows of some candidates that have been tested the long way.
func (s *shortcut) count(leftRows types.Selection) {
	s.pairs += len(leftRows)
	for k := 1; k < len(leftRows); k++ {
		if leftRows[k] != leftRows[k-1] {
			s.leftRows++
		}
	}
}

// suits readies the shortcut for what remains of a left batch, and reports whether to take it.
func (s *shortcut) suits(left types.Batch, right *table) bool {
	if s.failed || s.pairs < max(minPairs+pairsPerRightRow*right.rows, 2*s.leftRows) {
		return false
	}
	if s.form == nil {
		s.compile()
	}
	if s.form == nil || !s.built && s.build(right) != nil || !s.current && s.look(&left) != nil {
		s.failed = true // and the join meets the error in its turn, if it is one that counts
		s.release()
	}
	return !s.failed
}

func (s *shortcut) compile() {
	if s.form = s.node.Shortcut(); s.form == nil {
		return
	}
	defer s.scope.Enter(s.frame)()
	left, right := s.form.Left, s.form.Right
	s.leftExprs, s.rightExprs = s.compileList(left.Exprs, s.node.Left), s.scope.CompileList(right.Exprs, s.rightLayout)
	s.test, s.right = s.pairTest(s.form.Condition, left.Vars, right.Vars), s.newTable(right.Vars)
}

func (s *shortcut) build(right *table) error {
	err := new(batcher).each(right.columns, right.rows, func(batch *types.Batch) error {
		values, err := s.rightExprs.Eval(batch)
		if err != nil {
			return err
		}
		return cmp.Or(s.right.add(values, batch.Rows), s.Env.Interrupted())
	})
	if s.built = true; err != nil || s.form.Routes == nil || right.rows < minRoutedRows {
		return err
	}
	s.router = &router{account: account{env: s.Env}, inAnyOrder: s.node.Kind == expr.SemiJoin || s.node.Kind == expr.AntiJoin}
	return s.router.build(s.form.Routes, s.right)
}

func (s *shortcut) look(left *types.Batch) (err error) {
	s.current = true
	if s.left, err = s.leftExprs.Eval(left); err != nil || s.router == nil {
		return err
	}
	return s.router.look(s.left, left.Rows)
}
