package storage

import (
	"context"
	"sync"
	"time"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/graph"
	"github.com/pgflat/pgflat/storage/wal"
)

// syncDelay is how long asynchronous commits gather before a sync.
const syncDelay = 200 * time.Millisecond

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

// syncSoon has all that is in the log synced within about syncDelay, without waiting for that.
func (s *Store) syncSoon() {
	if s.durable != nil {
		s.durable.unsynced.raise()
	}
}

// syncBehind carries out syncSoon until ctx ends, or a sync fails, which stops the log for good.
func (s *Store) syncBehind(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.durable.unsynced:
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(syncDelay):
		}
		if !s.attempt("syncing the log", s.durable.log.SyncAll) {
			return
		}
	}
}

// signal wakes a goroutine. Those that it has yet to take count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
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
