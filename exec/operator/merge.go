package operator

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
)

// merge takes, for each row of a join of source and target, the first action that applies to it.
type merge struct {
	actor
	on *eval.Expr

	chosen  []*action // by row; nil where nothing is to be done
	private bool      // whether the target's columns in out are copies, which may be written to
	// parted is a row whose two sides no longer match. The source's turn follows the target's.
	parted    types.Selection
	regrouped types.Selection
}

func (b builder) merge(node *plan.Write) operator {
	return &merge{actor: b.actor(node), on: b.compile(node.Choice.On, node)}
}

func (m *merge) Next() (out *types.Batch, err error) {
	for out == nil && err == nil {
		switch {
		case len(m.parted) > 0 && (len(m.pending) == 0 || m.pending[0] != m.parted[0]):
			m.pending = slices.Concat(m.parted, m.pending)
			m.showTarget(m.parted, []storage.RowID{storage.NoRow})
			m.parted, err = nil, m.choose(m.parted, m.matchOf())
		case len(m.pending) > 0:
			out, err = m.act()
		default:
			var more bool
			if more, err = m.nextInput(); !more {
				return nil, err
			}
			m.chosen, m.private = resized(m.chosen, m.pending.Extent()), false
			err = m.choose(m.pending, m.matchOf())
			m.regroup()
		}
	}
	return out, err
}

// regroup brings together the rows of a batch that take the same kind of action, if they alternate a
// lot and no trigger can tell. Deletes come first and inserts last, so no key is taken longer than it was.
func (m *merge) regroup() {
	const fewTurns = 32
	phase := func(row int32) int {
		if m.chosen[row] == nil {
			return 0
		}
		return 1 + slices.Index([]expr.WriteKind{expr.Delete, expr.Update, expr.Insert}, m.chosen[row].Kind)
	}
	turns := 0
	for k := 1; k < len(m.pending); k++ {
		if m.chosen[m.pending[k]] != m.chosen[m.pending[k-1]] {
			turns++
		}
	}
	if turns <= fewTurns || len(m.table.Triggers) > 0 {
		return
	}
	m.regrouped = m.regrouped[:0]
	for wanted := range 4 {
		for _, row := range m.pending {
			if phase(row) == wanted {
				m.regrouped = append(m.regrouped, row)
			}
		}
	}
	m.pending = m.regrouped
}

// matchOf returns what tells the sides that a row of out has.
func (m *merge) matchOf() func(row int32) expr.Match {
	target := m.column(m.node.RowID)
	source := target
	if m.node.Choice.HasSource != nil {
		source = m.column(m.node.Choice.HasSource)
	}
	return func(row int32) expr.Match {
		switch {
		case target.IsNull(int(row)):
			return expr.SourceOnly
		case source.IsNull(int(row)):
			return expr.TargetOnly
		}
		return expr.Matched
	}
}

func (m *merge) choose(rows types.Selection, matchOf func(row int32) expr.Match) (err error) {
	for _, row := range rows {
		m.chosen[row] = nil
	}
	for i := range m.actions {
		act := &m.actions[i]
		open := slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return m.chosen[row] != nil || matchOf(row) != act.Match })
		if act.when != nil {
			if open, err = act.when.Select(&types.Batch{Columns: m.out.Columns, Rows: open}); err != nil {
				return err
			}
		}
		for _, row := range open {
			m.chosen[row] = act
		}
	}
	return nil
}

// act deals with some leading rows, and returns those that it has changed, or nil.
func (m *merge) act() (*types.Batch, error) {
	act, run := m.chosen[m.pending[0]], m.pending[:leading(m.pending, func(row int32) *action { return m.chosen[row] })]
	if len(m.parted) > 0 || len(run) > 1 && run[1] < run[0] { // a row that has been reconsidered may be out of place
		run = run[:1]
	}
	var old storage.Locked
	switch {
	case act == nil || act.Kind == expr.Nothing:
		m.pending = m.pending[len(run):]
		return nil, nil
	case act.Kind != expr.Insert:
		var err error
		if old, err = m.lockLeading(act.Kind, run); err != nil {
			return nil, err
		}
		if len(old.Rows) == 0 {
			return nil, m.reconsider(act, run[:1])
		}
		run = old.Rows
	}
	m.pending = m.pending[len(run):]
	return m.perform(act, old, run)
}

func mergedTwice() error {
	return pgerr.New(pgerr.CardinalityViolation, "MERGE command cannot affect row a second time").
		WithHint("Ensure that not more than one source row matches any one target row.")
}

// reconsider chooses afresh for a row whose target has changed since the snapshot.
func (m *merge) reconsider(act *action, row types.Selection) error {
	identity := m.identity()
	locked, err := m.lock(act.Kind, identity, row)
	if err != nil {
		return err
	}
	id, ordinal := types.Values[int64](identity[0])[row[0]], types.Values[int64](identity[1])[row[0]]
	if len(locked.Moved) == 0 && !m.Snapshot.DeletedByOther(m.table, id, ordinal) {
		return mergedTwice()
	}
	m.ownTarget()
	m.showTarget(row, append(locked.Moved, storage.NoRow)[:1])
	switch gone := m.column(m.node.RowID).IsNull(int(row[0])); {
	case gone && act.Match == expr.TargetOnly:
		m.chosen[row[0]] = nil
		return nil
	case gone || act.Match == expr.TargetOnly:
		return m.choose(row, m.matchOf())
	}
	joined, err := m.on.Select(&types.Batch{Columns: m.out.Columns, Rows: row})
	if err != nil {
		return err
	}
	if len(joined) > 0 {
		return m.choose(row, m.matchOf())
	}
	m.parted = row
	return m.choose(row, func(int32) expr.Match { return expr.TargetOnly })
}

func (m *merge) ownTarget() {
	for _, target := range m.targets {
		if i := target.inOut; !m.private {
			m.out.Columns[i] = m.out.Columns[i].Clone(0, m.out.Columns[i].Len())
		}
	}
	m.private = true
}
