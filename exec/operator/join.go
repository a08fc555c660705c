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

// firstTries is how many pairs of a left row are tested at first, if one that passes is enough.
const firstTries = 32

// join takes as candidates the right rows with the key of each left row. Output is in the order of the left.
type join struct {
	candidates
	env      *functions.Env
	left     operator
	leftKeys *eval.List
	right    *index
	test     *pairTest
	shortcut *shortcut // set with test
	pace     pace
	output   pairing

	probe         *types.Batch    // the current batch of the left
	pending       types.Selection // its rows whose candidates are not all listed
	matches       types.Selection // of the first of those, if any are listed
	listed        int
	ids           []int32
	found         types.Selection
	leftEnded     bool
	rightPosition int // once the left has ended
	settled       int // the right rows before this have all matched
}

func (b builder) join(node *plan.Join) operator {
	kept := slices.DeleteFunc(slices.Clone(layoutOf(node.Right)), func(v *expr.Expr) bool {
		return eval.Position(node.Columns, v) < 0 && !node.Condition.Contains(v.Equal)
	})
	j := &join{
		candidates: candidates{joinRules: joinRulesOf[node.Kind]}, env: b.Env, pace: b.pace(false),
		right: b.newIndex(node.Right, kept, node.RightKeys), test: b.pairTest(node.Condition, layoutOf(node.Left), kept),
		output: newPairing(node.Columns, layoutOf(node.Left), kept),
	}
	if j.test != nil {
		j.shortcut = &shortcut{builder: b, frame: b.scope.Frame(), node: node, rightLayout: kept}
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
	j.rightMatched, j.settled = j.rightMatched[:0], 0
	j.pace.restart()
	if j.shortcut != nil && j.right.watch.Stale() {
		j.shortcut.forget()
	}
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
		if err := j.advance(); err != nil {
			return nil, err
		}
		if len(j.leftRows) > 0 {
			return j.output.gather(j.probe.Columns, j.leftRows, j.right.columns, j.rightRows), nil
		}
	}
}

// isSettled reports whether no further left row can change the result, which is of right rows alone.
func (j *join) isSettled() bool {
	if j.pairs {
		return false
	}
	for j.settled < len(j.rightMatched) && j.rightMatched[j.settled] {
		j.settled++
	}
	return j.settled > 0 && j.settled == len(j.rightMatched)
}

func (j *join) advanceLeft() (err error) {
	if j.leftEnded = j.isSettled(); j.leftEnded {
		return nil
	}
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
	if j.ids, err = j.right.find(keys, j.probe.Rows); err != nil {
		return err
	}
	j.pending, j.leftMatched = j.probe.Rows, zeroed(j.leftMatched, j.probe.Rows.Extent())
	if !j.unmatchedLeft {
		j.found = keyset.Present(j.pending, j.ids, j.found)
		j.pending = j.found
	}
	if j.shortcut != nil {
		j.shortcut.leaveBatch()
	}
	return nil
}

// advance lists a batch of candidates, and decides on them.
func (j *join) advance() error {
	s := j.shortcut
	if s != nil && s.suits(types.Batch{Columns: j.probe.Columns, Rows: j.pending}, j.right.table) {
		j.list(j.pace.next(), s.router)
		return j.decide(s.test, s.left, s.right.columns)
	}
	if j.list(j.pace.next(), nil); s != nil {
		s.count(j.leftRows)
	}
	return j.decide(j.test, j.probe.Columns, j.right.columns)
}

// list lists up to most candidates, leaving out those that router, if set, rules out.
func (j *join) list(most int, router *router) {
	room := min(most, len(j.pending)*(j.right.rows+1)) // small tables need no buffers for a full batch
	left, right, n := resized(j.leftRows, room), resized(j.rightRows, room), 0
	pending, matches, listed, decidesLeft := j.pending, j.matches, j.listed, j.decidesLeft()
	for ; len(pending) > 0; pending, listed = pending[1:], 0 {
		i := pending[0]
		if listed == 0 {
			if matches = j.right.matches(j.ids, i); router != nil {
				matches = router.narrow(i, matches)
			}
		}
		worth := matches
		if !j.pairs {
			if worth = j.worthTesting(i, matches); decidesLeft && len(worth) > 2*listed+firstTries {
				most = min(most, n+listed+firstTries)
			}
		}
		for ; listed < len(worth) && n < most; listed, n = listed+1, n+1 {
			left[n], right[n] = i, worth[listed]
		}
		if n == most && (decidesLeft || listed < len(worth)) {
			break
		}
		if decidesLeft {
			left[n], right[n] = i, alone
			n++
		}
	}
	j.leftRows, j.rightRows, j.pending, j.matches, j.listed = left[:n], right[:n], pending, matches, listed
}

// worthTesting drops matches that can no longer change the result of a semi or anti join.
func (j *join) worthTesting(i int32, matches types.Selection) types.Selection {
	switch {
	case len(matches) == 0 || j.leftMatched[i] && j.decidesLeft():
		return nil
	case j.test != nil:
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
