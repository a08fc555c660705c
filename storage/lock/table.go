// Package lock is where the sessions of a database wait for each other. It knows subjects and
// modes, and nothing of what they stand for.
//
// Rows are locked in pages of 64 consecutive ordinals with a bit for each, so a statement that locks
// a million rows makes some 16,000 entries. Any other subject is a page with one bit.
//
// Invariants:
//   - Locks that conflict are never held by two holders at once.
//   - Whatever frees a lock grants, oldest first, each request that nothing blocks any longer.
//   - A request for an object also waits for the earlier ones that it conflicts with, so readers
//     cannot starve a change of schema. It passes them only if that ends a deadlock.
//   - No cycle of waits exists: the request that would close one fails instead.
package lock

import (
	"iter"
	"slices"
	"sync"
)

// Kind says what the ID of a Subject means.
type Kind uint8

// The kinds of subject.
const (
	Object       Kind = iota // an OID
	Token                    // a hash of anything else; a collision would only make somebody wait
	Advisory                 // an application's bigint
	AdvisoryPair             // an application's two integers
	rowPage                  // an ordinal divided by pageRows
)

const pageRows = 64

// Subject is what a lock is on.
type Subject struct {
	Kind Kind
	ID   uint64
}

// Table is the locks of one database. Its zero value is ready for use.
type Table struct {
	mu     sync.Mutex // guards the table and its holders
	grants map[Subject][]grant
	queue  []*request // oldest first, and at most one for each holder
}

// claim is a mode on some bits of a subject.
type claim struct {
	Subject
	mode Mode
	bits uint64
	// lasting marks a lock of the session rather than of its transaction.
	lasting bool
}

// grant is the bits of a subject that one holder has in one mode.
type grant struct {
	holder  *Holder
	bits    uint64
	mode    Mode
	lasting bool
}

type request struct {
	claim
	holder  *Holder
	passes  bool // waits for holders alone, and not for the queue
	granted chan struct{}
}

// blockers yields those whom r must wait for, each with whether it holds a lock rather than stands
// earlier in the queue.
func (t *Table) blockers(r *request) iter.Seq2[*Holder, bool] {
	return func(yield func(*Holder, bool) bool) {
		grants := t.grants[r.Subject]
		for _, g := range grants {
			if g.holder != r.holder && g.blocks(r) && !yield(g.holder, true) {
				return
			}
		}
		for _, earlier := range t.queue {
			if earlier == r || r.passes {
				return
			}
			if earlier.Subject != r.Subject || !r.mode.conflictsWith(earlier.mode) {
				continue
			}
			waitsForUs := slices.ContainsFunc(grants, func(g grant) bool { return g.holder == r.holder && g.blocks(earlier) })
			if !waitsForUs && !yield(earlier.holder, false) {
				return
			}
		}
	}
}

func (g grant) blocks(r *request) bool { return g.bits&r.bits != 0 && r.mode.conflictsWith(g.mode) }

func (t *Table) blocked(r *request) bool {
	for range t.blockers(r) {
		return true
	}
	return false
}

func (t *Table) find(h *Holder, c claim) (grants []grant, i int) {
	grants = t.grants[c.Subject]
	return grants, slices.IndexFunc(grants, func(g grant) bool { return g.holder == h && g.mode == c.mode && g.lasting == c.lasting })
}

// give adds to what h holds.
func (t *Table) give(h *Holder, c claim) {
	if c.mode == Inspect || c.bits == 0 {
		return
	}
	if grants, i := t.find(h, c); i >= 0 {
		c.bits &^= grants[i].bits
		grants[i].bits |= c.bits
	} else {
		if t.grants == nil {
			t.grants = map[Subject][]grant{}
		}
		t.grants[c.Subject] = append(grants, grant{h, c.bits, c.mode, c.lasting})
	}
	if c.bits != 0 && !c.lasting {
		h.log = append(h.log, c)
	}
}

// take undoes give. The caller goes on to advance the queue.
func (t *Table) take(h *Holder, c claim) {
	grants, i := t.find(h, c)
	switch grants[i].bits &^= c.bits; {
	case grants[i].bits != 0:
	case len(grants) == 1:
		delete(t.grants, c.Subject)
	default:
		t.grants[c.Subject] = slices.Delete(grants, i, i+1)
	}
}

// advance grants what can be granted.
func (t *Table) advance() {
	for i := 0; i < len(t.queue); {
		r := t.queue[i]
		if t.blocked(r) {
			i++
			continue
		}
		t.give(r.holder, r.claim)
		t.withdraw(r)
		close(r.granted)
	}
}

func (t *Table) withdraw(r *request) {
	i := slices.Index(t.queue, r)
	t.queue, r.holder.waiting = slices.Delete(t.queue, i, i+1), nil
}

// Entry is a lock that is held or awaited.
type Entry struct {
	Subject
	Mode    Mode
	PID     int32
	Granted bool
}

// Entries lists the locks on objects, the advisory locks and every wait, in no order.
func (t *Table) Entries() (entries []Entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	listed := func(s Subject) bool { return s.Kind != rowPage && s.Kind != Token }
	for subject, grants := range t.grants {
		for i, g := range grants {
			repeats := func(other grant) bool { return other.holder == g.holder && other.mode == g.mode }
			if listed(subject) && !slices.ContainsFunc(grants[:i], repeats) {
				entries = append(entries, Entry{subject, g.mode, g.holder.pid, true})
			}
		}
	}
	for _, r := range t.queue {
		entries = append(entries, Entry{r.Subject, r.mode, r.holder.pid, false})
	}
	return entries
}

// Blocking returns the sessions that a session waits for.
func (t *Table) Blocking(pid int32) (pids []int32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.queue {
		if r.holder.pid != pid {
			continue
		}
		for other := range t.blockers(r) {
			if !slices.Contains(pids, other.pid) {
				pids = append(pids, other.pid)
			}
		}
	}
	return pids
}
