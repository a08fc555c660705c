package statement

import (
	"slices"

	"github.com/pgflat/pgflat/exec/operator"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// Binding is what a statement means under one catalog and search path, to one user.
type Binding struct {
	Catalog    *catalog.Catalog
	User       *acl.User
	SearchPath []string
	Dialect    uint64
	ReadsClock bool // through a literal such as 'now'

	Query    *expr.Query // nil for a utility statement without one
	Params   []*types.Type
	Columns  []Column
	Assigned []catalog.Ref // by SET
	// RowTriggersOnly is set if it fires no statement-level trigger.
	RowTriggersOnly bool

	Demands  []*expr.Demand // nil once the user is known to meet them
	Intents  []bind.Intent
	LockedAt int // the transaction's epoch when those were last locked, or 0
	Planned

	triedMerging bool
	mergedForm   *Binding
}

// WritesOnlyTemporary reports whether a read-only transaction may run a statement that writes.
func (b *Binding) WritesOnlyTemporary() bool {
	return !slices.ContainsFunc(b.Intents, func(intent bind.Intent) bool {
		return intent.Mode >= lock.RowShare && !b.Catalog.ByOID(intent.OID).Identity().IsTemporary()
	})
}

// Verb returns the name of the statement that q is.
func Verb(q *expr.Query) string {
	if write, ok := q.From.(*expr.Write); ok {
		return write.Kind.String()
	}
	return "SELECT"
}

// Writes reports whether q changes a table. Only its top level can.
func Writes(q *expr.Query) bool {
	for _, cte := range q.With {
		if Writes(cte.Query) {
			return true
		}
	}
	_, ok := q.From.(*expr.Write)
	return ok
}

// A plan is made anew once a table is sizeDrift times larger or smaller than it was planned for,
// counting sizeSlack more rows so that small tables do not matter.
const (
	sizeDrift = 3
	sizeSlack = 10
)

// Planned is a plan, and the sizes of the tables by which it was chosen.
type Planned struct {
	Plan     *plan.Plan
	Security plan.Security
	Sizes    []TableSize
	Spare    *operator.Spare

	others []Planned // for other verdicts of the parameters; the one last used comes first
}

// mostOthers is enough for all the ways to use three optional filters.
const mostOthers = 7

// Replace makes another plan the present one.
func (p *Planned) Replace(next Planned) {
	last := *p
	next.others, last.others = last.others, nil
	if last.Plan != nil && last.Plan.HasVerdicts() {
		next.others = slices.Insert(next.others[:min(len(next.others), mostOthers-1)], 0, last)
	}
	*p = next
}

// Recall goes back to an earlier plan that suits, and reports whether there is one.
func (p *Planned) Recall(suits func(*Planned) bool) bool {
	for i := range p.others {
		if suits(&p.others[i]) {
			found := p.others[i]
			p.others = slices.Delete(p.others, i, i+1)
			p.Replace(found)
			return true
		}
	}
	return false
}

// TableSize is how many rows a table had.
type TableSize struct {
	Table types.OID
	Rows  int
}

// Suits reports whether there is a plan, and the tables are still about as large as it assumes.
func (p *Planned) Suits(snapshot *storage.Snapshot) bool {
	for _, size := range p.Sizes {
		then, now := size.Rows+sizeSlack, snapshot.Rows(size.Table)+sizeSlack
		if max(then, now) > sizeDrift*min(then, now) {
			return false
		}
	}
	return p.Plan != nil
}
