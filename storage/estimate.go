package storage

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/index"
)

// A sample keeps to a few segments, as each may have to be read from a file.
const sampledSegments, sampledRows = 16, 512

// Sample returns one column of some live rows, which are the same for any column.
func (s *Snapshot) Sample(oid types.OID, position int) *types.Column {
	random := rand.New(rand.NewPCG(1, 1))
	def := s.catalog.ByOID(oid).(*catalog.Table)
	parts, values := s.table(def).Parts(), def.Columns[position].Type.NewColumn(sampledRows)
	var chosen Parts
	total := 0
	for i := range min(len(parts), sampledSegments) {
		p := parts[(2*i+1)*len(parts)/(2*min(len(parts), sampledSegments))]
		chosen, total = append(chosen, p), total+p.Len()
	}
	for _, p := range chosen {
		var rows types.Selection
		count := min(p.Len(), sampledRows*p.Len()/total)
		for i := range count {
			lo, hi := i*p.Len()/count, (i+1)*p.Len()/count
			if row := lo + random.IntN(hi-lo); !p.IsDeleted(row) {
				rows = append(rows, int32(row))
			}
		}
		p.Gather(position, values, rows)
	}
	return values
}

// Bulky returns those of some positions at which a few committed rows have values worth a loan.
func (s *Snapshot) Bulky(oid types.OID, positions []int) (bulky []int) {
	const leastBytes, segments, rows = 1 << 10, 3, 8
	def := s.catalog.ByOID(oid).(*catalog.Table)
	parts := s.rootOf(def).table(def).parts.all()
	for _, position := range positions {
		width := widthOf(def.Columns[position].Type)
		if width == bitWidth || width == 0 && !def.Columns[position].Type.Varies() {
			continue
		}
		for i := range min(len(parts), segments) {
			p, bytes := parts[i*(len(parts)-1)/max(1, min(len(parts), segments)-1)], 0
			for k := 0; k < rows && (width > 0 || p.bytes >= leastBytes*p.Len()); k++ {
				bytes += p.chunks[position].rowBytes(k * p.Len() / rows)
			}
			if bytes >= leastBytes*rows {
				bulky = append(bulky, position)
				break
			}
		}
	}
	return bulky
}

// Rows returns about how many rows a table has.
func (s *Snapshot) Rows(oid types.OID) int {
	table := s.catalog.ByOID(oid).(*catalog.Table)
	rows := s.rootOf(table).stored(table.Storage).live
	if o := s.overlays.get(table.Storage); o != nil {
		rows += o.added.Live() - len(o.deleted)
	}
	return max(0, rows)
}

// RowsPerValue estimates how many rows share a value of the first key of a B-tree index.
func (s *Snapshot) RowsPerValue(ctx context.Context, def *catalog.Index) (float64, error) {
	const samples = 32
	t := s.table(s.catalog.ByOID(def.Table).(*catalog.Table))
	runs, err := t.Entries(ctx, def)
	if err != nil || len(t.Parts()) == 0 {
		return 1, err
	}
	places, random := make([]Place, samples), rand.New(rand.NewPCG(1, 1))
	for i := range places { // even steps could meet only one value of a column that cycles
		part := i * len(t.Parts()) / samples
		rows := t.Parts()[part].Len()
		places[i] = Place{part, (i*rows + random.IntN(rows)) / samples}
	}
	keys, err := t.tx.keysAt(t.def, def, t.Parts(), places)
	if err != nil || len(keys.Rows) == 0 {
		return 1, err
	}
	// A value is sampled in proportion to its rows, which the harmonic mean undoes.
	var spans index.Spans
	var present, values float64
	for _, row := range keys.Rows {
		if keys.Columns[0].IsNull(int(row)) {
			continue
		}
		key := index.AppendKey(nil, &def.Keys[0], keys.Columns[0], int(row))
		spans.Reset()
		spans.Add(runs, index.Bound{Key: key}, index.Bound{Key: key, After: true})
		present, values = present+1, values+1/float64(max(1, spans.Len()))
	}
	if present == 0 {
		return 1, nil
	}
	// A NULL matches nothing. As a value of one row, it would outweigh all the common ones in that mean.
	return max(1, present/values*present/float64(len(keys.Rows))), nil
}

// RowsComparing estimates for how many rows the first key of a B-tree index has one of outcomes when
// it is compared with a value.
func (s *Snapshot) RowsComparing(ctx context.Context, def *catalog.Index, value *types.Column, outcomes expr.Comparison) (int, error) {
	runs, err := s.table(s.catalog.ByOID(def.Table).(*catalog.Table)).Entries(ctx, def)
	key := index.AppendKey(nil, &def.Keys[0], value, 0)
	cuts := [...]index.Bound{{Key: key[:1]}, {Key: key}, {Key: key, After: true}, {Key: key[:1], After: true}}
	between := []expr.Comparison{expr.Less, expr.Equal, expr.Greater}
	if def.Keys[0].Descending {
		slices.Reverse(between)
	}
	var spans index.Spans
	for i, outcome := range between {
		if outcomes&outcome != 0 {
			spans.Add(runs, cuts[i], cuts[i+1])
		}
	}
	return spans.Len(), err
}

// Bytes estimates the size of a table's values, without reading any.
func (s *Snapshot) Bytes(oid types.OID) (total int) {
	t := s.table(s.catalog.ByOID(oid).(*catalog.Table))
	for _, p := range t.Parts() {
		total += p.bytes
	}
	for position := range t.def.Columns {
		if widthOf(t.def.Columns[position].Type) > 0 {
			for _, p := range t.Parts() {
				total += sampledBytes(p.chunks[position], p.Len())
			}
		}
	}
	return total
}

// Bytes estimates the size of a database's tables, and reports whether there is such a database.
func (s *Store) Bytes(database types.OID) (total int64, exists bool) {
	s.mu.Lock()
	all := s.sorted()
	s.mu.Unlock()
	for _, db := range all {
		if db.OID != database {
			continue
		}
		tx := db.Begin()
		snapshot := tx.Snapshot()
		for _, object := range snapshot.catalog.Objects() {
			if table, ok := object.(*catalog.Table); ok {
				total += int64(snapshot.Bytes(table.OID))
			}
		}
		tx.Rollback()
		return total, true
	}
	return 0, false
}
