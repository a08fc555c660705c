// Package language holds the text search configurations and dictionaries, which turn tokens into lexemes.
//
// Invariants:
//   - Every indexed token takes a place, stop words too, so distances in a document and a query agree.
//   - Scan passes on no lexeme or place beyond what a tsvector can hold.
package language

import (
	"cmp"
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"

	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/textsearch"
	"github.com/pgflat/pgflat/internal/textsearch/token"
)

// Object is a configuration, dictionary or parser. A configuration applies its language's dictionary to
// alphabetic words, and the simple one to all other indexed tokens.
type Object struct {
	OID  uint32
	Name string

	stem func(env *snowballstem.Env, word string) string // returns "" for a stop word
}

// Catalog lists the objects of one class, the simple one first.
type Catalog struct {
	Objects      []Object
	noun, suffix string
}

// The classes of object.
var (
	Parsers        = Catalog{[]Object{{3722, "default", nil}}, "parser", "_parser"}
	Configurations = Catalog{[]Object{{3748, "simple", nil}, {13283, "english", stemEnglish}}, "configuration", ""}
	Dictionaries   = Catalog{[]Object{{3765, "simple", nil}, {13282, "english_stem", stemEnglish}}, "dictionary", "_stem"}
)

// absent lists PostgreSQL's other languages.
var absent = strings.Fields(`arabic armenian basque catalan danish dutch estonian finnish french german greek hindi hungarian
	indonesian irish italian lithuanian nepali norwegian portuguese romanian russian serbian spanish swedish tamil turkish yiddish`)

// ByName takes a name as it is written in SQL.
func (c Catalog) ByName(text string) (*Object, error) {
	parts := strings.Split(text, ".")
	for i, part := range parts {
		if part = strings.TrimSpace(part); len(part) > 2 && part[0] == '"' && part[len(part)-1] == '"' {
			parts[i] = part[1 : len(part)-1]
		} else if parts[i] = strings.ToLower(part); part == "" || strings.ContainsAny(part, ` "`) {
			return nil, pgerr.New(pgerr.InvalidName, "invalid name syntax")
		}
	}
	written := strings.Join(parts, ".")
	name := strings.TrimPrefix(written, "pg_catalog.")
	if i := slices.IndexFunc(c.Objects, func(o Object) bool { return o.Name == name }); i >= 0 {
		return &c.Objects[i], nil
	}
	if language, ok := strings.CutSuffix(name, c.suffix); ok && slices.Contains(absent, language) {
		return nil, pgerr.Unsupported("text search " + c.noun + ` "` + name + `"`)
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `text search %s "%s" does not exist`, c.noun, written)
}

// ByOID fails if there is no such object.
func (c Catalog) ByOID(oid uint32) (*Object, error) {
	if i := slices.IndexFunc(c.Objects, func(o Object) bool { return o.OID == oid }); i >= 0 {
		return &c.Objects[i], nil
	}
	return nil, pgerr.New(pgerr.InternalError, "cache lookup failed for text search %s %d", c.noun, oid)
}

// DictionaryFor returns the dictionary that a configuration applies to an indexed token.
func (o *Object) DictionaryFor(kind token.Kind) *Object {
	if o.stem == nil || !kind.IsAlphabetic() {
		return &Dictionaries.Objects[0]
	}
	dictionary, _ := Dictionaries.ByName(o.Name + Dictionaries.suffix)
	return dictionary
}

// Host is the statement for which an Analyzer works.
type Host interface {
	Notify(notice *pgerr.Error)
	Interrupted() error
}

// Analyzer applies an Object. It remembers stems, so it is not safe for concurrent use.
type Analyzer struct {
	*Object
	host  Host
	env   snowballstem.Env
	stems map[string]string
}

// NewAnalyzer returns an analyzer for a configuration or dictionary.
func NewAnalyzer(o *Object, host Host) *Analyzer {
	return &Analyzer{Object: o, host: host, stems: map[string]string{}}
}

// Lexeme returns the normal form of a token, or "" for a stop word.
func (a *Analyzer) Lexeme(kind token.Kind, text string) string {
	const maxStemmedBytes, maxRemembered = 1000, 1 << 16
	if a.stem == nil || !kind.IsAlphabetic() || len(text) > maxStemmedBytes {
		return strings.ToLower(text)
	}
	stem, known := a.stems[text]
	if !known {
		if len(a.stems) == maxRemembered {
			clear(a.stems)
		}
		text = strings.Clone(text)
		stem = a.stem(&a.env, strings.ToLower(text))
		a.stems[text] = stem
	}
	return stem
}

// Word is a token and, if it is indexed and no stop word, its lexeme and place.
type Word struct {
	Kind         token.Kind
	Text, Lexeme string
	Place        int
}

// Scan passes on the tokens of a text whose first word comes after the given place, and returns the
// place of its last word. Overlong tokens are dropped with a notice.
func (a *Analyzer) Scan(text string, place int, visit func(Word)) (int, error) {
	const pollInterval, keptPerToken = 1 << 10, 32
	count := 0
	for kind, spelling := range token.All(text) {
		if count++; count%pollInterval == 0 {
			if err := cmp.Or(a.host.Interrupted(), memory.Check(keptPerToken*count)); err != nil {
				return 0, err
			}
		}
		w := Word{Kind: kind, Text: spelling}
		if kind.IsIndexed() && len(spelling) <= textsearch.MaxLexemeBytes {
			place++
			w.Lexeme, w.Place = a.Lexeme(kind, spelling), min(place, textsearch.MaxPosition)
		}
		if max(len(w.Text), len(w.Lexeme)) <= textsearch.MaxLexemeBytes {
			visit(w)
			continue
		}
		a.host.Notify(pgerr.Notice(pgerr.ProgramLimitExceeded, "word is too long to be indexed").
			WithDetail("Words longer than %d characters are ignored.", textsearch.MaxLexemeBytes+1))
	}
	return place, nil
}

// Append is Scan that appends the lexemes to dst.
func (a *Analyzer) Append(dst []textsearch.Occurrence, text string, place int) ([]textsearch.Occurrence, int, error) {
	place, err := a.Scan(text, place, func(w Word) {
		if w.Lexeme != "" {
			dst = append(dst, textsearch.Occurrence{Lexeme: w.Lexeme, Position: textsearch.PositionAt(w.Place, 0)})
		}
	})
	return dst, place, err
}

// Normalize is a textsearch.Normalizer.
func (a *Analyzer) Normalize(text string) ([]textsearch.Occurrence, error) {
	words, _, err := a.Append(nil, text, 0)
	return words, err
}
