package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// joinRules says which rows a kind of join yields.
type joinRules struct {
	pairs bool
	// These yield a row by itself, once it is known whether it has a match.
	matchedLeft, unmatchedLeft, matchedRight, unmatchedRight bool
}

var joinRulesOf = [...]joinRules{
	expr.InnerJoin:     {pairs: true},
	expr.LeftJoin:      {pairs: true, unmatchedLeft: true},
	expr.RightJoin:     {pairs: true, unmatchedRight: true},
	expr.FullJoin:      {pairs: true, unmatchedLeft: true, unmatchedRight: true},
	expr.SemiJoin:      {matchedLeft: true},
	expr.AntiJoin:      {unmatchedLeft: true},
	expr.RightSemiJoin: {matchedRight: true},
	expr.RightAntiJoin: {unmatchedRight: true},
}

func (r joinRules) decidesLeft() bool  { return r.matchedLeft || r.unmatchedLeft }
func (r joinRules) decidesRight() bool { return r.matchedRight || r.unmatchedRight }

// alone is the position of the missing side in a row without a partner; it gathers as NULL.
const alone = keyset.Absent

// candidates lists for each left row its pairs with some right rows and then, if the kind of join decides
// on left rows, the row alone. Pairs are tested a batch at a time, so that by the time a row comes alone,
// it is known whether it matched.
type candidates struct {
	joinRules
	leftRows, rightRows       types.Selection
	leftMatched, rightMatched []bool // by row; the latter is empty unless the kind decides on right rows
	paired, yielded           types.Selection
}

// pairTest is a condition on a left and a right row. It may be nil.
type pairTest struct {
	condition *eval.Expr
	pairs     pairing // the columns that it needs
}

func (b builder) pairTest(condition *expr.Expr, left, right []*expr.Expr) *pairTest {
	if condition == nil {
		return nil
	}
	var tested []*expr.Expr
	condition.FreeVars(func(v *expr.Expr) {
		if isInput := eval.Position(left, v) >= 0 || eval.Position(right, v) >= 0; isInput && eval.Position(tested, v) < 0 {
			tested = append(tested, v)
		}
	})
	return &pairTest{b.scope.Compile(condition, tested), newPairing(tested, left, right)}
}

// decide reduces the candidates to the rows to yield. The test takes the columns left and right.
func (c *candidates) decide(test *pairTest, left, right []*types.Column) (err error) {
	isInner := !c.decidesLeft() && !c.decidesRight()
	if test == nil && isInner {
		return nil
	}
	passed := c.listedPairs()
	if test != nil && len(passed) > 0 {
		batch := test.pairs.gather(left, c.leftRows, right, c.rightRows)
		batch.Rows = passed
		if passed, err = test.condition.Select(batch); err != nil {
			return err
		}
	}
	if !isInner {
		passed = c.noteMatches(passed)
	}
	for n, k := range passed {
		c.leftRows[n], c.rightRows[n] = c.leftRows[k], c.rightRows[k]
	}
	c.leftRows, c.rightRows = c.leftRows[:len(passed)], c.rightRows[:len(passed)]
	return nil
}

// listedPairs selects the candidates that are not alone.
func (c *candidates) listedPairs() types.Selection {
	if !c.decidesLeft() {
		return types.FirstRows(len(c.rightRows))
	}
	c.paired = keyset.Present(types.FirstRows(len(c.rightRows)), c.rightRows, c.paired)
	return c.paired
}

// noteMatches takes the pairs that have passed, and selects the candidates to yield.
func (c *candidates) noteMatches(passed types.Selection) types.Selection {
	yielded := c.yielded[:0]
	for k, row := range c.rightRows {
		yield := false
		if row == alone {
			yield = c.leftMatched[c.leftRows[k]] == c.matchedLeft
		} else if len(passed) > 0 && int(passed[0]) == k {
			passed, c.leftMatched[c.leftRows[k]], yield = passed[1:], true, c.pairs
			if len(c.rightMatched) > 0 {
				c.rightMatched[row] = true
			}
		}
		if yield {
			yielded = append(yielded, int32(k))
		}
	}
	c.yielded = yielded
	return yielded
}
