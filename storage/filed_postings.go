package storage

import (
	"cmp"
	"maps"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/raw"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/index"
)

// inversionID is a key of an index and the rows of a segment. Rows only ever vanish, so two segments of a
// table that agree in these have the same.
type inversionID struct {
	Key         int
	First, Last RowID
	Rows        int
}

func (s *Segment) inversionID(key int) inversionID {
	return inversionID{key, s.id(0), s.id(s.Len() - 1), s.Len()}
}

// filedInversion says where a file holds an inversion: the arrays of each of its layers.
type filedInversion struct {
	File    *segmentFile
	Covered disk.Extent
	Layers  [][]disk.Extent
}

func (v *inversion) savedTo(file *segmentFile, w *disk.Writer) *filedInversion {
	save := func(layer *index.Postings) []disk.Extent { return lists.Map(layer.Arrays(), w.Add) }
	return &filedInversion{file, w.Add(raw.Bytes(v.covered[:])), lists.Map(v.layers, save)}
}

// load copies, because a segment may keep an inversion for longer than any root keeps the file.
func (f *filedInversion) load(v *inversion) {
	m := f.File.mapping
	copy(raw.Bytes(v.covered[:]), m.Bytes(f.Covered))
	v.layers = lists.Map(f.Layers, func(arrays []disk.Extent) *index.Postings { return index.PostingsOf(lists.Map(arrays, m.Bytes)) })
}

// filePostings writes to one file what has been built for the sealed segments of c, once that is worth a
// file, and forgets the segments that are gone.
func (pass *filing) filePostings(tx *Tx, table *catalog.Table, c *contents, def *catalog.Index) error {
	const entriesPerRow = 8 // that cost as much to build as its terms, at least
	known := c.filedIndex(def).Inversions
	kept, unfiled, rows := map[inversionID]*filedInversion{}, map[inversionID]*inversion{}, 0
	for _, p := range c.parts.all() {
		for key := 0; key < len(def.Keys) && !p.isTail(); key++ {
			id, v := p.inversionID(key), p.inverted.find(def, key)
			if filed := cmp.Or(known[id], pass.inversions[v]); filed != nil {
				kept[id] = filed
			} else if v != nil {
				unfiled[id], rows = v, rows+p.Len()
			}
		}
	}
	if rows*entriesPerRow >= tx.db.store.durable.unfiledRows {
		err := tx.writeFile(func(file *segmentFile, w *disk.Writer) {
			for id, v := range unfiled {
				kept[id] = v.savedTo(file, w)
				pass.inversions[v] = kept[id]
			}
		})
		if err != nil {
			return err
		}
	}
	if maps.Equal(kept, known) {
		return nil
	}
	return tx.db.reviseIndexes(table, func(now *contents) *indexCache {
		if !maps.Equal(now.filedIndex(def).Inversions, known) {
			return now.indexes // the table has been empty since, and has let go of their files
		}
		cache := now.indexesWithout(def.Storage)
		cache.filed = append(cache.filed, filedIndex{Storage: def.Storage, Inversions: kept})
		return cache
	})
}
