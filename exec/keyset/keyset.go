// Package keyset is the one hash table: it numbers distinct tuples, a batch at a time, for joins,
// grouping, DISTINCT, set operations, recursion and IN.
//
// Invariants:
//   - Tuples are equal when Column.Compare says so, which makes NULL equal to NULL.
//   - Ids count up from 0 and never change.
//   - Integers that lie close together are looked up by position instead, which no caller can tell.
//   - It polls for cancellation within a batch of keys that may be huge.
package keyset

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/branchless"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
)

// Absent is the id of a tuple that is not in the set.
const Absent = -1

// A slot holds the upper half of a tuple's hash above its id + 1, or 0 if it is free. The hash's
// top bits are its home position, so growing reads and writes in order and needs no keys.
type slot uint64

func newSlot(hash uint64, id int) slot { return slot(hash>>32<<32 | uint64(id+1)) }

func (s slot) id() int32 { return int32(s) - 1 }

func (s slot) sameHash(hash uint64) bool { return (uint64(s)^hash)>>32 == 0 }

const (
	maxTuples = 1 << 30
	// usualProbes is how far from its home most searches end. No table is smaller.
	usualProbes = 2
	// maxSparseSlots is the size up to which a table stays in cache, and so may as well be mostly free.
	maxSparseSlots = 1 << 15
)

// Set is a set of tuples.
type Set struct {
	// Keys holds the tuples by id.
	Keys []*types.Column
	// Expected estimates how many there will be at most, if that is known.
	Expected int

	env      *functions.Env
	reserved int
	count    int
	slots    []slot // at most half full, with linear probing
	shift    uint8
	direct   directTable // takes the place of slots while it has entries
	varies   bool        // the size of a key
	pace     functions.Pace

	// By row of the current batch.
	hashes    []uint64
	positions []int32
	homes     []slot
	ids       []int32

	added, candidates, collided types.Selection
}

// New returns an empty set whose memory counts against env.
func New(env *functions.Env, keyTypes []*types.Type) *Set {
	return &Set{env: env, Keys: types.NewColumns(keyTypes), varies: slices.ContainsFunc(keyTypes, (*types.Type).Varies)}
}

// Len returns the number of tuples.
func (s *Set) Len() int { return s.count }

// Bytes returns about how much memory the set holds.
func (s *Set) Bytes() int { return s.reserved }

// Clear empties the set.
func (s *Set) Clear() {
	for _, c := range s.Keys {
		c.Reset(0)
	}
	s.env.Release(s.reserved)
	s.reserved, s.count, s.slots = 0, 0, s.slots[:0]
	s.direct.clear()
}

// Add adds the selected tuples. It returns the id of each, by row, and the rows whose tuples were
// new. Both are valid until the next call.
func (s *Set) Add(keys []*types.Column, rows types.Selection) (ids []int32, added types.Selection, err error) {
	s.fitBuffers(rows)
	if err := s.makeRoom(keys, rows); err != nil {
		return nil, nil, err
	}
	if s.added = s.added[:0]; s.direct.inUse() {
		s.addDirectly(keys[0], rows)
	} else if err := s.paced(rows, func(stride types.Selection) { s.probe(keys, stride, true) }); err != nil {
		return nil, nil, err
	}
	size := 0
	for _, c := range keys {
		size += c.Bytes(s.added)
	}
	return s.ids, s.added, s.reserve(size)
}

// Find returns the id of each selected tuple, by row, or Absent. They are valid until the next call.
func (s *Set) Find(keys []*types.Column, rows types.Selection) ([]int32, error) {
	switch s.fitBuffers(rows); {
	case s.count == 1:
		clear(s.ids[:rows.Extent()])
		return s.ids, s.paced(rows, func(stride types.Selection) { s.findOnly(keys, stride) })
	case s.direct.inUse():
		s.direct.rank(keys[0], 0, rows)
		s.direct.find(keys[0], rows, s.ids)
		return s.ids, nil
	case len(s.slots) == 0:
		s.rehash(2)
	}
	return s.ids, s.paced(rows, func(stride types.Selection) { s.probe(keys, stride, false) })
}

// paced does work on rows, in strides if their keys may be huge.
func (s *Set) paced(rows types.Selection, work func(stride types.Selection)) error {
	if !s.varies {
		work(rows)
		return nil
	}
	return s.pace.Run(s.env, rows, func(stride types.Selection) error { work(stride); return nil }, nil)
}

// findOnly compares rows with the only tuple, which costs less than hashing them. Their ids are 0.
func (s *Set) findOnly(keys []*types.Column, rows types.Selection) {
	for k, c := range keys {
		s.collided = c.Unequal(rows, s.Keys[k], s.ids, s.collided[:0])
		for _, i := range s.collided {
			s.ids[i] = Absent
		}
		if k+1 < len(keys) {
			s.candidates = Present(rows, s.ids, s.candidates)
			rows = s.candidates
		}
	}
}

// Present returns the rows whose ids are not Absent. It overwrites buffer.
func Present(rows types.Selection, ids []int32, buffer types.Selection) types.Selection {
	present, n := slices.Grow(buffer[:0], len(rows))[:len(rows)], 0
	for _, i := range rows {
		present[n] = i
		n += branchless.OneIf(ids[i] != Absent)
	}
	return present[:n]
}

