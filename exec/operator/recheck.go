package operator

import (
	"slices"

	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
)

// recheck stands in for a scan with the newest versions of some of its rows.
type recheck struct {
	target *plan.Scan
	table  *storage.Table
	ids    []storage.RowID
}

// rechecking returns the builder in which a scan yields only the given versions.
func (b builder) rechecking(target *plan.Scan, ids []storage.RowID) builder {
	b.once = true
	b.recheck = append(slices.Clip(b.recheck), &recheck{target, b.Tx.Newest().Table(target.Table.OID), ids})
	return b
}

// recheckOf returns what stands in for a scan, or nil.
func (b builder) recheckOf(node *plan.Scan) *recheck {
	if i := slices.IndexFunc(b.recheck, func(r *recheck) bool { return r.target == node }); i >= 0 {
		return b.recheck[i]
	}
	return nil
}

func (r *recheck) locate(places []storage.Place) ([]storage.Place, error) {
	for _, id := range r.ids {
		places = r.table.Locate(places, id)
	}
	return places, nil
}
