package language

import (
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// englishStopWords is the Snowball project's list, in order.
var englishStopWords = strings.Fields(`
	a about above after again against all am an and any are as at be because been before being below between both but
	by can did do does doing don down during each few for from further had has have having he her here hers herself
	him himself his how i if in into is it its itself just me more most my myself no nor not now of off on once only
	or other our ours ourselves out over own s same she should so some such t than that the their theirs them
	themselves then there these they this those through to too under until up very was we were what when where which
	while who whom why will with you your yours yourself yourselves`)

func stemEnglish(env *snowballstem.Env, word string) string {
	if _, isStopWord := slices.BinarySearch(englishStopWords, word); isStopWord {
		return ""
	}
	env.SetCurrent(word)
	english.Stem(env)
	stem := env.Current()
	// PostgreSQL has a later revision of the algorithm, which keeps the double consonant of add, egg and off.
	if len(stem) == 2 && len(word) > 4 && word[1] == word[2] && strings.ContainsAny(word[:1], "aeo") {
		return word[:3]
	}
	return stem
}
