package storage

import (
	"math/bits"
	"slices"
)

// deletions is the deleted rows of a segment; nil is none. The latest few are kept in a list, so that
// deleting one row rarely copies the bitmap.
type deletions struct {
	bitmap []uint64 // has bit i%64 of word i/64 set for a row i. Words past its end are zero.
	count  int32
	listed uint16
	recent [17]uint16 // which makes 64 bytes
}

const _ uint16 = segmentRows // the list can hold any row

func deletionsOf(bitmap []uint64, count int) *deletions {
	if count == 0 {
		return nil
	}
	return &deletions{bitmap: bitmap, count: int32(count)}
}

func (d *deletions) dead() int {
	if d == nil {
		return 0
	}
	return int(d.count)
}

// IsDeleted reports whether a row is deleted.
func (d *deletions) IsDeleted(row int) bool {
	return d != nil && (row/64 < len(d.bitmap) && d.bitmap[row/64]>>(row%64)&1 != 0 || slices.Contains(d.recent[:d.listed], uint16(row)))
}

// fill sets words, which are zero, to the bitmap from its word first on.
func (d *deletions) fill(words []uint64, first int) {
	if d == nil {
		return
	}
	copy(words, d.bitmap[min(first, len(d.bitmap)):])
	for _, row := range d.recent[:d.listed] {
		if i := int(row)/64 - first; i >= 0 && i < len(words) {
			words[i] |= 1 << (row % 64)
		}
	}
}

// Deleted returns a bitmap, not to be written to, that has bit i%64 of word i/64 set for a deleted
// row i. Words past its end are zero.
func (p Part) Deleted() []uint64 {
	switch {
	case p.deletions == nil:
		return nil
	case p.listed == 0:
		return p.bitmap
	}
	return p.newBitmap()
}

func (p Part) newBitmap() []uint64 {
	bitmap := make([]uint64, (p.Len()+63)/64)
	p.fill(bitmap, 0)
	return bitmap
}

// delete deletes a live row. It writes to nothing that p shares with the deletions that it had at first.
func (p *Part) delete(row int, shared *deletions) {
	if p.deletions == shared {
		if p.deletions = new(deletions); shared != nil {
			*p.deletions = *shared
		}
	}
	p.count++
	if int(p.listed) == len(p.recent) {
		p.bitmap, p.listed = p.newBitmap(), 0
	}
	if len(p.bitmap) > 0 && (shared == nil || len(shared.bitmap) == 0 || &p.bitmap[0] != &shared.bitmap[0]) {
		p.bitmap[row/64] |= 1 << (row % 64)
		return
	}
	p.recent[p.listed] = uint16(row)
	p.listed++
}

// deleteAlso deletes the rows that are deleted in one version of the part and not in another.
func (p *Part) deleteAlso(rows, except Part) {
	bitmap, excepted, count := p.newBitmap(), except.Deleted(), p.dead()
	for i, word := range rows.Deleted() {
		if i < len(excepted) {
			word &^= excepted[i]
		}
		count += bits.OnesCount64(word &^ bitmap[i])
		bitmap[i] |= word
	}
	p.deletions = deletionsOf(bitmap, count)
}
