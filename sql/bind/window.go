package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/sql/coerce"
)

// The bits of WindowDef.FrameOptions.
const (
	frameWritten = 1 << iota
	_
	frameRows
	frameGroups
	_
	frameStartUnbounded
	_
	_
	frameEndUnbounded
	_
	_
	frameStartPreceding
	frameEndPreceding
	frameStartFollowing
	frameEndFollowing
	frameExcludeCurrentRow
	frameExcludeGroup
	frameExcludeTies
)

// namedWindow is an item of the WINDOW clause. It is bound when first needed.
type namedWindow struct {
	definition *pg.WindowDef
	bound      *expr.WindowCall // without a function
}

func (s *level) declareWindows(nodes []*pg.Node) {
	checkWidth("WINDOW clauses", len(nodes), expr.Nowhere)
	for _, node := range nodes {
		def := node.GetWindowDef()
		if def.Refname != "" {
			s.findWindow(def.Refname, def.Location)
		}
		if slices.ContainsFunc(s.namedWindows, func(w *namedWindow) bool { return w.definition.Name == def.Name }) {
			panic(pgerr.New(pgerr.WindowingError, `window "%s" is already defined`, def.Name).At(def.Location))
		}
		s.namedWindows = append(s.namedWindows, &namedWindow{definition: def})
	}
}

func (s *level) findWindow(name string, at int32) *namedWindow {
	for _, w := range s.namedWindows {
		if w.definition.Name == name {
			return w
		}
	}
	panic(pgerr.New(pgerr.UndefinedObject, `window "%s" does not exist`, name).At(at))
}

func (b *exprBinder) namedWindow(w *namedWindow) expr.WindowCall {
	if w.bound == nil {
		w.bound = new(b.window(w.definition))
	}
	return *w.bound
}

func (b *exprBinder) windowCall(n *pg.FuncCall, e *expr.Expr, start mark) *expr.Expr {
	s := b.scope
	filter := b.condition(filterClause, n.AggFilter, "FILTER")
	if nested := s.firstComputed(windowing, s.References[start.references[0]:]); nested != nil {
		panic(pgerr.New(pgerr.WindowingError, "window function calls cannot be nested").At(nested.Location()))
	}
	b.forbidSets(start.lastSet, "window function calls cannot contain set-returning function calls")
	if !s.Clause.Windows {
		panic(pgerr.New(pgerr.WindowingError, "window functions are not allowed in %s", s.Clause.Name).At(n.Location))
	}
	var w expr.WindowCall
	if n.Over.Name != "" {
		w = b.namedWindow(s.findWindow(n.Over.Name, n.Over.Location))
	} else {
		w = b.window(n.Over)
	}
	w.Func, w.Args, w.Filter = e.Func, e.Args, filter
	if same := findRecent(s.windows, func(other *expr.WindowCall) bool { return sameWindowCall(&w, other) }); same != nil {
		return s.Refer(same.Var, n.Location)
	}
	w.Var = s.define(windowing, e.Func.Name, e.Type, n.Location)
	b.collations.Inherit(w.Var, w.Args...)
	s.windows = append(s.windows, &w)
	return s.Refer(w.Var, n.Location)
}

func sameWindowCall(a, b *expr.WindowCall) bool {
	sameBound := func(x, y expr.FrameBound) bool { return x.Kind == y.Kind && x.Offset.Equal(y.Offset) }
	return a.Func == b.Func && sameExprs(a.Args, b.Args) && a.Filter.Equal(b.Filter) &&
		sameExprs(a.PartitionBy, b.PartitionBy) && sameOrder(a.OrderBy, b.OrderBy) &&
		a.Frame.Mode == b.Frame.Mode && a.Frame.Exclude == b.Frame.Exclude &&
		sameBound(a.Frame.Start, b.Frame.Start) && sameBound(a.Frame.End, b.Frame.End)
}

func (b *exprBinder) window(def *pg.WindowDef) (w expr.WindowCall) {
	if def.Refname != "" {
		base := b.scope.findWindow(def.Refname, def.Location)
		w = b.namedWindow(base)
		checkRefinement(def, base.definition, w.OrderBy != nil)
	}
	term := func(node *pg.Node) *expr.Expr { return b.exprIn(windowClause, node) }
	if def.OrderClause != nil {
		w.OrderBy = b.sortKeys(def.OrderClause, term)
	}
	for _, node := range def.PartitionClause {
		w.PartitionBy = append(w.PartitionBy, b.groupable(term(node)))
	}
	w.Frame = b.frame(def, w.OrderBy)
	return w
}

