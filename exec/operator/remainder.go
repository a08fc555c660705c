package operator

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/sql/plan"
)

// remainder is what is left to do for the rows that an index has found.
type remainder struct {
	test   *eval.Expr // may be nil
	unread []bool     // by column of the scan
	reads  int
}

// byWalk stands in for the number of a choice where the rows are those of a plan.Top.
const byWalk = -1

// remainderOf returns that for so many rows of a choice, or nil if the whole filter is to be tested.
// The first few rows are not worth compiling for.
func (s *indexScan) remainderOf(choice, count int) *remainder {
	if s.fetched += min(count, fewEntries+1); s.filter == nil || s.fetched <= fewEntries {
		return nil
	}
	var ranges []*plan.IndexRange
	if choice != byWalk {
		if ranges = s.node.Access.Choices[choice]; slices.ContainsFunc(s.choices[choice], (*indexRange).isLoose) {
			return nil
		}
	}
	if s.remainders == nil {
		s.remainders = make([]*remainder, len(s.choices)+1)
	}
	left := &s.remainders[choice-byWalk]
	if *left == nil {
		defer s.scope.Enter(s.frame)()
		scan, condition := s.filter.Remainder(ranges)
		*left = &remainder{test: s.compile(condition, s.node), reads: len(scan.Columns)}
		for _, column := range s.node.Columns {
			(*left).unread = append((*left).unread, eval.Position(scan.Columns, column) < 0)
		}
	}
	return *left
}

// isLoose reports whether the range has found rows that may lack what its terms stand for.
func (r *indexRange) isLoose() bool { return r.Terms != nil && !r.isExact }

// leave makes the scan read only the columns for a remainder, or all for nil, and returns their number.
func (s *indexScan) leave(left *remainder) int {
	if s.left, s.fetch.unread = left, nil; left == nil {
		return len(s.node.Columns)
	}
	s.fetch.unread = left.unread
	return left.reads
}
