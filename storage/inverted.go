package storage

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pgflat/pgflat/internal/terms"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/index"
)

// An inverted index costs a write nothing. Each segment gets its part of it when the index is created, when a
// query first wants that or, if the segment is large and the keys are columns, in the background. It keeps that
// for as long as it lasts. That of a sealed segment is then filed.

const _ uint = index.MostRows - segmentRows

// inversion is one key of one index, for some rows of a segment. It never changes.
type inversion struct {
	storage types.OID // of the index
	key     int
	// covered lacks the rows that were deleted or not yet there for whoever built it.
	covered index.RowSet
	// layers are of different rows, and each has more than twice the postings of the next.
	layers []*index.Postings
}

// inversions belongs to all segments of which one has the first rows of another.
type inversions struct {
	atomic.Pointer[[]*inversion]
	visited atomic.Bool // by the background, which comes only once
}

func (all *inversions) list() []*inversion {
	if list := all.Load(); list != nil {
		return *list
	}
	return nil
}

func (v *inversion) isOf(def *catalog.Index) bool { return v.storage == def.Storage }

// find returns nil if there is none.
func (all *inversions) find(def *catalog.Index, key int) *inversion {
	for _, v := range all.list() {
		if v.isOf(def) && v.key == key {
			return v
		}
	}
	return nil
}

// Meeting appends the ids of the live rows in which a key of an inverted index meets a need. It
// gives up, and reports false, once it has found tooMany of the first rows.
func (t *Table) Meeting(ctx context.Context, ids []RowID, def *catalog.Index, key int, need *terms.Need, tooMany func(found, first int) bool) (_ []RowID, ok bool, err error) {
	if t.tx.buildsIndex { // an index's expression reads the table
		return ids, false, nil
	}
	seen := 0
	for _, p := range t.Parts() {
		var live, meeting index.RowSet
		p.markLive(&live)
		v, err := t.inversion(ctx, p, &live, def, key)
		if err != nil {
			return ids, false, err
		}
		for _, layer := range v.layers {
			layer.Mark(need, &meeting)
		}
		meeting.Keep(&live)
		if seen += p.Len(); tooMany(len(ids)+meeting.Len(), seen) {
			return ids, false, nil
		}
		for row := range meeting.All() {
			ids = append(ids, p.id(row))
		}
		if err := context.Cause(ctx); err != nil {
			return ids, false, err
		}
	}
	return ids, true, nil
}

// markLive fills an empty set.
func (p Part) markLive(set *index.RowSet) {
	words := set[:(p.Len()+63)/64]
	if p.dead() > 0 {
		p.fill(words, 0)
	}
	for i := range words {
		words[i] = ^words[i]
	}
	words[len(words)-1] &= ^uint64(0) >> (64*len(words) - p.Len())
}

// invert builds what the live rows lack of one key of an inverted index.
func (t *Table) invert(ctx context.Context, def *catalog.Index, key int) error {
	_, _, err := t.Meeting(ctx, nil, def, key, &terms.Never, func(int, int) bool { return false })
	return err
}

// isInvertedAhead holds for an index that the background can build, as it takes a session to compute an expression.
func isInvertedAhead(def *catalog.Index) bool { return def.IsInverted() && def.IsPlain() }

// uninverted returns the next segment for the background to invert, if any. It goes backward, so that a query
// which is building the same has half of its work done for it.
func (ps Parts) uninverted(table *catalog.Table) (Part, bool) {
	if slices.ContainsFunc(table.Indexes, isInvertedAhead) {
		for _, p := range slices.Backward(ps) {
			if !p.isTail() && !p.borrows && p.size().reaches(size{segmentRows / 4, segmentBytes / 4}) && !p.inverted.visited.Load() {
				return p, true
			}
		}
	}
	return Part{}, false
}

// invertNext builds the inversions that one segment of a table lacks, and reports whether there was one.
func (db *Database) invertNext(oid types.OID) (bool, error) {
	tx := db.Begin()
	defer tx.Rollback()
	snapshot := tx.Newest()
	table, ok := snapshot.catalog.ByOID(oid).(*catalog.Table)
	if !ok || db.dropped.Load() {
		return false, nil
	}
	t := snapshot.table(table)
	p, ok := t.Parts().uninverted(table)
	if !ok {
		return false, nil
	}
	p.inverted.visited.Store(true)
	var live index.RowSet
	p.markLive(&live)
	for _, def := range table.Indexes {
		for key, e := range table.KeyExprs(def) {
			if !isInvertedAhead(def) || !terms.HasTerms(e.Type) || t.base.filedIndex(def).Inversions[p.inversionID(key)] != nil {
				continue
			}
			if _, err := t.inversion(context.Background(), p, &live, def, key); err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

// inversion returns one that covers the live rows of a part.
func (t *Table) inversion(ctx context.Context, p Part, live *index.RowSet, def *catalog.Index, key int) (*inversion, error) {
	known := p.inverted.find(def, key)
	if known != nil && known.covered.Includes(live) {
		return known, nil
	}
	v := &inversion{storage: def.Storage, key: key}
	if known != nil {
		*v = *known
	} else if filed := t.base.filedIndex(def).Inversions[p.inversionID(key)]; filed != nil {
		filed.load(v)
	}
	if !v.covered.Includes(live) {
		if err := t.extend(ctx, v, p, def); err != nil {
			return nil, err
		}
		v.covered.AddAll(live)
	}
	list := slices.DeleteFunc(slices.Clone(p.inverted.list()), func(other *inversion) bool {
		return other.isOf(def) && other.key == key || !slices.ContainsFunc(t.def.Indexes, other.isOf)
	})
	p.inverted.Store(new(append(list, v))) // of two who build at once, one may have to do so again
	return v, nil
}

var inverters = sync.Pool{New: func() any { return new(index.Inverter) }}

// extend gives an inversion that nobody else has yet a layer for the live rows that it does not cover.
func (t *Table) extend(ctx context.Context, v *inversion, p Part, def *catalog.Index) error {
	t.tx.buildsIndex = true
	defer func() { t.tx.buildsIndex = false }()
	inverter := inverters.Get().(*index.Inverter)
	defer inverters.Put(inverter)
	inverter.Reset()
	err := Parts{p}.Scan(ctx, t.def, t.def.IndexedColumns(def), func(_ Part, lo int, rows types.Batch) error {
		rows.Rows = slices.DeleteFunc(slices.Clone(rows.Rows), func(row int32) bool { return v.covered.Has(lo + int(row)) })
		if len(rows.Rows) == 0 {
			return nil
		}
		keys, err := t.tx.keysOf(t.def, def, rows)
		if err != nil {
			return err
		}
		for row := range keys.Rows.All() {
			if values := keys.Columns[v.key]; !values.IsNull(row) {
				inverter.Add(lo+row, values, row)
			}
		}
		return context.Cause(ctx)
	})
	if err != nil {
		return err
	}
	kept := len(v.layers)
	for ; kept > 0 && v.layers[kept-1].Len() <= 2*inverter.Len(); kept-- {
		inverter.AddAll(v.layers[kept-1])
	}
	v.layers = append(slices.Clip(v.layers[:kept]), inverter.Postings())
	return nil
}
