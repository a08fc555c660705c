package fulltext

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/textsearch"
	"github.com/pgflat/pgflat/internal/textsearch/language"
	"github.com/pgflat/pgflat/internal/types"
)

type query = textsearch.Query

var queryFunctions = slices.Concat(
	functions.Comparisons("tsquery_", types.TSQuery),
	parser("to_tsquery", textsearch.Normalizer.Parse),
	parser("plainto_tsquery", joining(textsearch.And)),
	parser("phraseto_tsquery", joining(textsearch.Phrase)),
	parser("websearch_to_tsquery", textsearch.Normalizer.Web),
	[]functions.Builtin{
		connective("tsquery_and", textsearch.And, 0).Operator("&&"),
		connective("tsquery_or", textsearch.Or, 0).Operator("||"),
		connective("tsquery_phrase", textsearch.Phrase, 1).Operator("<->"),
		functions.Strict3("tsquery_phrase", types.TSQuery, types.TSQuery, types.Int4, types.TSQuery, phrase),
		functions.Strict1("tsquery_not", types.TSQuery, types.TSQuery, func(q query) (query, error) { return textsearch.Negate(q.Tree()).Encode() }).Operator("!!"),
		functions.Pure2("tsq_mcontains", types.TSQuery, types.TSQuery, types.Bool, contains).Operator("@>"),
		functions.Pure2("tsq_mcontained", types.TSQuery, types.TSQuery, types.Bool, func(a, b query) bool { return contains(b, a) }).Operator("<@"),
		functions.Pure1("numnode", types.TSQuery, types.Int4, func(q query) int32 { return int32(q.Tree().Size()) }),
		functions.Pure1("querytree", types.TSQuery, types.Text, indexable),
		functions.Strict3("ts_rewrite", types.TSQuery, types.TSQuery, types.TSQuery, types.TSQuery, rewrite),
	},
)

type syntax func(textsearch.Normalizer, string) (*textsearch.Node, error)

func joining(op textsearch.Operator) syntax {
	return func(normalize textsearch.Normalizer, text string) (*textsearch.Node, error) {
		return normalize.Plain(text, op)
	}
}

func parser(name string, read syntax) []functions.Builtin {
	return configured(name, functions.Args(types.Text), types.TSQuery, func() analysis[query] {
		return func(a *language.Analyzer, r functions.Row) (query, error) {
			return read.query(a, r.Session, functions.Arg[string](r, 0))
		}
	})
}

func (read syntax) query(a *language.Analyzer, session functions.Session, text string) (query, error) {
	hasOperand, terms := false, 0
	root, err := read(func(operand string) ([]textsearch.Occurrence, error) {
		hasOperand = hasOperand || operand != ""
		words, err := a.Normalize(operand)
		if terms += len(words) + 1; err == nil {
			err = textsearch.CheckTerms(terms)
		}
		return words, err
	}, text)
	switch {
	case err != nil:
		return "", err
	case root == nil && hasOperand:
		session.Notify(pgerr.Notice(pgerr.SuccessfulCompletion, "text-search query contains only stop words or doesn't contain lexemes, ignored"))
	case root == nil:
		session.Notify(pgerr.Notice(pgerr.SuccessfulCompletion, `text-search query doesn't contain lexemes: "%s"`, text))
	}
	return root.Encode()
}

func connective(name string, op textsearch.Operator, distance int16) functions.Builtin {
	return functions.Strict2(name, types.TSQuery, types.TSQuery, types.TSQuery, func(a, b query) (query, error) {
		return textsearch.Join(op, distance, a.Tree(), b.Tree()).Encode()
	})
}

func phrase(a, b query, distance int32) (query, error) {
	if err := textsearch.CheckDistance(int(distance)); err != nil {
		return "", err
	}
	return textsearch.Join(textsearch.Phrase, int16(distance), a.Tree(), b.Tree()).Encode()
}

// contains reports whether a has every lexeme of b.
func contains(a, b query) bool {
	present := map[string]bool{}
	for _, term := range a.Tree().Terms() {
		present[term.Lexeme] = true
	}
	return !slices.ContainsFunc(b.Tree().Terms(), func(term *textsearch.Node) bool { return !present[term.Lexeme] })
}

func indexable(q query) string {
	if q == "" {
		return ""
	}
	if root := q.Tree().Indexable(); root != nil {
		return string(root.AppendText(nil))
	}
	return "T"
}
