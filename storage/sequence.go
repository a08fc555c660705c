package storage

import (
	"math"
	"slices"
	"sync"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// loggedAhead is how many values beyond those asked for one log record covers. A crash skips them.
const loggedAhead = 32

// sequences holds the values of a database's sequences, by Storage. They are outside the root
// because no rollback returns a value. A sequence without an entry is in its Initial state.
type sequences struct {
	// log, if set, records the state that a sequence must have after a crash. The record must reach
	// the disk no later than the next commit.
	log func(storage types.OID, state catalog.SequenceState) error

	mu       sync.Mutex // guards counters, and is held while log runs
	counters map[types.OID]counter
}

type counter struct {
	now, logged catalog.SequenceState
	covered     int // how many more values lie before logged
}

// states returns the state of each sequence that has been used: the exact one, or the one to
// recover after a crash.
func (s *sequences) states(exact bool) map[types.OID]catalog.SequenceState {
	s.mu.Lock()
	defer s.mu.Unlock()
	states := make(map[types.OID]catalog.SequenceState, len(s.counters))
	for storage, c := range s.counters {
		if states[storage] = c.logged; exact {
			states[storage] = c.now
		}
	}
	return states
}

// restore sets the state of sequences, without logging it.
func (s *sequences) restore(states map[types.OID]catalog.SequenceState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for storage, state := range states {
		s.put(storage, counter{now: state, logged: state})
	}
}

// forget drops the values of the sequences that a commit has dropped or given another Storage.
func (s *sequences) forget(changes []catalog.Change, before, after *catalog.Catalog) {
	for _, change := range changes {
		changed, isSequence := change.Object.(*catalog.Sequence)
		if !isSequence {
			continue
		}
		s.mu.Lock()
		kept, _ := after.ByOID(changed.OID).(*catalog.Sequence)
		old, _ := before.ByOID(changed.OID).(*catalog.Sequence)
		for _, version := range []*catalog.Sequence{old, changed} {
			if version != nil && (kept == nil || kept.Storage != version.Storage) {
				delete(s.counters, version.Storage)
			}
		}
		s.mu.Unlock()
	}
}

// forgetUndone drops the values of the sequences that only undone changes gave a Storage.
func (s *sequences) forgetUndone(undone []catalog.Change, tx *Tx) {
	if slices.ContainsFunc(undone, func(c catalog.Change) bool { return catalog.KindOf(c.Object) == catalog.SequenceKind }) {
		s.forget(undone, tx.Catalog(), tx.Catalog())
	}
}

// keepOnly drops the values of sequences that were never committed, or belonged to a session.
func (s *sequences) keepOnly(c *catalog.Catalog) {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := s.counters
	s.counters = nil
	for _, object := range c.Objects() {
		if sequence, ok := object.(*catalog.Sequence); ok {
			if counter, used := all[sequence.Storage]; used {
				s.put(sequence.Storage, counter)
			}
		}
	}
}

func (s *sequences) get(sequence *catalog.Sequence) counter {
	if c, ok := s.counters[sequence.Storage]; ok {
		return c
	}
	return counter{now: sequence.Initial, logged: sequence.Initial}
}

func (s *sequences) put(storage types.OID, c counter) {
	if s.counters == nil {
		s.counters = map[types.OID]counter{}
	}
	s.counters[storage] = c
}

func (s *sequences) record(sequence *catalog.Sequence, c counter) error {
	if s.log != nil && !sequence.IsTemporary() {
		if err := s.log(sequence.Storage, c.logged); err != nil {
			return err
		}
	}
	s.put(sequence.Storage, c)
	return nil
}

// SequenceState returns how far a sequence has come, and how many more values its log covers.
func (tx *Tx) SequenceState(sequence *catalog.Sequence) (state catalog.SequenceState, covered int) {
	s := &tx.db.sequences
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.get(sequence)
	return c.now, c.covered
}

func (tx *Tx) move(sequence *catalog.Sequence) {
	tx.movedSequence = true
	tx.awaitsSequence = tx.awaitsSequence || !sequence.Unlogged && !sequence.IsTemporary()
}

// SetSequence moves a sequence, whatever becomes of the transaction.
func (tx *Tx) SetSequence(sequence *catalog.Sequence, state catalog.SequenceState) error {
	s := &tx.db.sequences
	s.mu.Lock()
	defer s.mu.Unlock()
	tx.move(sequence)
	return s.record(sequence, counter{now: state, logged: state})
}

// NextValues fills values with the next ones of a sequence, whatever becomes of the transaction.
func (tx *Tx) NextValues(sequence *catalog.Sequence, values []int64) error {
	s := &tx.db.sequences
	s.mu.Lock()
	defer s.mu.Unlock()
	tx.move(sequence)
	c := s.get(sequence)
	for i := range values {
		if !advance(sequence, &c.now) {
			if err := s.record(sequence, counter{now: c.now, logged: c.now}); err != nil {
				return err
			}
			return exhausted(sequence)
		}
		values[i] = c.now.Last
	}
	if c.covered -= len(values); c.covered >= 0 {
		s.put(sequence.Storage, c)
		return nil
	}
	c.logged, c.covered = c.now, 0
	for c.covered < loggedAhead && advance(sequence, &c.logged) {
		c.covered++
	}
	return s.record(sequence, c)
}

// advance moves state to the next value, and reports false if there is none.
func advance(sequence *catalog.Sequence, state *catalog.SequenceState) bool {
	switch step, last := sequence.Increment, state.Last; {
	case !state.Called:
		state.Called = true
	case step > 0 && last <= math.MaxInt64-step && last+step <= sequence.Max,
		step < 0 && last >= math.MinInt64-step && last+step >= sequence.Min:
		state.Last += step
	case !sequence.Cycle:
		return false
	case step > 0:
		state.Last = sequence.Min
	default:
		state.Last = sequence.Max
	}
	return true
}

func exhausted(sequence *catalog.Sequence) error {
	end, bound := "maximum", sequence.Max
	if sequence.Increment < 0 {
		end, bound = "minimum", sequence.Min
	}
	return pgerr.New(pgerr.SequenceGeneratorLimitExceeded, `nextval: reached %s value of sequence "%s" (%d)`, end, sequence.Name.Name, bound)
}
