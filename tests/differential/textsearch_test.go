package differential_test

import (
	"strconv"
	"strings"
	"testing"
)

// In these forms {scraps} is a text that probes the parser, {prose} one made of few words, {query}
// a query for such words, and {vector} a document of them.
var textSearchForms = []string{
	"* FROM ts_parse('default', {scraps})", "* FROM ts_parse('default', {scraps})", "to_tsvector({scraps})",
	"{scraps}::tsvector", "{scraps}::tsquery", "websearch_to_tsquery({scraps})", "phraseto_tsquery({prose}), plainto_tsquery({prose})",
	"{query}, querytree({query})", "{vector} || {vector}", "{query} < {query}, {vector} < {vector}", "ts_rewrite({query}, {query}, {query})",
	"{vector} @@ {query}, {vector} @@ {query}, {vector} @@ {query}",
	"ts_rank({vector}, {query}, {number})", "ts_rank_cd({vector}, {query}, {number})",
	"ts_headline({prose}, {query})", "ts_headline({prose}, {query}, {options})", "ts_headline({prose}, {query}, {options})",
}

var (
	scraps = append(strings.Fields(`a ab com Cats é 日 e E x 1 23 0 . . . - - _ / / @ : :// ~ .. + & ; # < > </ /> <!-- --> <script> </script>
		" '' \ = ! | ( ) <-> <2> * , or the`), " ", " ", " ", " or ", "\u0301", "\u200b")
	vocabulary = strings.Fields("cat cats catalog rat fat dog the of running 42 fat-cat")
)

func TestTextSearch(t *testing.T) {
	compareServers(t, func(d dice) ([]string, func() statement) {
		return nil, func() statement {
			return statement{sql: "SELECT " + fill(pick(d, textSearchForms), d.textSearchValue), ordered: true}
		}
	})
}

func (d dice) textSearchValue(hole string) string {
	var text strings.Builder
	switch hole {
	case "number":
		return strconv.Itoa(d.IntN(64))
	case "query":
		return "to_tsquery('" + d.textQuery(d.IntN(4)) + "')"
	case "vector":
		return fill(d.oneOf("to_tsvector({prose})", "(setweight(to_tsvector({prose}), 'A') || to_tsvector({prose}))",
			"(strip(to_tsvector('cat')) || to_tsvector({prose}))"), d.textSearchValue)
	case "options":
		text.WriteString(d.oneOf("MinWords=2, MaxWords=5", "MinWords=1, MaxWords=3, ShortWord=0", "MinWords=4, MaxWords=9") +
			d.oneOf("", "", ", MaxFragments=1", ", MaxFragments=3", ", HighlightAll=true"))
	case "scraps":
		for range d.between(1, 9) {
			text.WriteString(pick(d, scraps))
		}
	default:
		for range d.IntN(40) {
			text.WriteString(pick(d, vocabulary) + d.oneOf(" ", " ", " ", ". ", " <i>", " and something "))
		}
	}
	return "'" + text.String() + "'"
}

func (d dice) textQuery(depth int) string {
	if depth == 0 || d.oneIn(4) {
		// No lexeme comes both whole and as a prefix: which of the two ts_rank keeps is arbitrary.
		if d.oneIn(6) {
			return d.oneOf("ca:*", "r:*", "fa:*A")
		}
		return pick(d, vocabulary) + d.oneOf("", "", "", "", ":A")
	}
	return d.oneOf("", "", "", "!") + "(" + d.textQuery(depth-1) + d.oneOf(" & ", " & ", " | ", " | ", " <-> ", " <2> ", " <0> ", " & !") + d.textQuery(depth-1) + ")"
}
