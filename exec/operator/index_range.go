package operator

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
	entries "github.com/pgflat/pgflat/storage/index"
)

type entrySource interface {
	Entries(context.Context, *catalog.Index) (entries.Runs, error)
}

// indexRange turns the values of a plan.IndexRange into entries of its index.
type indexRange struct {
	*plan.IndexRange
	env            *functions.Env
	table          *storage.Table // nil for a system table
	source         entrySource
	probes, starts []*eval.Expr
	edges          []*eval.List
	guard          *eval.Expr
	operand        *eval.Expr // of Terms
	// hasRival is set if no condition would be tested on every row otherwise, as in a search or a walk.
	hasRival bool
	mayStop  bool // the rows may not all be read
	isExact  bool // the Need of Terms was, when addTo last ran

	runs entries.Runs
	key  []byte
	ids  []storage.RowID
}

func (b builder) indexRange(node *plan.IndexRange, table *storage.Table) *indexRange {
	r := &indexRange{
		IndexRange: node, env: b.Env, table: table, source: table, guard: b.compile(node.Guard, nil),
		mayStop: b.mayStop, key: make([]byte, 0, 32),
	}
	for _, probe := range node.Probes {
		r.probes = append(r.probes, b.compile(probe.Value, nil))
	}
	for _, edge := range node.Edges {
		r.edges = append(r.edges, b.compileList(edge.Values, nil))
	}
	for _, start := range node.Starts {
		r.starts = append(r.starts, b.compile(start, nil))
	}
	if node.Terms != nil {
		r.operand = b.compile(node.Terms.Operand, nil)
	}
	return r
}

// addTo adds the entries of the range, and reports false if the index may lack some wanted rows.
func (r *indexRange) addTo(spans *entries.Spans) (usable bool, err error) {
	if r.Index == plan.ByTID {
		return r.addAddressed(spans)
	}
	if holds, err := r.guardHolds(); !holds {
		return false, err
	}
	if r.Terms != nil {
		return r.addMeeting(spans)
	}
	if r.runs, err = r.source.Entries(r.env.Ctx, r.Index); err != nil || r.runs == nil && r.table == nil {
		return false, err
	}
	if err = r.expand(spans, r.key, 0, 1); err != nil && (errors.Is(err, errManySeeks) || isOverflow(err)) {
		return false, nil
	}
	return true, err
}

// isOverflow reports whether err may come from converting a bound to the type of its key.
func isOverflow(err error) bool {
	code := pgerr.From(err).Code
	return code == pgerr.DatetimeFieldOverflow || code == pgerr.NumericValueOutOfRange
}

// guardHolds leaves an error in the data to the scan's filter, which may never get to what the guard computes.
func (r *indexRange) guardHolds() (bool, error) {
	if r.guard == nil {
		return true, nil
	}
	holds, err := r.guard.Select(&types.Batch{Rows: types.FirstRows(1)})
	if err != nil && pgerr.From(err).Code[:2] == pgerr.DataException[:2] {
		return false, nil
	}
	return err == nil && len(holds) > 0, err
}

// addMeeting is addTo for an inverted index. Its rows come in the order of a scan, which is quicker
// only if they are many and no key has to be computed.
func (r *indexRange) addMeeting(spans *entries.Spans) (usable bool, err error) {
	operand, err := r.operand.Value()
	if r.isExact = true; err != nil || operand.IsNull(0) {
		return true, err
	}
	need := r.Terms.Test(operand)
	r.isExact = need.Exact
	r.ids, usable, err = r.table.Meeting(r.env.Ctx, r.ids[:0], r.Index, r.Terms.Key, &need, r.tooMany)
	spans.AddLive(r.ids)
	return usable, err
}

// tooMany reports whether an inverted index should give up, having found so many among the first rows.
func (r *indexRange) tooMany(found, first int) bool {
	switch all := r.table.Len(); {
	case r.hasRival:
		return found > all/entryCost+fewEntries
	case r.Index.Keys[r.Terms.Key].Expr != nil:
		return false
	case r.mayStop: // a scan would hardly get beyond those rows
		return found > min(first/3+types.BatchSize, all/3+fewEntries)
	default:
		return found > all/3+fewEntries
	}
}

// errManySeeks says that the lists of some keys have so many combinations that a scan is quicker.
var errManySeeks = errors.New("too many seeks")

