package storage

import (
	"slices"

	"github.com/pgflat/pgflat/storage/disk"
)

// concurrentSaves is how many segments a transaction may be writing while it fills the next.
const concurrentSaves = 2

// fileUse is a transaction's dealings with segment files.
type fileUse struct {
	era     *era
	saves   []*save // in progress, or not yet taken up; oldest first
	written []*segmentFile
	shared  []*segmentFile // that others have written, and that it holds; some repeatedly
	offered bool           // whether a root or the log may have come to refer to them
}

// save is a segment on its way into a file.
type save struct {
	source, result *Segment
	err            error
	done           chan struct{}
}

func (tx *Tx) enterFiles() {
	if d := tx.db.store.durable; d != nil {
		tx.files.era = d.files.enter()
	}
}

// leaveFiles hands the files of a commit over to checkpoints, which remove those that no root has.
// Other files go at once: they may be what has filled the disk.
func (tx *Tx) leaveFiles() {
	if tx.files.era == nil {
		return
	}
	d := tx.db.store.durable
	for _, s := range tx.files.saves {
		<-s.done
	}
	for _, f := range tx.files.shared {
		f.holders.Add(-1)
	}
	if tx.files.offered {
		for _, f := range tx.files.written {
			f.holders.Add(-1)
			d.owe(f.Size)
		}
	} else if len(tx.files.written) > 0 {
		tx.db.store.attempt("removing files", func() error { return d.discard(0, tx.files.written) })
	}
	d.files.leave(tx.files.era)
	tx.files = fileUse{}
}

func (tx *Tx) newFile() *segmentFile {
	file := tx.db.store.durable.files.create()
	tx.files.written = append(tx.files.written, file)
	return file
}

func (tx *Tx) startSave(source *Segment) *save {
	file, s := tx.newFile(), &save{source: source, done: make(chan struct{})}
	go func() {
		defer close(s.done)
		s.err = disk.Reading(func() (err error) {
			s.result, err = source.savedTo(file)
			return err
		})
	}()
	return s
}

func (s *save) wait() (*Segment, error) {
	<-s.done
	return s.result, s.err
}

// spill moves the large segments of an overlay into files, and waits until at most the given number
// are still on their way. A load is thus written once, while it goes on, and need not fit in memory.
func (tx *Tx) spill(o *overlay, pending int) error {
	if tx.files.era == nil || !lasts(o.table) {
		return nil
	}
	for _, p := range o.added {
		if !p.needsFile() || slices.ContainsFunc(tx.files.saves, func(s *save) bool { return s.source == p.Segment }) {
			continue
		}
		tx.files.saves = append(tx.files.saves, tx.startSave(p.Segment))
		if err := tx.takeUpSaves(o, concurrentSaves); err != nil {
			return err
		}
	}
	return tx.takeUpSaves(o, pending)
}

// takeUpSaves puts saved segments in place of their sources, until no more than pending of the
// overlay's remain.
func (tx *Tx) takeUpSaves(o *overlay, pending int) error {
	for i := len(tx.files.saves) - 1; i >= 0; i-- {
		s := tx.files.saves[i]
		at := slices.IndexFunc(o.added, func(p Part) bool { return p.Segment == s.source })
		if at < 0 { // another table's, or rolled back
			continue
		}
		if pending--; pending >= 0 {
			continue
		}
		tx.files.saves = slices.Delete(tx.files.saves, i, i+1)
		saved, err := s.wait()
		if err != nil {
			return err
		}
		o.added = slices.Clone(o.added)
		o.added[at].Segment = saved
	}
	return nil
}

// syncFiles makes the names of the transaction's files durable, so that the log may refer to them.
func (tx *Tx) syncFiles() error {
	if tx.files.offered = true; len(tx.files.written) == 0 {
		return nil
	}
	return tx.db.store.durable.log.SyncFolder()
}
