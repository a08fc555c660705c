package transaction

import (
	"slices"

	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage"
)

type savepoint struct {
	name          string
	storage       storage.Savepoint
	settings      settings.Mark
	portals       int
	notifications int
	deferred      after.Deferred
}

func (t *Transaction) savepoint(name string) savepoint {
	return savepoint{name, t.Store.Savepoint(), t.backend.Settings.Mark, t.portals.Opened(), len(t.notifications), t.Deferred}
}

func (t *Transaction) addSavepoint(name string) error {
	if t.status == backend.NoBlock {
		return NeedsBlock("SAVEPOINT")
	}
	t.savepoints = append(t.savepoints, t.savepoint(name))
	return nil
}

func (t *Transaction) releaseSavepoint(name string) error {
	i, err := t.findSavepoint("RELEASE SAVEPOINT", name)
	if err == nil {
		t.backend.Settings.SetModes(t.savepoints[i].settings.Current().Transaction)
		t.savepoints = slices.Delete(t.savepoints, i, len(t.savepoints))
	}
	return err
}

func (t *Transaction) rollbackToSavepoint(name string) error {
	i, err := t.findSavepoint("ROLLBACK TO SAVEPOINT", name)
	if err == nil {
		t.rollbackTo(i)
		t.status = backend.OpenBlock
	}
	return err
}

// findSavepoint returns the newest savepoint of that name.
func (t *Transaction) findSavepoint(statement, name string) (int, error) {
	if t.status == backend.NoBlock {
		return 0, NeedsBlock(statement)
	}
	for i := len(t.savepoints) - 1; i > 0; i-- {
		if t.savepoints[i].name == name {
			return i, nil
		}
	}
	return 0, pgerr.New(pgerr.InvalidSavepointSpecification, `savepoint "%s" does not exist`, name)
}

// rollbackTo returns to savepoint i, which stays.
func (t *Transaction) rollbackTo(i int) {
	t.savepoints = slices.Delete(t.savepoints, i+1, len(t.savepoints))
	sp := &t.savepoints[i]
	t.portals.CloseSince(sp.portals)
	t.notifications = t.notifications[:sp.notifications]
	t.Store.RollbackTo(sp.storage)
	t.Deferred = sp.deferred
	t.epoch++
	t.backend.Settings.Mark = sp.settings
	t.SettingsChanged()
}

// Try undoes what run has done if it fails.
func (t *Transaction) Try(run func() error) error {
	mark, frame := len(t.savepoints), t.Frame
	t.savepoints = append(t.savepoints, t.savepoint(""))
	t.Frame.MayCommit = false
	err := run()
	if err != nil {
		t.rollbackTo(mark)
	}
	t.savepoints, t.Frame = slices.Delete(t.savepoints, mark, len(t.savepoints)), frame
	return err
}
