package fulltext

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/textsearch/language"
	"github.com/pgflat/pgflat/internal/textsearch/token"
	"github.com/pgflat/pgflat/internal/types"
)

var debugFunctions = []functions.Builtin{
	functions.Rowwise("get_current_ts_config", nil, types.RegConfig, defaultConfiguration).Stable(),
	functions.Stateful("ts_lexize", functions.Args(types.RegDictionary, types.Text), types.Text.ArrayOf(), lexize),
	functions.SetOf("ts_parse", functions.Args(types.Text, types.Text), types.Record, parse).Stable().Named("parser_name", "txt").
		Returning(functions.Out("tokid", types.Int4), functions.Out("token", types.Text)),
	functions.SetOf("ts_token_type", functions.Args(types.Text), types.Record, tokenTypes).Stable().Named("parser_name").
		Returning(functions.Out("tokid", types.Int4), functions.Out("alias", types.Text), functions.Out("description", types.Text)),
	debugging(functions.Args(types.RegConfig, types.Text)).Named("config", "document"),
	debugging(functions.Args(types.Text)).Named("document"),
}

func lexize(site *functions.Site) func(functions.Row) (types.Array, error) {
	analyzerFor := analyzers(site, language.Dictionaries)
	return func(r functions.Row) (types.Array, error) {
		a, err := analyzerFor(functions.Arg[types.OID](r, 0))
		if err != nil {
			return types.Array{}, err
		}
		return lexemeArray(a.Lexeme(token.Word, functions.Arg[string](r, 1))), nil
	}
}

func lexemeArray(lexeme string) types.Array {
	if lexeme == "" {
		return types.NewArray(types.Text.Column())
	}
	return types.NewArray(types.Text.Column(lexeme))
}

func checkParser(name string) error {
	_, err := language.Parsers.ByName(name)
	return err
}

func parse(r functions.Row, out []*types.Column) error {
	for kind, text := range token.All(functions.Arg[string](r, 1)) {
		if err := r.Interrupted(); err != nil {
			return err
		}
		types.Append(out[0], int32(kind))
		types.Append(out[1], text)
	}
	return checkParser(functions.Arg[string](r, 0))
}

func tokenTypes(r functions.Row, out []*types.Column) error {
	for kind := token.ASCIIWord; int(kind) < len(token.Names); kind++ {
		types.Append(out[0], int32(kind))
		appendNames(out[1:], kind)
	}
	return checkParser(functions.Arg[string](r, 0))
}

func appendNames(out []*types.Column, kind token.Kind) {
	types.Append(out[0], token.Names[kind].Alias)
	types.Append(out[1], token.Names[kind].Description)
}

func debugging(args []*types.Type) functions.Builtin {
	return functions.SetOf("ts_debug", args, types.Record, debug).Stable().Returning(
		functions.Out("alias", types.Text), functions.Out("description", types.Text), functions.Out("token", types.Text),
		functions.Out("dictionaries", types.RegDictionary.Array), functions.Out("dictionary", types.RegDictionary),
		functions.Out("lexemes", types.Text.Array))
}

func debug(r functions.Row, out []*types.Column) error {
	oid, err := defaultConfiguration(r)
	if err != nil {
		return err
	}
	if len(r.Columns) > 1 {
		oid = functions.Arg[types.OID](r, 0)
	}
	a, err := analyzers(r.Site, language.Configurations)(oid)
	if err != nil {
		return err
	}
	for kind, text := range token.All(functions.Arg[string](r, len(r.Columns)-1)) {
		if err := r.Interrupted(); err != nil {
			return err
		}
		appendNames(out, kind)
		if types.Append(out[2], text); !kind.IsIndexed() {
			types.Append(out[3], types.NewArray(types.RegDictionary.Column()))
			out[4].AppendNull()
			out[5].AppendNull()
			continue
		}
		dictionary := a.DictionaryFor(kind).OID
		types.Append(out[3], types.NewArray(types.RegDictionary.Column(dictionary)))
		types.Append(out[4], dictionary)
		types.Append(out[5], lexemeArray(a.Lexeme(kind, text)))
	}
	return nil
}
