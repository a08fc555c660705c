package functions

import (
	"errors"
	"unsafe"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
)

// Accumulator computes one aggregate for many groups, numbered from 0.
type Accumulator interface {
	// Resize sets the number of groups. Added groups are empty.
	Resize(groups int) error
	// Add adds each selected row i to group groups[i], in order. The caller has applied FILTER,
	// DISTINCT and ORDER BY and, for a strict aggregate, left out rows with a NULL argument.
	Add(args []*types.Column, rows types.Selection, groups []int32) error
	// Remove undoes Add for a group's oldest rows, or for any if order does not matter, and reports false
	// if it cannot. Then the state is spoilt, and the caller starts again.
	Remove(args []*types.Column, rows types.Selection, groups []int32) bool
	// Result appends a group's value to out. More rows may follow, and must not change that value.
	Result(group int, out *types.Column) error
}

// Fold is an aggregate with a state S for each group, which starts as the zero value.
type Fold[S, R any] struct {
	Step  func(state *S, r Row) error
	Undo  func(state *S, r Row) bool // optional; makes sliding window frames linear
	Final func(state *S, site *Site) (R, error)
	// EvenIfEmpty calls Final for a group without rows, which is otherwise NULL.
	EvenIfEmpty bool

	// Loop replaces Step in a hot spot. It adds row i to groups[numbers[i]], and counts it there.
	Loop func(groups []Group[S], args []*types.Column, rows types.Selection, numbers []int32) error
	// Stretch replaces Step where neighbouring rows of one group are cheaper to add together.
	Stretch func(state *S, site *Site, args []*types.Column, rows types.Selection) error
	// Emit replaces Final where the result may be of any type. It appends the result to out.
	Emit func(state *S, site *Site, out *types.Column) error
}

// Group is the state of a Fold after some number of rows.
type Group[S any] struct {
	State S
	Rows  int
}

// Next counts a row, and returns the state to add it to.
func (g *Group[S]) Next() *S {
	g.Rows++
	return &g.State
}

// Aggregate returns the aggregate that fold computes.
func Aggregate[S, R any](name string, args []*types.Type, result types.Of[R], fold Fold[S, R]) Builtin {
	b := Declare(expr.Aggregate, name, args, result)
	b.NewAccumulator = func(site *Site) Accumulator { return &folder[S, R]{Fold: fold, calls: Calls{Site: site}} }
	return b
}

// WithinGroup makes an aggregate ordered-set. Its first direct arguments precede WITHIN GROUP.
func (b Builtin) WithinGroup(direct int) Builtin {
	b.Class, b.DirectArgs = expr.OrderedSet, direct
	return b
}

type folder[S, R any] struct {
	Fold[S, R]
	calls  Calls
	groups []Group[S]
}

func (f *folder[S, R]) Resize(groups int) error {
	added := groups - len(f.groups)
	f.groups = lists.Extend(f.groups[:min(groups, len(f.groups))], max(added, 0))
	return f.calls.Reserve(added * int(unsafe.Sizeof(f.groups[0])))
}

func (f *folder[S, R]) Add(args []*types.Column, rows types.Selection, groups []int32) error {
	simd.PrefetchItemsAt(f.groups, groups, rows)
	if f.Loop != nil {
		return f.Loop(f.groups, args, rows, groups)
	}
	if f.Stretch != nil {
		return f.addStretches(args, rows, groups)
	}
	f.calls.Columns = args
	for _, i := range rows {
		if err := f.Step(f.groups[groups[i]].Next(), Row{&f.calls, int(i)}); err != nil {
			return err
		}
	}
	return nil
}

func (f *folder[S, R]) addStretches(args []*types.Column, rows types.Selection, groups []int32) error {
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && groups[rows[n]] == groups[rows[0]] {
			n++
		}
		g := &f.groups[groups[rows[0]]]
		if err := f.Stretch(&g.State, f.calls.Site, args, rows[:n]); err != nil {
			return err
		}
		g.Rows, rows = g.Rows+n, rows[n:]
	}
	return nil
}

func (f *folder[S, R]) Remove(args []*types.Column, rows types.Selection, groups []int32) bool {
	f.calls.Columns = args
	for _, i := range rows {
		g := &f.groups[groups[i]]
		g.Rows--
		if f.Undo == nil || !f.Undo(&g.State, Row{&f.calls, int(i)}) {
			return false
		}
	}
	return true
}

func (f *folder[S, R]) Result(group int, out *types.Column) error {
	g := &f.groups[group]
	if g.Rows == 0 && !f.EvenIfEmpty {
		out.AppendNull()
		return nil
	}
	if f.Emit != nil {
		return f.Emit(&g.State, f.calls.Site, out)
	}
	v, err := f.Final(&g.State, f.calls.Site)
	if errors.Is(err, ErrNull) {
		out.AppendNull()
		return nil
	}
	types.Append(out, v)
	return err
}
