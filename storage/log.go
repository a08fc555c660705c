package storage

import (
	"sync"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/graph"
	"github.com/pgflat/pgflat/storage/wal"
)

var entryBuffers = sync.Pool{New: func() any { return new(make([]byte, wal.FrameSize)) }}

// log appends an entry without waiting for the disk. The caller holds mu or shares logging.
func (s *Store) log(e *entry) (wal.Position, error) {
	if s.durable == nil {
		return 0, nil
	}
	e.Counters = s.counters()
	buffer := entryBuffers.Get().(*[]byte)
	record, err := graph.Append(s.durable.codec, (*buffer)[:wal.FrameSize], e)
	if err != nil {
		return 0, err
	}
	*buffer = record
	defer entryBuffers.Put(buffer)
	s.durable.owe(int64(len(record)))
	return s.durable.log.Append(record)
}

// sync returns once the log is durable up to a position.
func (s *Store) sync(through wal.Position) error {
	if s.durable == nil {
		return nil
	}
	return s.durable.log.Sync(through)
}

func (db *Database) logSequence(storage types.OID, state catalog.SequenceState) error {
	db.store.logging.RLock()
	defer db.store.logging.RUnlock()
	position, err := db.store.log(&entry{Database: db.OID, Sequences: sequenceStates{storage: state}})
	if err == nil {
		db.sequencesLogged.Store(uint64(position))
	}
	return err
}
