package plan

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// scannedColumn is what is known of the values of a table's column.
type scannedColumn struct {
	id        expr.VarID
	scan      *Scan
	position  int32
	unique    bool
	tableRows float64
	values    float64 // how many differ, if that takes no counting

	sample        *types.Column // once it is needed
	sampledValues float64       // likewise
}

// scannedColumns is the columns of all scans, in the order of their variables. That is mostly the
// order in which they are added, so a wide table costs one allocation.
type scannedColumns []scannedColumn

func (s scannedColumns) search(v *expr.Expr) (int, bool) {
	return slices.BinarySearchFunc(s, v.ID, func(c scannedColumn, id expr.VarID) int { return cmp.Compare(c.id, id) })
}

// add enters the columns of a scan from one on.
func (s *scannedColumns) add(scan *Scan, first int, tableRows float64) {
	*s = slices.Grow(*s, len(scan.Columns)-first)
	for i, v := range scan.Columns[first:] {
		at := len(*s)
		if at > 0 && (*s)[at-1].id > v.ID {
			at, _ = s.search(v)
		}
		*s = slices.Insert(*s, at, scannedColumn{id: v.ID, scan: scan, position: int32(scan.Positions[first+i]), tableRows: tableRows})
	}
}

// of returns the column that e is, which is valid until the next add; or else one without a scan.
func (s scannedColumns) of(e *expr.Expr) *scannedColumn {
	if at, found := s.search(e); found {
		return &s[at]
	}
	return new(scannedColumn)
}
