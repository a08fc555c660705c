package storage

import (
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// history finds what has become of rows that others have changed since a snapshot. Their new versions
// are the last rows of the table, so commits need keep no map of them, and only a conflict pays.
type history struct {
	table types.OID // its Storage
	from  RowID     // the first that the snapshot lacks

	// versions has the last id of each ordinal among the rows from there to mapped. It is extended once
	// searches of the later rows have cost as much as that does.
	versions map[int64]RowID
	mapped   RowID
	searched int64
}

func (s *Snapshot) history(table *catalog.Table) *history {
	tx, from := s.tx, s.root.stored(table.Storage).nextID
	i := slices.IndexFunc(tx.histories, func(h *history) bool { return h.table == table.Storage })
	if i < 0 {
		i, tx.histories = len(tx.histories), append(tx.histories, nil)
	}
	if tx.histories[i] == nil || tx.histories[i].from != from {
		tx.histories[i] = &history{table: table.Storage, from: from, mapped: from}
	}
	return tx.histories[i]
}

// newest returns the live version of a row among the latest contents, if it is not the snapshot's.
func (h *history) newest(latest *contents, ordinal int64) (RowID, bool) {
	const mappingCost = 64 // in rows searched
	if h.searched += latest.nextID - h.mapped; h.searched > mappingCost*(latest.nextID-h.mapped) && latest.nextID > h.mapped {
		h.extend(latest)
	}
	for _, p := range slices.Backward(latest.parts.all()) {
		first := p.rowFrom(h.mapped)
		for row := p.Len() - 1; row >= first; row-- {
			if p.Ordinals[row] == ordinal {
				return p.id(row), !p.IsDeleted(row)
			}
		}
		if first > 0 {
			break
		}
	}
	id, ok := h.versions[ordinal]
	return id, ok && latest.parts.has(id)
}

func (h *history) extend(latest *contents) {
	if h.versions == nil {
		h.versions = map[int64]RowID{}
	}
	for _, p := range latest.parts.all() {
		for row := p.rowFrom(h.mapped); row < p.Len(); row++ {
			h.versions[p.Ordinals[row]] = p.id(row)
		}
	}
	h.mapped, h.searched = latest.nextID, 0
}

// rowFrom returns the first row whose id is not below the given one, or the length.
func (s *Segment) rowFrom(id RowID) int {
	row, _ := s.find(max(id, s.first))
	return min(row, s.Len())
}

// DeletedByOther reports whether another transaction has committed the deletion of a row of the snapshot.
func (s *Snapshot) DeletedByOther(table *catalog.Table, id RowID, ordinal int64) bool {
	latest := s.tx.db.root.Load().stored(table.Storage)
	if id >= firstPrivateID || latest.parts.has(id) {
		return false
	}
	_, updated := s.history(table).newest(latest, ordinal)
	return !updated
}
