package operator

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

const (
	// minSoughtRows are left to the apply at first, and after a row that the seeker cannot take.
	minSoughtRows = 16
	// maxSoughtEntries is the most entries of a row that it takes. Where a scan may stop early, that is fewEntries.
	maxSoughtEntries = 128
)

// seeker does the work of an apply for many left rows at once, if its right side is a filter on an index scan.
// It fetches and tests the rows of them all together, which spares most calls and lets cache misses overlap.
type seeker struct {
	builder
	candidates
	frame  eval.Frame
	node   *plan.Apply
	filter *plan.Filter
	pace   pace

	// These are made when first needed.
	chooser chooser
	fetch   *fetch
	test    *pairTest
	output  pairing // which takes the columns of the apply's

	wait int // how many rows the apply is to do by itself
}

// sought returns node if a seeker can do its work, or nil.
func (b builder) sought(node plan.Node) *plan.Filter {
	filter, ok := node.(*plan.Filter)
	if !ok || b.Analyze || b.recheck != nil {
		return nil
	}
	scan, ok := filter.Input.(*plan.Scan)
	if !ok || scan.Access == nil || scan.Access.Top != nil || scan.Access.Fed != nil || catalog.IsSystem(scan.Table.OID) ||
		filter.Condition.Contains(needsSession) {
		return nil
	}
	return filter
}

// seeking returns nil if the right side must run for each row. The variables of the left are declared.
func (b builder) seeking(node *plan.Apply) *seeker {
	filter := b.sought(node.Right)
	if filter == nil {
		return nil
	}
	s := &seeker{builder: b, frame: b.scope.Frame(), node: node, filter: filter, pace: b.pace(false)}
	s.joinRules, s.pace.first = joinRulesOf[node.Kind], max(s.pace.first, minSoughtRows)
	s.wait = minSoughtRows
	return s
}

func (s *seeker) compile() {
	defer s.scope.Enter(s.frame)()
	scan, condition := s.filter.Input.(*plan.Scan), s.filter.Condition
	if ranges := scan.Access.Ranges(); !slices.ContainsFunc(ranges, func(r *plan.IndexRange) bool { return r.Terms != nil }) {
		scan, condition = s.filter.Remainder(ranges)
	}
	table := s.openTable(scan.Table.OID)
	s.chooser, s.fetch = s.builder.chooser(scan.Access, table), newFetch(scan, table, nil)
	s.test, s.output = s.pairTest(condition, layoutOf(s.node.Left), scan.Columns), newPairing(s.node.Columns, layoutOf(s.node.Left), scan.Columns)
}

// take adds to out what comes of the first pending rows of left, and returns how many those are. If it
// fails it takes none, and the apply meets the error in its turn.
func (s *seeker) take(left []*types.Column, pending types.Selection, bind func(row int), out *types.Batch) int {
	if s.wait > 0 {
		s.wait--
		return 0
	}
	if s.fetch == nil {
		s.compile()
	}
	taken := s.list(pending[:min(len(pending), s.pace.next())], types.BatchSize-len(out.Rows), bind)
	if taken == 0 {
		s.wait = minSoughtRows
		return 0
	}
	s.leftMatched = zeroed(s.leftMatched, pending[:taken].Extent())
	if _, err := s.fetch.Next(); err != nil || s.decide(s.test, left, s.fetch.out.Columns) != nil {
		s.wait = taken
		return 0
	}
	s.output.batch = *out
	s.output.append(left, s.leftRows, s.fetch.out.Columns, s.rightRows)
	out.Rows = s.output.batch.Rows
	return taken
}

// list lists the candidates of the first rows, whose right rows fetch is to yield.
func (s *seeker) list(pending types.Selection, room int, bind func(row int)) (taken int) {
	most := fewEntries
	if s.pairs && !s.mayStop {
		most = maxSoughtEntries
	}
	places, left, right := s.fetch.places[:0], s.leftRows[:0], s.rightRows[:0]
	for ; taken < len(pending); taken++ {
		i, start := pending[taken], len(places)
		bind(int(i))
		count, err := s.chooser.choose()
		if err != nil || count > min(most, room-len(left)-1) {
			break
		}
		places = s.chooser.take(places, count)
		places = places[:start+len(storage.InScanOrder(places[start:]))]
		for k := start; k < len(places); k++ {
			left, right = append(left, i), append(right, int32(k))
		}
		if s.decidesLeft() {
			left, right = append(left, i), append(right, alone)
		}
	}
	s.leftRows, s.rightRows = left, right
	s.fetch.yield(places)
	return taken
}
