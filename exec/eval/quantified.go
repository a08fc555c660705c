package eval

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// minHashedComparisons is how many comparisons a batch must need for hashing an array to pay.
const minHashedComparisons = 64

// quantifier is op ANY (array) or op ALL (array).
type quantifier struct {
	env      *functions.Env
	compare  Step
	decisive bool // the outcome of one comparison that settles the result

	operands [2]*types.Column
	open     types.Selection

	isMembership bool       // the operator only asks whether the value is among the elements
	array        *invariant // set if members may stand in for comparing
	generation   int        // of the array in members
	members      *keyset.Set
	hasNull      bool
}

func (s *Scope) quantified(e *expr.Expr, array *invariant) functions.Kernel {
	left, elem := e.Args[0].Type, e.Args[1].Type.Underlying().Elem
	q := &quantifier{
		env:      s.Env,
		compare:  s.Function(e.Func, []*types.Type{left, elem}, types.Bool.Type, types.NoTypmod),
		decisive: e.Kind == expr.AnyOf,
	}
	q.operands[1] = elem.NewColumn(0)
	membership := expr.Less | expr.Greater
	if q.decisive {
		membership = expr.Equal
	}
	if q.isMembership = e.Func.Comparison == membership && elem.Ordered(); q.isMembership {
		q.array = array
	}
	return q.run
}

func (q *quantifier) run(args []*types.Column, rows types.Selection, out *types.Column) error {
	if q.array != nil {
		_, _ = q.array.get() // which has not failed, but may have been passed over
	}
	if q.array != nil && !q.array.value.IsNull(0) {
		array := types.Values[types.Array](q.array.value)[0]
		if q.generation != q.array.generation && array.Len()*len(rows) >= minHashedComparisons {
			if err := q.hash(array.Elements()); err != nil {
				return err
			}
		}
		if q.generation == q.array.generation {
			return q.lookUp(args[:1], rows, out)
		}
	}
	if q.isMembership {
		return q.search(args[0], args[1], rows, out)
	}
	return q.scan(args, rows, out)
}

// search looks for each value among the elements of its array.
func (q *quantifier) search(values, arrays *types.Column, rows types.Selection, out *types.Column) error {
	lists, r := types.Values[types.Array](arrays), types.Values[bool](out)
	for i := range rows.All() {
		if arrays.IsNull(i) || values.IsNull(i) && lists[i].Len() > 0 {
			out.SetNull(i)
			continue
		}
		elements, lo, hi := lists[i].Span()
		found := elements.Index(lo, hi, values, i) >= 0
		if r[i] = found == q.decisive; !found && lists[i].HasNull() {
			out.SetNull(i)
		}
		if err := q.env.Interrupted(); err != nil {
			return err
		}
	}
	return nil
}

func (q *quantifier) hash(elements *types.Column) error {
	if q.members == nil {
		q.members = keyset.New(q.env, []*types.Type{elements.Type})
	}
	q.members.Clear()
	for lo, hi := range types.Batches(elements.Len()) {
		if _, _, err := q.members.Add([]*types.Column{elements.Slice(lo, hi)}, types.FirstRows(hi-lo)); err != nil {
			return err
		}
	}
	q.generation, q.hasNull = q.array.generation, slices.Contains(elements.Nulls(), true)
	return nil
}

func (q *quantifier) lookUp(left []*types.Column, rows types.Selection, out *types.Column) error {
	ids, err := q.members.Find(left, rows)
	if err != nil {
		return err
	}
	r := types.Values[bool](out)
	for i := range rows.All() {
		found := ids[i] != keyset.Absent
		r[i] = found == q.decisive
		if q.hasNull && !found || left[0].IsNull(i) {
			out.SetNull(i)
		}
	}
	return nil
}

// scan compares every undecided row with the first element of its array, then the second, and so on.
func (q *quantifier) scan(args []*types.Column, rows types.Selection, out *types.Column) error {
	arrays, r := types.Values[types.Array](args[1]), types.Values[bool](out)
	open := q.open[:0]
	for i := range rows.All() {
		r[i] = !q.decisive
		if args[1].IsNull(i) {
			out.SetNull(i)
		} else if arrays[i].Len() > 0 {
			open = append(open, int32(i))
		}
	}
	q.open, q.operands[0] = open, args[0]
	for k := 0; len(open) > 0; k++ {
		q.operands[1].Reset(open.Extent())
		for i := range open.All() {
			elements, row := arrays[i].At(k)
			q.operands[1].Set(i, elements, row)
		}
		outcome, err := q.compare(q.operands[:], open)
		if err = cmp.Or(err, q.env.Interrupted()); err != nil {
			return err
		}
		truths, rest := types.Values[bool](outcome), open[:0]
		for i := range open.All() {
			if outcome.IsNull(i) {
				out.SetNull(i)
			} else if truths[i] == q.decisive {
				out.Set(i, outcome, i)
				continue
			}
			if k+1 < arrays[i].Len() {
				rest = append(rest, int32(i))
			}
		}
		open = rest
	}
	return nil
}
