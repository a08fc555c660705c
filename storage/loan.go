package storage

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/disk"
)

// An update need not read, copy or log the bulky values that it leaves alone: the new version of a row
// borrows them from the old one. The log names the old version by its id, and both a commit and its redo
// look that up in the root that they build on. So compaction may move it meanwhile, and a transaction holds no file.
//
// A loan only puts the copy off: old files must go, and vectors regain a sketch. Compaction makes it once the loan
// is due, by when a busy row has had many versions.

// loanTerm is how long a loan lasts, unless a search misses the sketch.
const loanTerm = 5 * time.Second

// loan is where a value lies.
type loan struct {
	lender chunk // never a borrower; nil for the borrower's own values
	row    int32
	// from is, until the commit, the committed row that has the value. Otherwise it is NoRow.
	from RowID
}

// borrower is a chunk that has some of its values on loan.
type borrower struct {
	of    *types.Type
	loans []loan // for each row
	own   chunk
	owned int // rows of own

	view atomic.Pointer[Vectors]
}

func newBorrower(of *types.Type, own chunk, length int) *borrower {
	return &borrower{of: of, loans: appendOwn(nil, 0, length), own: own, owned: length}
}

func isBorrower(c chunk) bool {
	_, ok := c.(*borrower)
	return ok
}

func appendOwn(loans []loan, first, n int) []loan {
	for row := range n {
		loans = append(loans, loan{row: int32(first + row), from: NoRow})
	}
	return loans
}

func (b *borrower) with(loans []loan, own chunk, owned int) *borrower {
	return &borrower{of: b.of, loans: loans, own: own, owned: owned}
}

// borrowing is chunk.extended for values on loan.
func borrowing(c chunk, of *types.Type, length int, loans []loan) chunk {
	b, ok := c.(*borrower)
	if !ok {
		b = newBorrower(of, c, length)
	}
	return b.with(append(b.loans, loans...), b.own, b.owned)
}

// loanOf returns where the value in a row of a chunk lies.
func loanOf(c chunk, row int) loan {
	b, ok := c.(*borrower)
	if !ok {
		return loan{c, int32(row), NoRow}
	}
	l := b.loans[row]
	if l.lender == nil {
		l.lender = b.own
	}
	return l
}

func (b *borrower) read(out *types.Column, lo, hi int) {
	values := out.Type.NewColumn(hi - lo) // out may be a view of another chunk
	b.gather(values, everyRow[lo:hi])
	out.View(values, 0, hi-lo)
}

func (b *borrower) gather(out *types.Column, rows types.Selection) {
	run := make(types.Selection, 0, len(rows))
	for k, row := range rows {
		l := loanOf(b, int(row))
		if run = append(run, l.row); k+1 == len(rows) || loanOf(b, int(rows[k+1])).lender != l.lender {
			l.lender.gather(out, run)
			run = run[:0]
		}
	}
}

func (b *borrower) rowBytes(row int) int {
	l := loanOf(b, row)
	return l.lender.rowBytes(int(l.row))
}

func (*borrower) prefetch(int, *simd.Prefetcher) {} // its values are long

// passedOn returns the loans by which another chunk can have the same rows.
func (b *borrower) passedOn() []loan {
	loans := make([]loan, len(b.loans))
	for row := range loans {
		loans[row] = loanOf(b, row)
	}
	return loans
}

func (b *borrower) extended(_ int, src *types.Column, rows types.Selection, capacity int) chunk {
	return b.with(appendOwn(b.loans, b.owned, len(rows)), b.own.extended(b.owned, src, rows, capacity), b.owned+len(rows))
}

func (b *borrower) detached(int) chunk {
	return b.with(slices.Clip(b.loans), b.own.detached(b.owned), b.owned)
}

func (b *borrower) sealed(int) chunk { return b.with(b.loans, b.own.sealed(b.owned), b.owned) }

func (b *borrower) heapBytes() int { return b.own.heapBytes() }

func (b *borrower) savedTo(file *segmentFile, w *disk.Writer) chunk {
	if b.owned == 0 {
		return b
	}
	return b.with(b.loans, b.own.savedTo(file, w), b.owned)
}

func (b *borrower) eachFile(visit func(*segmentFile)) {
	var last *filedChunk
	for row := range b.loans {
		if filed, ok := loanOf(b, row).lender.(*filedChunk); ok && filed != last {
			last = filed
			visit(filed.File)
		}
	}
}

// vectors returns the rows for a search, which has to score each of them.
func (b *borrower) vectors() *Vectors {
	if v := b.view.Load(); v != nil {
		return v
	}
	v := &Vectors{width: widthOf(b.of), Nulls: make([]bool, len(b.loans)), lent: make([]lentVector, len(b.loans))}
	for row := range b.loans {
		l := loanOf(b, row)
		lender := vectorsOf(l.lender)
		v.lent[row], v.Nulls[row] = lentVector{lender, int(l.row)}, lender.Nulls[l.row]
	}
	v.nullBitmap = v.NullBitmap()
	b.view.Store(v)
	return v
}

