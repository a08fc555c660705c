package operator

import (
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/search"
)

// A searchSource is the Column of each segment that an operator searches. It leads back to the table.
type searchSource interface {
	search.Column
	gatherer
	place(row int32) storage.Place
}

func sourceOf(segment *search.Segment) searchSource { return segment.Column.(searchSource) }

// wholePart is the source of a part's rows, with its sketch.
type wholePart struct {
	*storage.Vectors
	segment *storage.Segment
	at      int
}

func wholeSegment(parts storage.Parts, at, position int) search.Segment {
	part := parts[at]
	v := part.Vectors(position)
	return search.Segment{
		Ordinals: part.Ordinals, Excluded: part.Deleted(), Nulls: v.NullBitmap(),
		Column: &wholePart{v, part.Segment, at}, Dim: v.Dim, Sketch: v.Sketch,
	}
}

func (p *wholePart) place(row int32) storage.Place { return storage.Place{Part: p.at, Row: int(row)} }

func (p *wholePart) Gather(position int, out *types.Column, rows types.Selection) {
	p.segment.Gather(position, out, rows)
}

// pickedRows is the source of rows that lie too far apart for a sketch to pay, so that searching them
// costs nothing for the rest of the table.
type pickedRows struct {
	parts    storage.Parts
	position int
	places   []storage.Place
}

func pickedSegment(parts storage.Parts, places []storage.Place, position int) search.Segment {
	p := &pickedRows{parts, position, places}
	s := search.Segment{Ordinals: make([]int64, len(places)), Nulls: make([]uint64, (len(places)+63)/64), Column: p}
	for i, at := range places {
		if s.Ordinals[i] = parts[at.Part].Ordinals[at.Row]; p.vectors(i).Nulls[at.Row] {
			s.Nulls[i/64] |= 1 << (i % 64)
		}
	}
	return s
}

func (p *pickedRows) vectors(row int) *storage.Vectors {
	return p.parts[p.places[row].Part].Vectors(p.position)
}

func (p *pickedRows) Floats(row int, buffer []float32) []float32 {
	return p.vectors(row).Floats(p.places[row].Row, buffer)
}

// Bits is asked for one row at a time, as the segment states no dimension.
func (p *pickedRows) Bits(row, _ int) (packed string, length int) {
	return p.vectors(row).Bits(p.places[row].Row, p.places[row].Row+1)
}

func (p *pickedRows) Prefetch(row int) { p.vectors(row).Prefetch(p.places[row].Row) }

func (p *pickedRows) place(row int32) storage.Place { return p.places[row] }

func (p *pickedRows) Gather(position int, out *types.Column, rows types.Selection) {
	places := make([]storage.Place, len(rows))
	for i, row := range rows {
		places[i] = p.places[row]
	}
	p.parts.Gather(position, out, places)
}

// segmentsAt returns segments, in order, that hold the rows at some ascending places; and which of their rows those are.
func segmentsAt(parts storage.Parts, places []storage.Place, position int) (segments []search.Segment, listed []types.Selection) {
	done := 0
	pick := func(end int) {
		if end > done {
			rows := make(types.Selection, end-done)
			for i := range rows {
				rows[i] = int32(i)
			}
			segments, listed = append(segments, pickedSegment(parts, places[done:end], position)), append(listed, rows)
		}
	}
	for from, to := 0, 0; from < len(places); from = to {
		at := places[from].Part
		for to < len(places) && places[to].Part == at {
			to++
		}
		if (to-from)*search.SparseRatio >= parts[at].Len() {
			pick(from)
			rows := lists.Map(places[from:to], func(p storage.Place) int32 { return int32(p.Row) })
			segments, listed, done = append(segments, wholeSegment(parts, at, position)), append(listed, rows), to
		}
	}
	pick(len(places))
	return segments, listed
}
