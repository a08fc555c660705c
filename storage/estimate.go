package storage

import (
	"math/rand/v2"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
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