// lend returns, by position, the loans by which the next versions of some rows keep their values in the
// given columns. A column has none if any of its values is not committed.
func (tx *Tx) lend(table *catalog.Table, old Locked, positions []int) [][]loan {
	loans, committed := make([][]loan, len(table.Columns)), &tx.db.root.Load().table(table).parts
	for _, position := range positions {
		loans[position] = make([]loan, len(old.ids))
	}
	for k, id := range old.ids {
		segment, row := tx.find(table, committed, id)
		for _, position := range positions {
			l := loanOf(segment.chunks[position], row)
			if id < firstPrivateID {
				l.from = id
			}
			if l.from == NoRow || loans[position] == nil {
				loans[position] = nil
			} else {
				loans[position][k] = l
			}
		}
	}
	return loans
}

// borrowingFrom returns a segment of an overlay with its loans taken from the parts that its commit builds on.
func (s *Segment) borrowingFrom(committed *partList) *Segment {
	next := *s
	next.chunks = slices.Clone(s.chunks)
	for position, c := range s.chunks {
		if b, ok := c.(*borrower); ok {
			next.chunks[position] = b.from(committed, position, !s.isTail())
		}
	}
	next.measure()
	return &next
}

// from is borrowingFrom for a chunk. One that is sealed, and has exactly the rows of another, can be that.
func (b *borrower) from(committed *partList, position int, sealed bool) chunk {
	loans, places := slices.Clone(b.loans), make([]Place, 0, len(b.loans))
	for row, l := range loans {
		if l.from != NoRow {
			at, ok := committed.locate(l.from)
			if !ok {
				panic("storage: a row has gone while it was locked")
			}
			loans[row], places = loanOf(committed.segment(at.Part).chunks[position], at.Row), append(places, at)
		}
	}
	if sealed && len(places) == len(loans) && areConsecutive(places) {
		if source := committed.segment(places[0].Part); !source.isTail() && source.Len() == len(loans) {
			return source.chunks[position]
		}
	}
	return b.with(loans, b.own, b.owned)
}

// repaid returns a sealed segment with copies of what it borrows, and its other chunks as they are.
func (s *Segment) repaid() *Segment {
	next := s.mapChunks(func(c chunk) chunk {
		if b, ok := c.(*borrower); ok {
			return copyOf(b, b.of, s.Len())
		}
		return c
	})
	next.measure()
	return next
}

// isDue reports whether a segment has loans that should end.
func (s *Segment) isDue(term time.Duration) bool {
	isSearched := func(c chunk) bool {
		b, ok := c.(*borrower)
		return ok && b.view.Load() != nil
	}
	return s.borrows && (time.Since(s.lent) >= term || !s.isTail() && slices.ContainsFunc(s.chunks, isSearched))
}

// mayKeepLoans reports whether a rewrite should wait, as the next updates may only borrow again what it would
// copy. Meanwhile the parts may not hold much memory, or too many deleted rows.
func (ps Parts) mayKeepLoans(term time.Duration) bool {
	const deadPerLive = 7
	dead, heapBytes := 0, 0
	for _, p := range ps {
		if p.isDue(term) {
			return false
		}
		dead, heapBytes = dead+p.dead(), heapBytes+p.heapBytes
	}
	return ps.borrow() && dead <= deadPerLive*ps.Live() && heapBytes < segmentBytes/4
}

func (ps Parts) borrow() bool { return slices.ContainsFunc(ps, func(p Part) bool { return p.borrows }) }

// storedLoans is a borrower in an entry or a checkpoint. The rows that have neither an id nor a lender
// are in the Values of their storedChunk.
type storedLoans struct {
	From    []RowID
	Lenders []*filedChunk
	Rows    []int32 // of the lenders
}

// stored returns the loans that can be stored as such, and the values of the other rows.
func (b *borrower) stored() (*storedLoans, *types.Column) {
	stored := &storedLoans{From: make([]RowID, len(b.loans))}
	var others types.Selection
	for row := range b.loans {
		l := loanOf(b, row)
		if stored.From[row] = l.from; l.from != NoRow {
			continue
		}
		filed, _ := l.lender.(*filedChunk)
		if stored.Lenders, stored.Rows = append(stored.Lenders, filed), append(stored.Rows, l.row); filed == nil {
			others = append(others, int32(row))
		}
	}
	values := b.of.NewColumn(len(others))
	b.gather(values, others)
	return stored, values
}

func (stored *storedLoans) load(of *types.Type, own chunk) *borrower {
	b, lenders, rows := newBorrower(of, own, 0), stored.Lenders, stored.Rows
	for _, id := range stored.From {
		l := loan{from: id}
		if id == NoRow {
			if lenders[0] != nil {
				l.lender, l.row = lenders[0], rows[0]
			} else {
				l.row = int32(b.owned)
				b.owned++
			}
			lenders, rows = lenders[1:], rows[1:]
		}
		b.loans = append(b.loans, l)
	}
	return b
}
