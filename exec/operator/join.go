package operator

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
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
const alone = -1

// join lists candidates: for each left row its pairs with the right rows of the same key and then,
// if the kind decides on left rows, the row alone. It tests the pairs a batch at a time, so that by
// the time a row comes alone, it is known whether it matched. Output is in the order of the left.
type join struct {
	joinRules
	env       *functions.Env
	left      operator
	leftKeys  *eval.List
	right     *index
	condition *eval.Expr
	pace      pace
	// tested holds the columns that the condition needs, and output those of the node.
	tested, output pairing

	probe               *types.Batch    // the current batch of the left
	pending             types.Selection // its rows whose candidates are not all listed
	listed              int             // pairs of the first of those
	ids                 []int32
	leftEnded           bool
	leftMatched         []bool
	rightMatched        []bool
	rightPosition       int // once the left has ended
	leftRows, rightRows types.Selection
	found, paired       types.Selection
}

func (b builder) join(node *plan.Join) operator {
	var tested []*expr.Expr
	node.Condition.FreeVars(func(v *expr.Expr) {
		isInput := eval.Position(layoutOf(node.Left), v) >= 0 || eval.Position(layoutOf(node.Right), v) >= 0
		if isInput && eval.Position(tested, v) < 0 {
			tested = append(tested, v)
		}
	})
	kept := slices.DeleteFunc(slices.Clone(layoutOf(node.Right)), func(v *expr.Expr) bool {
		return eval.Position(tested, v) < 0 && eval.Position(node.Columns, v) < 0
	})
	j := &join{
		joinRules: joinRulesOf[node.Kind], env: b.Env, pace: b.pace(false),
		right: b.newIndex(node.Right, kept, node.RightKeys), condition: b.scope.Compile(node.Condition, tested),
		tested: newPairing(tested, layoutOf(node.Left), kept), output: newPairing(node.Columns, layoutOf(node.Left), kept),
	}
	if node.Feed != nil {
		put(&b.feeds, node.Feed, j.right)
	}
	j.left, j.leftKeys = b.build(node.Left), b.compileList(node.LeftKeys, node.Left)
	if node.Narrows != nil {
		b.narrowBy(b.searches[node.Narrows], node.LeftKeys, j.right)
	}
	return j
}

func (j *join) Open() error {
	j.probe, j.pending, j.listed, j.leftEnded, j.rightPosition = nil, nil, 0, false, 0
	j.rightMatched = j.rightMatched[:0]
	j.pace.restart()
	return j.left.Open()
}

func (j *join) Next() (*types.Batch, error) {
	for {
		if err := j.env.Interrupted(); err != nil {
			return nil, err
		}
		if len(j.pending) == 0 && !j.leftEnded {
			if err := j.advanceLeft(); err != nil {
				return nil, err
			}
			continue
		}
		if j.leftEnded {
			return j.nextRightAlone(), nil
		}
		j.listCandidates(j.pace.next())
		if err := j.decide(); err != nil {
			return nil, err
		}
		if len(j.leftRows) > 0 {
			return j.output.gather(j.probe.Columns, j.leftRows, j.right.columns, j.rightRows), nil
		}
	}
}

func (j *join) advanceLeft() (err error) {
	if j.probe, err = j.left.Next(); err != nil {
		return err
	}
	if j.leftEnded = j.probe == nil; j.leftEnded && !j.unmatchedRight {
		return nil
	}
	if err := j.right.build(); err != nil {
		return err
	}
	if j.decidesRight() && len(j.rightMatched) == 0 {
		j.rightMatched = zeroed(j.rightMatched, j.right.rows)
	}
	if j.leftEnded = j.leftEnded || j.right.rows == 0 && !j.unmatchedLeft; j.leftEnded {
		return nil
	}
	keys, err := j.leftKeys.Eval(j.probe)
	if err != nil {
		return err
	}
	j.pending, j.ids = j.probe.Rows, j.right.find(keys, j.probe.Rows)
	j.leftMatched = zeroed(j.leftMatched, j.pending.Extent())
	if !j.unmatchedLeft {
		j.found = keyset.Present(j.pending, j.ids, j.found)
		j.pending = j.found
	}
	return nil
}

func (j *join) listCandidates(most int) {
	room := min(most, len(j.pending)*(j.right.rows+1)) // small tables need no buffers for a full batch
	left, right, n := resized(j.leftRows, room), resized(j.rightRows, room), 0
	pending, listed, decidesLeft := j.pending, j.listed, j.decidesLeft()
	for ; len(pending) > 0; pending, listed = pending[1:], 0 {
		i := pending[0]
		matches := j.right.matches(j.ids, i)
		if !j.pairs {
			matches = j.worthTesting(i, matches)
		}
		for ; listed < len(matches) && n < most; listed, n = listed+1, n+1 {
			left[n], right[n] = i, matches[listed]
		}
		if n == most && (decidesLeft || listed < len(matches)) {
			break
		}
		if decidesLeft {
			left[n], right[n] = i, alone
			n++
		}
	}
	j.leftRows, j.rightRows, j.pending, j.listed = left[:n], right[:n], pending, listed
}

// worthTesting drops matches that can no longer change the result of a semi or anti join.
func (j *join) worthTesting(i int32, matches types.Selection) types.Selection {
	switch {
	case len(matches) == 0 || j.leftMatched[i] && j.decidesLeft():
		return nil
	case j.condition != nil:
		return matches
	case j.decidesLeft():
		j.leftMatched[i] = true
	case !j.rightMatched[matches[0]]:
		for _, row := range matches {
			j.rightMatched[row] = true
		}
	}
	return nil
}

// decide reduces the candidates to the rows to yield.
func (j *join) decide() (err error) {
	if j.condition == nil && !j.decidesLeft() && !j.decidesRight() {
		return nil
	}
	passed := j.paired[:0]
	for k, row := range j.rightRows {
		if row != alone {
			passed = append(passed, int32(k))
		}
	}
	if j.paired = passed; j.condition != nil && len(passed) > 0 {
		batch := j.tested.gather(j.probe.Columns, j.leftRows, j.right.columns, j.rightRows)
		batch.Rows = passed
		if passed, err = j.condition.Select(batch); err != nil {
			return err
		}
	}
	n := 0
	for k, i := range j.leftRows {
		row, yield := j.rightRows[k], false
		if row == alone {
			yield = j.leftMatched[i] == j.matchedLeft
		} else if len(passed) > 0 && int(passed[0]) == k {
			passed, j.leftMatched[i], yield = passed[1:], true, j.pairs
			if len(j.rightMatched) > 0 {
				j.rightMatched[row] = true
			}
		}
		if yield {
			j.leftRows[n], j.rightRows[n] = i, row
			n++
		}
	}
	j.leftRows, j.rightRows = j.leftRows[:n], j.rightRows[:n]
	return nil
}

func (j *join) nextRightAlone() *types.Batch {
	j.rightRows = j.rightRows[:0]
	for ; j.rightPosition < len(j.rightMatched) && len(j.rightRows) < types.BatchSize; j.rightPosition++ {
		if j.rightMatched[j.rightPosition] == j.matchedRight {
			j.rightRows = append(j.rightRows, int32(j.rightPosition))
		}
	}
	if len(j.rightRows) == 0 {
		return nil
	}
	j.output.reset()
	j.output.append(nil, nil, j.right.columns, j.rightRows)
	return &j.output.batch
}
