package storage

import (
	"context"
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/index"
)

// The older runs of an index are moved to files in the background, so that after a restart only the
// entries of the newest rows have to be built. Ids are never reused and readers check each, so such files
// stay right whatever is written to the table later. That is why they need no entry in the log.

// unfiledRows is how many rows of a table take about a millisecond to index, and may be left out.
const unfiledRows = 1 << 13

// filedIndex is what files have of an index: its entries for the rows Below an id or, if it is inverted, its
// postings for some segments.
type filedIndex struct {
	Storage types.OID // of the index
	Runs    []*filedRun
	Below   RowID

	Inversions map[inversionID]*filedInversion
}

// filedRun says where a file holds an index.Memory.
type filedRun struct {
	File                 *segmentFile
	Entries, Ends, Tails disk.Extent
	Shift                RowID
}

func (f *filedRun) open() *index.Run {
	m := f.File.mapping
	return index.Borrow(index.Memory{Entries: m.Bytes(f.Entries), Ends: m.Bytes(f.Ends), Tails: m.Bytes(f.Tails)}, f.Shift)
}

func (c *contents) filedIndexes() []filedIndex {
	if c.parts.len() == 0 {
		return nil
	}
	return c.indexes.filed
}

// filedIndex returns one of no rows if the index has no files.
func (c *contents) filedIndex(def *catalog.Index) filedIndex {
	for _, f := range c.filedIndexes() {
		if f.Storage == def.Storage {
			return f
		}
	}
	return filedIndex{}
}

// firstEntries returns the entries for the rows of c: those in files, and the rest built from the rows.
func (tx *Tx) firstEntries(ctx context.Context, c *contents, table *catalog.Table, def *catalog.Index) (entries, error) {
	e, filed := entries{storage: def.Storage}, c.filedIndex(def)
	for _, run := range filed.Runs {
		e.runs = append(e.runs, run.open())
	}
	rest := c.parts.all().from(filed.Below)
	if e.stale = e.runs.Len() - (c.live - rest.Live()); def.Where != nil {
		e.stale = min(e.runs.Len(), int(c.nextID)-c.live)
	}
	newer, err := tx.build(ctx, rest, table, def)
	e.runs = e.runs.With(nil, 0, newer...)
	return e, err
}

// filing is one pass over the indexes of all databases. It remembers what it has written, which
// copies of a database may share.
type filing struct {
	runs       map[*index.Run]*filedRun
	inversions map[*inversion]*filedInversion
}

// fileIndexes moves runs and postings to files, and lets go of the files of indexes that have been dropped. The next
// checkpoint records both.
func (s *Store) fileIndexes() error {
	s.mu.Lock()
	databases := s.sorted()
	s.mu.Unlock()
	pass := filing{map[*index.Run]*filedRun{}, map[*inversion]*filedInversion{}}
	for _, db := range databases {
		tx := db.Begin()
		defer tx.Rollback()    // which holds its files until no other database may take them up
		if db.dropped.Load() { // its files may be gone
			continue
		}
		r := db.root.Load()
		for _, object := range r.catalog.Objects() {
			if table, ok := object.(*catalog.Table); ok && lasts(table) {
				if err := pass.fileTable(tx, table, r.stored(table.Storage)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (pass *filing) fileTable(tx *Tx, table *catalog.Table, c *contents) error {
	for _, f := range c.filedIndexes() {
		if !slices.ContainsFunc(table.Indexes, func(def *catalog.Index) bool { return def.Storage == f.Storage }) {
			if err := tx.db.forgetIndex(table, f.Storage); err != nil {
				return err
			}
		}
	}
	for _, def := range table.Indexes {
		file := pass.fileRuns
		if def.IsInverted() {
			file = pass.filePostings
		}
		if err := file(tx, table, c, def); err != nil {
			return err
		}
	}
	return nil
}

// fileRuns moves the runs that c has built, oldest first, until few rows are left.
func (pass *filing) fileRuns(tx *Tx, table *catalog.Table, c *contents, def *catalog.Index) error {
	e, built := c.builtIndexes().find(def)
	below, few := c.filedIndex(def).Below, tx.db.store.durable.unfiledRows
	if built && below > 0 && e.runs.Borrowed() == 0 { // a merge has left the files behind, and they may be mostly of deleted rows
		if below = 0; c.live < few || len(e.runs) == 0 {
			return tx.db.forgetIndex(table, def.Storage)
		}
	}
	for i := e.runs.Borrowed(); i < len(e.runs) && c.parts.all().from(below).Live() >= few; i++ {
		filed, err := pass.save(tx, e.runs[i])
		if err != nil {
			return err
		}
		if below = c.nextID; i+1 < len(e.runs) {
			below = e.runs[i+1].LeastID()
		}
		borrowed := filed.open()
		err = tx.db.reviseIndexes(table, func(now *contents) *indexCache {
			current, _ := now.builtIndexes().find(def)
			if current.runs = current.runs.Replaced(e.runs[i], borrowed); current.runs == nil {
				return now.indexes // a commit has merged it with newer ones
			}
			older := slices.Clip(now.filedIndex(def).Runs[:current.runs.Borrowed()-1])
			cache := now.indexesWithout(def.Storage)
			cache.inherited = append(cache.inherited, current)
			cache.filed = append(cache.filed, filedIndex{Storage: def.Storage, Runs: append(older, filed), Below: below})
			return cache
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (pass *filing) save(tx *Tx, run *index.Run) (*filedRun, error) {
	if filed := pass.runs[run]; filed != nil {
		return filed, nil
	}
	err := tx.writeFile(func(file *segmentFile, w *disk.Writer) {
		m, shift := run.Memory()
		pass.runs[run] = &filedRun{file, w.Add(m.Entries), w.Add(m.Ends), w.Add(m.Tails), shift}
	})
	return pass.runs[run], err
}

// writeFile makes a file to which a root may then refer.
func (tx *Tx) writeFile(fill func(*segmentFile, *disk.Writer)) error {
	file := tx.newFile()
	if err := file.write(func(w *disk.Writer) { fill(file, w) }); err != nil {
		return err
	}
	return tx.syncFiles()
}

// indexesWithout returns a copy of the cache that has nothing of one index.
func (c *contents) indexesWithout(storage types.OID) *indexCache {
	return newIndexCache(
		slices.DeleteFunc(slices.Clone(c.builtIndexes()), func(e entries) bool { return e.storage == storage }),
		slices.DeleteFunc(slices.Clone(c.filedIndexes()), func(f filedIndex) bool { return f.Storage == storage }),
	)
}

// forgetIndex lets go of the entries and files of an index.
func (db *Database) forgetIndex(table *catalog.Table, storage types.OID) error {
	return db.reviseIndexes(table, func(c *contents) *indexCache { return c.indexesWithout(storage) })
}

// reviseIndexes gives the latest contents of a table another cache, unless they are gone.
func (db *Database) reviseIndexes(table *catalog.Table, revise func(*contents) *indexCache) error {
	_, _, err := db.advance(func(latest *root) (*root, error) {
		next, c := latest.successor(), *latest.stored(table.Storage)
		if c.parts.len() > 0 {
			c.indexes = revise(&c)
			next.tables = next.tables.with(table.Storage, &c)
		}
		return next, nil
	})
	if d := db.store.durable; d != nil {
		d.owe(1) // a checkpoint
	}
	return err
}
