package bind

import (
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// leaveToTriggers ends the descent of a write at a view whose triggers carry it out. It only reads
// what lies beneath.
func (b *writeBinder) leaveToTriggers(w *viewWrite, view *catalog.View) {
	b.names.IntendAlone(view.OID, lock.RowExclusive)
	write := w.write
	if conflict := write.Conflict; conflict != nil && conflict.Keys != nil {
		panic(pgerr.New(pgerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification"))
	} else if conflict != nil { // a view has no keys for a row to conflict with
		write.Conflict, write.Target, write.Taken = nil, nil, nil
	}
	if len(w.Checks) > 0 || write.Target != nil && write.Target.Barriers != nil {
		panic(pgerr.Unsupported("writing through a check option or a security barrier to a view with an INSTEAD OF trigger"))
	}
}