// expand adds the entries that start with prefix: one of so many ways to give the first k probes values.
func (r *indexRange) expand(spans *entries.Spans, prefix []byte, k, ways int) error {
	if k == len(r.probes) {
		return r.delimit(spans, prefix)
	}
	key := &r.Index.Keys[k]
	if r.Probes[k].Each != nil {
		return r.expandEach(spans)
	}
	if r.probes[k] == nil {
		return r.expand(spans, entries.AppendKey(prefix, key, types.Bool.Null(), 0), k+1, ways)
	}
	values, err := r.probes[k].Value()
	if err != nil || values.IsNull(0) {
		return err
	}
	if !r.Probes[k].Any {
		return r.expand(spans, entries.AppendKey(prefix, key, values, 0), k+1, ways)
	}
	elements := types.Values[types.Array](values)[0].Elements()
	if ways > 1 && r.table != nil && ways*elements.Len() > r.table.Len()/entryCost+fewEntries {
		return errManySeeks
	}
	list := sortedKeys(prefix, key, elements)
	if k+1 == len(r.probes) && r.isWhole() {
		spans.AddEach(r.runs, list)
		return nil
	}
	for _, longer := range list {
		if err = r.expand(spans, longer, k+1, ways*len(list)); err != nil {
			break
		}
	}
	return err
}

// sortedKeys returns prefix continued by each distinct value but NULL.
func sortedKeys(prefix []byte, key *catalog.IndexKey, values *types.Column) [][]byte {
	const usualBytes = 9
	list, all := make([][]byte, 0, values.Len()), make([]byte, 0, values.Len()*(len(prefix)+usualBytes))
	for i := range values.Len() {
		if start := len(all); !values.IsNull(i) {
			all = entries.AppendKey(append(all, prefix...), key, values, i)
			list = append(list, slices.Clip(all[start:]))
		}
	}
	slices.SortFunc(list, bytes.Compare)
	return slices.CompactFunc(list, bytes.Equal)
}

// expandEach is expand for each value that a visible row has for the first key.
func (r *indexRange) expandEach(spans *entries.Spans) error {
	key, column := &r.Index.Keys[0], r.Probes[0].Each
	var rest entries.Spans
	for from, ways := (entries.Bound{}), 1; ways <= 2*r.table.Len()/plan.RowsPerSkip; ways++ {
		rest.Reset()
		rest.Add(r.runs, from, entries.Bound{After: true})
		var first []storage.Place
		for first == nil && rest.Len() > 0 {
			if first = r.table.Locate(nil, rest.TakeEnd(false)); first == nil {
				rest.Missed()
			}
		}
		if first == nil {
			return nil
		}
		value := column.Type.NewColumn(1)
		r.table.Gather(column.Position, value, first)
		from = entries.Bound{Key: slices.Clip(entries.AppendKey(nil, key, value, 0)), After: true}
		if err := r.expand(spans, from.Key, 1, ways); err != nil {
			return err
		}
	}
	return errManySeeks
}

// isWhole reports whether the probes are all that restricts the range.
func (r *indexRange) isWhole() bool { return r.edges == nil && r.starts == nil && !r.NotNull }

// delimit adds those entries that start with prefix which lie within every edge and have every start.
func (r *indexRange) delimit(spans *entries.Spans, prefix []byte) error {
	if r.isWhole() {
		spans.Add(r.runs, entries.Bound{Key: prefix}, entries.Bound{Key: prefix, After: true})
		return nil
	}
	keys, prefix := r.Index.Keys[len(r.probes):], slices.Clip(prefix)
	within := entries.Starting(entries.AppendKey(prefix, &keys[0], present, 0)[:len(prefix)+1])
	for i, edge := range r.edges {
		values, err := edge.Values()
		if err != nil || values[0].IsNull(0) {
			return err
		}
		within.Narrow(boundAt(prefix, keys, values, r.Edges[i]), r.Edges[i].IsEnd)
	}
	for _, start := range r.starts {
		text, err := start.Value()
		if err != nil || text.IsNull(0) {
			return err
		}
		key := entries.AppendKey(prefix, &keys[0], text, 0)
		starting := entries.Starting(key[:len(key)-1]) // without the byte that ends a string
		within.Narrow(starting.From, false)
		within.Narrow(starting.To, true)
	}
	spans.Add(r.runs, within.From, within.To)
	return nil
}

// present stands for any value but NULL: the keys of all have the same first byte.
var present = types.Bool.Column(true)

func boundAt(key []byte, keys []catalog.IndexKey, values []*types.Column, edge plan.Edge) entries.Bound {
	for k, value := range values {
		if value.IsNull(0) {
			return entries.Bound{Key: key, After: edge.IsEnd}
		}
		key = entries.AppendKey(key, &keys[k], value, 0)
	}
	return entries.Bound{Key: key, After: edge.Strict != edge.IsEnd}
}
