package fulltext

import (
	"maps"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/textsearch"
	"github.com/pgflat/pgflat/internal/types"
)

// statementFunctions take the text of a SELECT, and run it.
var statementFunctions = []functions.Builtin{
	statistics("query"),
	statistics("query", "weights"),
	functions.Rowwise("ts_rewrite", functions.Args(types.TSQuery, types.Text), types.TSQuery, rewriteByRules).Volatile(),
}

func statistics(names ...string) functions.Builtin {
	return functions.SetOf("ts_stat", slices.Repeat(functions.Args(types.Text), len(names)), types.Record, countWords).Named(names...).Volatile().
		Returning(functions.Out("word", types.Text), functions.Out("ndoc", types.Int4), functions.Out("nentry", types.Int4))
}

// selected runs a query that must yield width columns of type t.
func selected(r functions.Row, argument, width int, t types.Ref, complaint string) ([]*types.Column, error) {
	columns, err := r.Routines.Select(functions.Arg[string](r, argument))
	if err == nil && (len(columns) != width || slices.ContainsFunc(columns, func(c *types.Column) bool { return !c.Type.Underlying().Is(t) })) {
		err = pgerr.New(pgerr.InvalidParameterValue, "%s", complaint)
	}
	return columns, err
}

func countWords(r functions.Row, out []*types.Column) error {
	columns, err := selected(r, 0, 1, types.TSVector, "ts_stat query must return one tsvector column")
	if err != nil {
		return err
	}
	type tally struct{ documents, entries int32 }
	tallies, weights := map[string]tally{}, strings.ToUpper(functions.ArgOr(r, 1, ""))
	for i, document := range types.Values[vector](columns[0]) {
		if err := r.Interrupted(); err != nil {
			return err
		}
		if columns[0].IsNull(i) {
			continue
		}
		for word, positions := range document.All() {
			if n := countEntries(positions, weights); n > 0 {
				tallies[word] = tally{tallies[word].documents + 1, tallies[word].entries + n}
			}
		}
	}
	for _, word := range slices.Backward(slices.Sorted(maps.Keys(tallies))) {
		types.Append(out[0], word)
		types.Append(out[1], tallies[word].documents)
		types.Append(out[2], tallies[word].entries)
	}
	return nil
}

// countEntries counts the positions that have one of the weights. Without any, a stripped word counts once.
func countEntries(positions textsearch.Positions, weights string) (n int32) {
	const letters = "DCBA"
	if !strings.ContainsAny(weights, letters) {
		return int32(max(1, positions.Len()))
	}
	for i := range positions.Len() {
		if strings.IndexByte(weights, letters[positions.At(i).Weight()]) >= 0 {
			n++
		}
	}
	return n
}

func rewriteByRules(r functions.Row) (query, error) {
	rules, err := selected(r, 1, 2, types.TSQuery, "ts_rewrite query must return two tsquery columns")
	q := functions.Arg[query](r, 0)
	for i := 0; err == nil && i < rules[0].Len(); i++ {
		if !rules[0].IsNull(i) && !rules[1].IsNull(i) {
			q, err = rewrite(q, types.Values[query](rules[0])[i], types.Values[query](rules[1])[i])
		}
	}
	return q, err
}

func rewrite(q, target, substitute query) (query, error) {
	return q.Tree().Rewrite(target.Tree(), substitute.Tree()).Encode()
}
