package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Choice is the part of a Write that is MERGE or has ON CONFLICT, and so chooses an action for each
// row. Its expressions are on the Write's own Columns, to which it adds Taken, Excluded, the
// variables that Actions share and, for ON CONFLICT, the columns of Target, which is not run.
type Choice struct {
	Actions []*expr.Action // for ON CONFLICT, the DO UPDATE if there is one
	Stored  []*expr.Expr   // the row that an action stores or deletes
	Taken   *expr.Expr     // the name of its kind

	Arbiters []*catalog.Index
	Excluded []*expr.Expr

	On *expr.Expr // the condition by which Input joins the source and Target
	// HasSource is NULL in a row of Target alone. It is nil if no action is for those.
	HasSource *expr.Expr
}

func (c *Choice) exprs() []*expr.Expr {
	if c == nil {
		return nil
	}
	all := []*expr.Expr{c.On, c.HasSource}
	for _, action := range c.Actions {
		all = slices.Concat(all, action.Values, []*expr.Expr{action.When}, lists.Map(action.Shared, func(b expr.Binding) *expr.Expr { return b.Expr }))
	}
	return all
}

// choosing lowers MERGE, or INSERT with ON CONFLICT.
func (p *lowering) choosing(n *Write, s *expr.Write) {
	n.Choice, n.Input = &Choice{}, p.source(s.Input)
	p.sized(p.scan(s.Target))
	p.defineRow(&s.Target.Relation, n.RowID)
	var own []*expr.Expr
	if s.Kind == expr.Merge {
		p.joinTarget(n, s)
	} else {
		n.Values, n.Choice.Arbiters = p.lowerAll(s.Values), p.arbiters(n.Target, s.Conflict)
		n.Choice.Excluded = p.defineAll(&s.Conflict.Excluded).Columns
		p.defineRow(&s.Conflict.Excluded, n.RowID)
		own = slices.Concat(n.Choice.Excluded, n.Target.Columns)
	}
	for _, action := range s.Actions {
		lowered := &expr.Action{Kind: action.Kind, Match: action.Match, When: p.lower(action.When)}
		for _, shared := range action.Shared {
			binding := expr.Binding{Expr: p.lower(shared.Expr), Var: p.define(shared.Var)}
			lowered.Shared, own = append(lowered.Shared, binding), append(own, binding.Var)
		}
		if lowered.Values = p.lowerAll(action.Values); action.Kind == expr.Delete {
			lowered.Values = p.lowerAll(s.Target.Columns)
		}
		n.Choice.Actions = append(n.Choice.Actions, lowered)
	}
	n.Choice.Stored, n.Choice.Taken = p.defineAll(&s.Relation).Columns, p.define(s.Taken)
	n.Columns = slices.Concat(n.Input.Info().Columns, n.Choice.Stored, []*expr.Expr{n.Choice.Taken}, own)
}

// defineRow makes the whole row of r an expression on its columns, so that it follows them when a
// newer version takes their place. It is NULL where rowID is.
func (p *lowering) defineRow(r *expr.Relation, rowID *expr.Expr) {
	if r.Row != nil {
		t := r.Row.Type
		p.vars[r.Row.ID] = expr.New(expr.Case, t, expr.NewIsNull(rowID), expr.NewConst(t.Null()),
			expr.New(expr.RowOf, t, p.lowerAll(r.Columns)...))
	}
}

func (p *lowering) joinTarget(n *Write, s *expr.Write) {
	wanted := func(match expr.Match) bool {
		return slices.ContainsFunc(s.Actions, func(a *expr.Action) bool { return a.Match == match && a.Kind != expr.Nothing })
	}
	kind := expr.InnerJoin
	if wanted(expr.SourceOnly) {
		kind = expr.LeftJoin
	}
	if wanted(expr.TargetOnly) {
		var marks []*expr.Expr
		n.Input, marks = p.extend(n.Input, []*expr.Expr{expr.NewBool(true)})
		n.Choice.HasSource, kind = marks[0], map[expr.JoinKind]expr.JoinKind{expr.InnerJoin: expr.RightJoin, expr.LeftJoin: expr.FullJoin}[kind]
	}
	n.Choice.On = p.lower(s.Where)
	n.Input = p.sized(&Join{Kind: kind, Left: n.Input, Right: p.visible(s.Target, n.Target), Condition: n.Choice.On})
}

// arbiters returns the unique indexes whose conflicts an ON CONFLICT clause resolves.
func (p *lowering) arbiters(target *Scan, conflict *expr.Conflict) (arbiters []*catalog.Index) {
	m, wanted := matcher{&p.inspector, setOf(target.Columns), p.lower(conflict.Where).Conjuncts()}, p.lowerAll(conflict.Keys)
	for _, index := range target.Table.Indexes {
		if !index.Unique || conflict.Index != 0 && conflict.Index != index.OID {
			continue
		}
		var r IndexRange
		if wanted != nil && (!describes(wanted, conflict.Classes, target.index(index).keys) || !m.implies(&r, target.index(index).where) || r.Guard != nil) {
			continue
		}
		if index.Deferrable {
			p.fail(pgerr.New(pgerr.ObjectNotInPrerequisiteState, "ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters"))
		}
		arbiters = append(arbiters, index)
	}
	if wanted != nil && arbiters == nil {
		p.fail(pgerr.New(pgerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification"))
	}
	return arbiters
}

// describes reports whether wanted are the keys of an index, in any order.
func describes(wanted []*expr.Expr, classes []string, keys []key) bool {
	for i, e := range wanted {
		if !slices.ContainsFunc(keys, func(k key) bool { return k.Equal(e) && (classes[i] == "" || classes[i] == k.def.Class) }) {
			return false
		}
	}
	return !slices.ContainsFunc(keys, func(k key) bool { return !slices.ContainsFunc(wanted, k.Equal) })
}
