package command

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/notify"
	"github.com/pgflat/pgflat/exec/settings"
)

// discard runs DISCARD.
func (d *Dispatcher) discard(stmt *pg.DiscardStmt) (tag string, err error) {
	tag = strings.ReplaceAll(stmt.Target.String(), "_", " ")
	switch stmt.Target {
	case pg.DiscardMode_DISCARD_PLANS:
		return tag, nil
	case pg.DiscardMode_DISCARD_SEQUENCES:
		d.Sequences.Forget()
		return tag, nil
	case pg.DiscardMode_DISCARD_TEMP:
		return tag, d.Definer.DiscardTemporary()
	}
	if err := d.Tx.RefuseInBlock(tag); err != nil {
		return "", err
	}
	if err := d.Config.Set(settings.SessionSetting, nil, false); err != nil {
		return "", err
	}
	d.Portals.CloseSince(0)
	d.Statements.CloseNamed()
	if err := d.Tx.Request(notify.Request{Verb: notify.Unlisten}); err != nil {
		return "", err
	}
	d.Tx.Locks.DropAll()
	d.Config.ResetAll()
	d.Sequences.Forget()
	return tag, d.Definer.DiscardTemporary()
}