func checkRefinement(def, base *pg.WindowDef, baseIsOrdered bool) {
	switch {
	case def.PartitionClause != nil:
		panic(pgerr.New(pgerr.WindowingError, `cannot override PARTITION BY clause of window "%s"`, base.Name).At(def.Location))
	case def.OrderClause != nil && baseIsOrdered:
		panic(pgerr.New(pgerr.WindowingError, `cannot override ORDER BY clause of window "%s"`, base.Name).At(def.Location))
	case base.FrameOptions&frameWritten != 0:
		e := pgerr.New(pgerr.WindowingError, `cannot copy window "%s" because it has a frame clause`, base.Name).At(def.Location)
		if def.Name == "" && def.OrderClause == nil && def.FrameOptions&frameWritten == 0 {
			e.Hint = "Omit the parentheses in this OVER clause."
		}
		panic(e)
	}
}

// flagged returns the value whose bit is set in options, or fallback.
func flagged[T any](options int32, fallback T, values map[int32]T) T {
	for bit, value := range values {
		if options&bit != 0 {
			return value
		}
	}
	return fallback
}

var (
	frameModes  = map[int32]expr.FrameMode{frameRows: expr.RowsFrame, frameGroups: expr.GroupsFrame}
	frameStarts = map[int32]expr.BoundKind{
		frameStartUnbounded: expr.Unbounded, frameStartPreceding: expr.Preceding, frameStartFollowing: expr.Following,
	}
	frameEnds = map[int32]expr.BoundKind{
		frameEndUnbounded: expr.Unbounded, frameEndPreceding: expr.Preceding, frameEndFollowing: expr.Following,
	}
	frameExclusions = map[int32]expr.FrameExclusion{
		frameExcludeCurrentRow: expr.ExcludeCurrentRow, frameExcludeGroup: expr.ExcludeGroup, frameExcludeTies: expr.ExcludeTies,
	}
)

func (b *exprBinder) frame(def *pg.WindowDef, order []expr.SortKey) expr.Frame {
	mode := flagged(def.FrameOptions, expr.RangeFrame, frameModes)
	if mode == expr.GroupsFrame && len(order) == 0 {
		panic(pgerr.New(pgerr.WindowingError, "GROUPS mode requires an ORDER BY clause").At(def.Location))
	}
	bound := func(kinds map[int32]expr.BoundKind, offset *pg.Node) expr.FrameBound {
		bound := expr.FrameBound{Kind: flagged(def.FrameOptions, expr.CurrentRow, kinds)}
		if offset == nil {
			return bound
		}
		construct := [...]string{expr.RangeFrame: "RANGE", expr.RowsFrame: "ROWS", expr.GroupsFrame: "GROUPS"}[mode]
		switch e := b.invariant(&scope.Clause{Name: "window " + construct}, offset, construct); {
		case mode != expr.RangeFrame:
			bound.Offset = b.argumentOf(construct, e, types.Int8.Type)
		case len(order) != 1:
			panic(pgerr.New(pgerr.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column").At(def.Location))
		default:
			bound.InRange = findInRange(order[0].Expr.Type.Underlying(), e)
			bound.Offset = b.casts.Implicitly(e, bound.InRange.Args[2])
		}
		return bound
	}
	return expr.Frame{
		Mode: mode, Start: bound(frameStarts, def.StartOffset), End: bound(frameEnds, def.EndOffset),
		Exclude: flagged(def.FrameOptions, expr.ExcludeNone, frameExclusions),
	}
}

// findInRange prefers the function that takes the offset as it is or, if unknown, as the key's type.
func findInRange(key *types.Type, offset *expr.Expr) *expr.Routine {
	const message = "RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s"
	preferred := offset.Type
	if typing.IsUnknown(offset) {
		preferred = key
	}
	var usable []*expr.Routine
	failure := pgerr.New(pgerr.FeatureNotSupported, message, key).At(offset.Location())
	for _, f := range builtin.Functions("in_range") {
		switch {
		case !f.Args[0].Is(key):
		case f.Args[2].Is(preferred):
			return &f.Routine
		case coerce.IsImplicit(offset.Type, f.Args[2]):
			usable = append(usable, &f.Routine)
		default:
			failure = pgerr.New(pgerr.FeatureNotSupported, message+" and offset type %s", key, offset.Type).At(offset.Location()).
				WithHint("Cast the offset value to an appropriate type.")
		}
	}
	if len(usable) == 0 {
		panic(failure)
	}
	return usable[0]
}