// probe moves each row to the first slot that is free or has its hash, then compares keys a column
// at a time, and repeats for the few rows whose keys differed.
func (s *Set) probe(keys []*types.Column, rows types.Selection, insert bool) {
	s.hash(keys, rows)
	first := len(s.added)
	rows = s.tryHomes(rows, insert)
	for retry := false; len(rows)+len(s.candidates) > 0; retry = true {
		known := len(s.added)
		s.advance(rows, insert)
		rows = s.collided[:0]
		for k, c := range keys {
			s.Keys[k].AppendRows(c, s.added[known:])
			rows = c.Unequal(s.candidates, s.Keys[k], s.ids, rows)
		}
		slices.Sort(rows)
		rows = slices.Compact(rows)
		for _, i := range rows {
			s.positions[i]++
		}
		if s.collided, s.candidates = rows, s.candidates[:0]; retry {
			slices.Sort(s.added[first:])
		}
	}
}

func (s *Set) fitBuffers(rows types.Selection) {
	if n := rows.Extent(); n > len(s.hashes) {
		n = max(n, 2*len(s.hashes))
		s.hashes, s.positions, s.ids = make([]uint64, n), make([]int32, n), make([]int32, n)
		s.homes, s.candidates, s.collided = make([]slot, n), make(types.Selection, n), make(types.Selection, n)
	}
}

func (s *Set) hash(keys []*types.Column, rows types.Selection) {
	for _, i := range rows {
		s.hashes[i] = 0
	}
	for _, c := range keys {
		readAhead(c, rows)
		c.Hash(rows, s.hashes)
	}
}

// tryHomes settles the rows that need look no further than their home slots, and returns the rest.
// It does not branch on what it loads, so that cache misses overlap and nothing is mispredicted.
func (s *Set) tryHomes(rows types.Selection, insert bool) types.Selection {
	hashes, positions, ids, slots, shift := s.hashes, s.positions, s.ids, s.slots, s.shift&63
	candidates, displaced, matched, moved := s.candidates[:len(rows)], s.collided[:len(rows)], 0, 0
	for _, i := range rows {
		positions[i] = int32(hashes[i] >> shift)
	}
	simd.PrefetchItemsAt(slots, positions, rows)
	for _, i := range rows {
		s.homes[i] = slots[positions[i]]
	}
	for _, i := range rows {
		entry := s.homes[i]
		taken := branchless.OneIf(entry != 0)
		match := taken & branchless.OneIf(entry.sameHash(hashes[i]))
		ids[i], candidates[matched], displaced[moved] = entry.id(), i, i
		matched, moved = matched+match, moved+((taken|branchless.OneIf(insert))^match)
	}
	s.candidates = candidates[:matched]
	return displaced[:moved]
}

func (s *Set) advance(rows types.Selection, insert bool) {
	hashes, positions, ids, slots := s.hashes, s.positions, s.ids, s.slots
	mask, candidates := int32(len(slots)-1), s.candidates
	simd.PrefetchItemsAt(slots[usualProbes:], positions, rows) // which may be in the next cache line
	for _, i := range rows {
		at, hash := positions[i]&mask, hashes[i]
		for slots[at] != 0 && !slots[at].sameHash(hash) {
			at = (at + 1) & mask
		}
		if slots[at] != 0 {
			candidates = append(candidates, i)
		} else if insert {
			slots[at] = newSlot(hash, s.count)
			s.count++
			s.added = append(s.added, i)
		}
		positions[i], ids[i] = at, slots[at].id()
	}
	s.candidates = candidates
}

// makeRoom readies one table or the other for the selected tuples.
func (s *Set) makeRoom(keys []*types.Column, rows types.Selection) error {
	tuples := s.count + len(rows)
	if tuples > maxTuples {
		return pgerr.New(pgerr.ProgramLimitExceeded, "hash table size exceeded")
	}
	for _, c := range s.Keys {
		if s.count > types.BatchSize && c.Spare() < len(rows) {
			c.Grow(lists.Stride(tuples, s.Expected))
		}
	}
	if len(keys) == 1 {
		if err := s.chooseTable(keys[0], rows); err != nil || s.direct.inUse() {
			return err
		}
	}
	needed := max(2*tuples, min(8*tuples, maxSparseSlots))
	if needed <= len(s.slots) {
		return nil
	}
	size := 1 << bits.Len(uint(needed-1))
	if err := s.reserve((size - len(s.slots)) * int(unsafe.Sizeof(slot(0)))); err != nil {
		return err
	}
	s.rehash(size)
	return nil
}

func (s *Set) rehash(size int) {
	old := s.slots
	s.shift = uint8(64 - bits.TrailingZeros(uint(size)))
	if s.count == 0 {
		s.slots = lists.Extend(old[:0], size)
		return
	}
	if s.slots = make([]slot, size); len(old) == 0 {
		s.hashKeys()
		return
	}
	taken := 0
	for _, entry := range old { // without a branch, which could not be predicted
		old[taken] = entry
		taken += branchless.OneIf(entry != 0)
	}
	s.place(old[:taken])
}

// hashKeys fills the slots for a set that has done without them.
func (s *Set) hashKeys() {
	hashes, entries := make([]uint64, types.BatchSize), make([]slot, types.BatchSize)
	for lo, hi := range types.Batches(s.count) {
		clear(hashes)
		s.Keys[0].Slice(lo, hi).Hash(types.FirstRows(hi-lo), hashes)
		for i := range hi - lo {
			entries[i] = newSlot(hashes[i], lo+i)
		}
		s.place(entries[:hi-lo])
	}
}

func (s *Set) place(entries []slot) {
	slots, shift := s.slots, s.shift&63
	for _, entry := range entries {
		at := int(entry >> shift)
		for slots[at] != 0 {
			at = (at + 1) & (len(slots) - 1)
		}
		slots[at] = entry
	}
}

func (s *Set) reserve(size int) error {
	s.reserved += size
	return s.env.Reserve(size)
}
