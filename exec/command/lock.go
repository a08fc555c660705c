package command

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/lock"
)

// lockTables runs LOCK TABLE. It takes no snapshot, so that one taken after it sees what it waited for.
func (d *Dispatcher) lockTables(stmt *pg.LockStmt) error {
	if !d.Tx.InBlock() {
		return transaction.NeedsBlock("LOCK TABLE")
	}
	policy := lock.Wait
	if stmt.Nowait {
		policy = lock.NoWait
	}
	for names := stmt.Relations; len(names) > 0; {
		env := d.Scope.BindEnv()
		binder := bind.New(env, nil)
		if err := binder.LockTable(names[0].GetRangeVar(), lock.Mode(stmt.Mode)); err != nil {
			return err
		}
		if err := d.Tx.LockAll(binder.Intents(), policy); err != nil {
			return err
		}
		if !d.Tx.ChangedSince(env.Catalog, binder.Intents()) {
			names = names[1:]
		}
	}
	return nil
}
