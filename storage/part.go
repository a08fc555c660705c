package storage

import (
	"slices"
	"sort"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Part is a segment together with the rows of it that are deleted.
type Part struct {
	*Segment
	// Deleted has bit i%64 of word i/64 set for a deleted row i. Words past its end are zero.
	Deleted []uint64
	dead    int
}

// Live returns the number of rows that are not deleted.
func (p Part) Live() int { return p.Len() - p.dead }

// IsDeleted reports whether a row is deleted.
func (p Part) IsDeleted(row int) bool {
	return row/64 < len(p.Deleted) && p.Deleted[row/64]>>(row%64)&1 != 0
}

// Select returns the live rows among lo to hi-1, a batch at most, counted from lo. It uses *scratch
// unless all are live.
func (p Part) Select(lo, hi int, scratch *types.Selection) types.Selection {
	if p.dead == 0 {
		return types.FirstRows(hi - lo)
	}
	rows := (*scratch)[:0]
	for row := lo; row < hi; row++ {
		if !p.IsDeleted(row) {
			rows = append(rows, int32(row-lo))
		}
	}
	*scratch = rows
	return rows
}

// eachBatch calls visit with the live rows of the part, which are counted from lo.
func (p Part) eachBatch(table *catalog.Table, visit func(columns []*types.Column, rows types.Selection, lo int)) {
	columns := make([]*types.Column, len(table.Columns))
	for i, column := range table.Columns {
		columns[i] = column.Type.NewColumn(0)
	}
	var scratch types.Selection
	for lo := 0; lo < p.Len(); lo += types.BatchSize {
		hi := min(lo+types.BatchSize, p.Len())
		for i, column := range columns {
			p.Read(i, column, lo, hi)
		}
		visit(columns, p.Select(lo, hi, &scratch), lo)
	}
}

// originsAt returns the origin of each of some rows, which are counted from lo.
func (p Part) originsAt(rows types.Selection, lo int) func(k int) origin {
	return func(k int) origin { return p.origins.of(lo + int(rows[k])) }
}

// Parts is the rows of a table in ascending order of RowID. Its methods never write to it.
type Parts []Part

// Place is where a row lies within Parts.
type Place struct{ Part, Row int }

// Live returns the number of rows that are not deleted.
func (ps Parts) Live() (total int) {
	for _, p := range ps {
		total += p.Live()
	}
	return total
}

// locate returns the place of a row, if it is there and live.
func (ps Parts) locate(id RowID) (Place, bool) {
	i := sort.Search(len(ps), func(i int) bool { return ps[i].first > id }) - 1
	if i < 0 {
		return Place{}, false
	}
	row, ok := ps[i].find(id)
	return Place{i, row}, ok && !ps[i].IsDeleted(row)
}

func (ps Parts) has(id RowID) bool {
	_, ok := ps.locate(id)
	return ok
}

func (ps Parts) ordinal(at Place) int64 { return ps[at.Part].Ordinals[at.Row] }

// without returns the parts with those of the given rows deleted that they have.
func (ps Parts) without(ids []RowID) Parts {
	if len(ids) == 0 {
		return ps
	}
	next := slices.Clone(ps)
	for _, id := range ids {
		at, ok := next.locate(id)
		if !ok {
			continue
		}
		p := &next[at.Part]
		if p.dead == ps[at.Part].dead {
			p.Deleted = make([]uint64, (p.Len()+63)/64)
			copy(p.Deleted, ps[at.Part].Deleted)
		}
		p.Deleted[at.Row/64] |= 1 << (at.Row % 64)
		p.dead++
	}
	return next
}

// extended returns the parts followed by rows of columns, whose ids count from first. A tail that
// reaches limit is sealed.
func (ps Parts) extended(table *catalog.Table, columns []*types.Column, rows types.Selection, ordinals []int64, originOf func(k int) origin, first RowID, limit size) Parts {
	next := slices.Clone(ps)
	for done := 0; len(rows) > 0; {
		if len(next) == 0 || !next[len(next)-1].isTail() {
			next = append(next, Part{Segment: newSegment(table, first)})
		}
		tail := &next[len(next)-1]
		n := min(len(rows), limit.rows-tail.Len())
		capacity := min(limit.rows, max(tail.Len()+n, 4*tail.Len()))
		if len(next) > 1 && next[len(next)-2].Len() == limit.rows {
			capacity = limit.rows // a load that has filled one segment is likely to fill another
		}
		tail.Segment = tail.extended(columns, rows[:n], ordinals[:n], func(k int) origin { return originOf(done + k) }, capacity)
		if tail.size().reaches(limit) {
			tail.Segment = tail.sealed()
		}
		rows, ordinals, first, done = rows[n:], ordinals[n:], first+RowID(n), done+n
	}
	return next
}
