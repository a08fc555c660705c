package fulltext

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/textsearch"
	"github.com/pgflat/pgflat/internal/textsearch/headline"
	"github.com/pgflat/pgflat/internal/textsearch/language"
	"github.com/pgflat/pgflat/internal/types"
)

var documentFunctions = slices.Concat(
	configured("to_tsvector", functions.Args(types.Text), types.TSVector, vectorOfText),
	vectorsOfJSON(types.JSON, walkJSON),
	vectorsOfJSON(types.JSONB, walkJSONB),
	headlines(types.Text, func(text string, mark marker) (string, error) { return mark(text) }),
	headlines(types.JSON, markJSON),
	headlines(types.JSONB, markJSONB),
)

func vectorOfText() analysis[vector] {
	var words []textsearch.Occurrence
	return func(a *language.Analyzer, r functions.Row) (_ vector, err error) {
		if words, _, err = a.Append(words[:0], functions.Arg[string](r, 0), 0); err != nil {
			return "", err
		}
		return textsearch.NewDocument(words)
	}
}

// marker returns the headline of a text.
type marker func(text string) (string, error)

// headlines returns the overloads of ts_headline for a type, whose texts markAll replaces.
func headlines[T any](t types.Of[T], markAll func(T, marker) (T, error)) []functions.Builtin {
	start := func() analysis[T] {
		var last lastMatcher
		parseOptions := functions.Memo(headline.ParseOptions)
		return func(a *language.Analyzer, r functions.Row) (none T, err error) {
			options, err := parseOptions(functions.ArgOr(r, 2, ""))
			if err != nil {
				return none, err
			}
			return markAll(functions.Arg[T](r, 0), func(text string) (string, error) {
				return headline.Of(text, a, last.of(r.Env, functions.Arg[query](r, 1)), options, types.MaxValueBytes)
			})
		}
	}
	args := functions.Args(t, types.TSQuery, types.Text)
	return append(configured("ts_headline", args[:2], t, start), configured("ts_headline", args, t, start)...)
}
