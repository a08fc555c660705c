package fulltext

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/textsearch"
	"github.com/pgflat/pgflat/internal/textsearch/language"
	"github.com/pgflat/pgflat/internal/types"
)

var matchFunctions = slices.Concat(
	ranks("ts_rank", (*textsearch.Matcher).Rank),
	ranks("ts_rank_cd", (*textsearch.Matcher).CoverDensity),
	[]functions.Builtin{
		match("ts_match_vq", 0).Operator("@@"),
		match("ts_match_qv", 1).Operator("@@"),
		match("", 0).Operator("@@@"),
		match("", 1).Operator("@@@"),
		matchText("ts_match_tq", types.TSQuery, func(_ *language.Analyzer, r functions.Row) (query, error) {
			return functions.Arg[query](r, 1), nil
		}),
		matchText("ts_match_tt", types.Text, func(a *language.Analyzer, r functions.Row) (query, error) {
			return joining(textsearch.And).query(a, r.Session, functions.Arg[string](r, 1))
		}),
	},
)

// lastMatcher keeps the matcher of the last query, which is mostly the same for every row.
type lastMatcher struct {
	query   query
	matcher *textsearch.Matcher
}

func (l *lastMatcher) of(env *functions.Env, q query) *textsearch.Matcher {
	if l.matcher == nil || q != l.query {
		l.query, l.matcher = q, textsearch.NewMatcher(q, env.Interrupted)
	}
	return l.matcher
}

// match returns the test of a vector, which is argument 0 or 1, against a query.
func match(name string, vectorAt int) functions.Builtin {
	args := functions.Args(types.TSQuery, types.TSQuery)
	args[vectorAt] = types.TSVector.Type
	return functions.Vectorized(name, args, types.Bool, func(site *functions.Site) functions.Kernel {
		var last lastMatcher
		return func(args []*types.Column, rows types.Selection, out *types.Column) error {
			vectors, queries, results := types.Values[vector](args[vectorAt]), types.Values[query](args[1-vectorAt]), types.Values[bool](out)
			for _, i := range rows {
				results[i] = last.of(site.Env, queries[i]).Matches(vectors[i])
			}
			return nil
		}
	})
}

func matchText(name string, second types.Ref, toQuery analysis[query]) functions.Builtin {
	return byDefault(name, functions.Args(types.Text, second), types.Bool, func() analysis[bool] {
		var last lastMatcher
		toVector := vectorOfText()
		return func(a *language.Analyzer, r functions.Row) (bool, error) {
			v, err := toVector(a, r)
			if err != nil {
				return false, err
			}
			q, err := toQuery(a, r)
			return last.of(r.Env, q).Matches(v), err
		}
	}).Operator("@@")
}

type ranker func(*textsearch.Matcher, vector, *textsearch.Weights, textsearch.Normalization) float32

// ranks returns the overloads with and without weights before, and a normalization after.
func ranks(name string, rank ranker) []functions.Builtin {
	all := functions.Args(types.Float4.Array, types.TSVector, types.TSQuery, types.Int4)
	var rows []functions.Builtin
	for _, args := range [][]*types.Type{all, all[:3], all[1:], all[1:3]} {
		weighted := args[0] == all[0]
		rows = append(rows, functions.Stateful(name, args, types.Float4, func(*functions.Site) func(functions.Row) (float32, error) {
			var last lastMatcher
			var spare functions.Calls
			weights := textsearch.DefaultWeights
			return func(r functions.Row) (_ float32, err error) {
				if weighted {
					if weights, err = weightsOf(functions.Arg[types.Array](r, 0)); err != nil {
						return 0, err
					}
					r = r.WithoutFirst(&spare)
				}
				how := textsearch.Normalization(functions.ArgOr[int32](r, 2, 0))
				return rank(last.of(r.Env, functions.Arg[query](r, 1)), functions.Arg[vector](r, 0), &weights, how), nil
			}
		}))
	}
	return rows
}

// weightsOf lets a negative number stand for the default.
func weightsOf(a types.Array) (textsearch.Weights, error) {
	weights := textsearch.DefaultWeights
	switch {
	case a.Rank() != 1:
		return weights, pgerr.New(pgerr.ArraySubscriptError, "array of weight must be one-dimensional")
	case a.Len() < len(weights):
		return weights, pgerr.New(pgerr.ArraySubscriptError, "array of weight is too short")
	case a.HasNull():
		return weights, pgerr.New(pgerr.NullValueNotAllowed, "array of weight must not contain nulls")
	}
	for i, w := range types.Elements[float32](a)[:len(weights)] {
		if w > 1 {
			return weights, pgerr.New(pgerr.InvalidParameterValue, "weight out of range")
		}
		if w >= 0 {
			weights[i] = w
		}
	}
	return weights, nil
}
