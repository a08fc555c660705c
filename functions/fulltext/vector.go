package fulltext

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/textsearch"
	"github.com/pgflat/pgflat/internal/types"
)

type vector = textsearch.Vector

var vectorFunctions = append(functions.Comparisons("tsvector_", types.TSVector),
	functions.Pure1("length", types.TSVector, types.Int4, func(v vector) int32 { return int32(v.Len()) }),
	functions.Strict2("tsvector_concat", types.TSVector, types.TSVector, types.TSVector, textsearch.Concat).Operator("||"),
	functions.Strict1("strip", types.TSVector, types.TSVector, func(v vector) (vector, error) { return fromLexemes(lexemes(v)) }),
	functions.Strict2("setweight", types.TSVector, types.Char, types.TSVector, func(v vector, letter byte) (vector, error) {
		return setWeight(v, letter, func(string) bool { return true })
	}),
	functions.Strict3("setweight", types.TSVector, types.Char, types.Text.ArrayOf(), types.TSVector, func(v vector, letter byte, chosen types.Array) (vector, error) {
		return setWeight(v, letter, memberOf(chosen))
	}),
	functions.Strict2("ts_delete", types.TSVector, types.Text, types.TSVector, func(v vector, lexeme string) (vector, error) {
		return without(v, func(o textsearch.Occurrence) bool { return o.Lexeme == lexeme })
	}),
	functions.Strict2("ts_delete", types.TSVector, types.Text.ArrayOf(), types.TSVector, func(v vector, lexemes types.Array) (vector, error) {
		unwanted := memberOf(lexemes)
		return without(v, func(o textsearch.Occurrence) bool { return unwanted(o.Lexeme) })
	}),
	functions.Strict2("ts_filter", types.TSVector, types.Char.ArrayOf(), types.TSVector, filter),
	functions.Pure1("tsvector_to_array", types.TSVector, types.Text.ArrayOf(), func(v vector) types.Array {
		return types.NewArray(types.Text.Column(lexemes(v)...))
	}),
	functions.Strict1("array_to_tsvector", types.Text.ArrayOf(), types.TSVector, fromArray),
	functions.SetOf("unnest", functions.Args(types.TSVector), types.Record, unnest).Named("tsvector").Returning(
		functions.Out("lexeme", types.Text), functions.Out("positions", types.Int2.Array), functions.Out("weights", types.Text.Array)),
)

func lexemes(v vector) []string {
	list := make([]string, 0, v.Len())
	for lexeme := range v.All() {
		list = append(list, lexeme)
	}
	return list
}

func fromLexemes(list []string) (vector, error) {
	all := make([]textsearch.Occurrence, len(list))
	for i, lexeme := range list {
		all[i].Lexeme = lexeme
	}
	return textsearch.NewVector(all)
}

func fromArray(a types.Array) (vector, error) {
	list := types.Elements[string](a)
	for i, lexeme := range list {
		if a.IsNull(i) {
			return "", pgerr.New(pgerr.NullValueNotAllowed, "lexeme array may not contain nulls")
		}
		if lexeme == "" {
			return "", pgerr.New(pgerr.ZeroLengthCharacterString, "lexeme array may not contain empty strings")
		}
	}
	return fromLexemes(list)
}

func memberOf(a types.Array) func(string) bool {
	set := map[string]bool{}
	for i, s := range types.Elements[string](a) {
		set[s] = set[s] || !a.IsNull(i)
	}
	return func(s string) bool { return set[s] }
}

func weightOf(letter byte) (textsearch.Weight, error) {
	w, ok := textsearch.WeightOf(letter)
	if !ok {
		return 0, pgerr.New(pgerr.InvalidParameterValue, `unrecognized weight: "%s"`, types.Char.Def().AppendText(nil, nil, letter))
	}
	return w, nil
}

func setWeight(v vector, letter byte, chosen func(string) bool) (vector, error) {
	w, err := weightOf(letter)
	return v.WithWeight(w, chosen), err
}

func without(v vector, unwanted func(textsearch.Occurrence) bool) (vector, error) {
	return textsearch.NewVector(slices.DeleteFunc(v.Occurrences(), unwanted))
}

func filter(v vector, letters types.Array) (vector, error) {
	var wanted [len(textsearch.DefaultWeights)]bool
	for i, letter := range types.Elements[byte](letters) {
		if letters.IsNull(i) {
			return "", errNullWeight()
		}
		w, err := weightOf(letter)
		if err != nil {
			return "", err
		}
		wanted[w] = true
	}
	return without(v, func(o textsearch.Occurrence) bool { return o.Position == 0 || !wanted[o.Position.Weight()] })
}

func errNullWeight() error {
	return pgerr.New(pgerr.NullValueNotAllowed, "weight array may not contain nulls")
}

func unnest(r functions.Row, out []*types.Column) error {
	v, total := functions.Arg[vector](r, 0), 0
	for _, positions := range v.All() {
		total += positions.Len()
	}
	places := types.Int2.NewColumn(total)
	for lexeme, positions := range v.All() {
		if types.Append(out[0], lexeme); positions == "" {
			out[1].AppendNull()
			out[2].AppendNull()
			continue
		}
		start := places.Len()
		for i := range positions.Len() {
			types.Append(places, int16(positions.At(i).Place()))
		}
		types.Append(out[1], types.ArrayIn(places, start, places.Len()))
		types.Append(out[2], weightArray(positions))
	}
	return nil
}

// sameWeights holds the arrays that most lexemes share: by weight, a few repetitions of it.
var sameWeights = func() (arrays [len(textsearch.DefaultWeights)][8]types.Array) {
	for w := range arrays {
		for n := range arrays[w] {
			arrays[w][n] = types.NewArray(types.Text.Column(slices.Repeat([]string{textsearch.Weight(w).String()}, n)...))
		}
	}
	return arrays
}()

func weightArray(positions textsearch.Positions) types.Array {
	first, n, same := positions.At(0).Weight(), positions.Len(), 1
	for same < n && positions.At(same).Weight() == first {
		same++
	}
	if same == n && n < len(sameWeights[first]) {
		return sameWeights[first][n]
	}
	weights := types.Text.NewColumn(n)
	for i := range n {
		types.Append(weights, positions.At(i).Weight().String())
	}
	return types.NewArray(weights)
}
