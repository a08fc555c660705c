package jsonb_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/pgerr"
)

const metadata = `{"source": "handbook/chapter-12.pdf", "page": 117, "lang": "en", "score": 0.82,
	"tags": ["storage", "wal"], "author": {"name": "R. Okafor", "team": 4}, "draft": false}`

func parse(t testing.TB, text string) jsonb.Value {
	v, err := jsonb.Parse(text)
	require.NoError(t, err, text)
	return v
}

func randomNumber(r *rand.Rand) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	return pick("", "-") + pick("0", "1", "9", "10", "100") + pick("", ".0", ".5", ".50", ".05") + pick("", "", "e1", "e-1", "E+2")
}

func randomDocument(r *rand.Rand, depth int) string {
	kind := r.IntN(2 + 2*min(depth, 1))
	if kind < 2 {
		return []string{randomNumber(r), []string{`null`, `true`, `false`, `""`, `"a"`, `"ab"`}[r.IntN(6)]}[kind]
	}
	parts := make([]string, r.IntN(3))
	for i := range parts {
		if parts[i] = randomDocument(r, depth-1); kind == 3 {
			parts[i] = fmt.Sprintf("%q:%s", []string{"", "b", "aa"}[r.IntN(3)], parts[i])
		}
	}
	return fmt.Sprintf([]string{"[%s]", "{%s}"}[kind-2], strings.Join(parts, ","))
}

func TestKeysAndHashesAgreeWithOrder(t *testing.T) {
	r, seed := rand.New(rand.NewPCG(1, 2)), maphash.MakeSeed()
	for range 20_000 {
		a, b := parse(t, randomDocument(r, 2)), parse(t, randomDocument(r, 2))
		order := jsonb.Compare(a, b)
		require.Equal(t, order, bytes.Compare(jsonb.AppendKey(nil, a), jsonb.AppendKey(nil, b)), "%s %s", a.Text(), b.Text())
		if order == 0 {
			require.Equal(t, jsonb.Hash(seed, a), jsonb.Hash(seed, b))
			require.True(t, a.Contains(b, uninterrupted))
		}
	}
}

func TestNumbersKeepTheirValueAndOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	exact := func(text string) *big.Rat {
		v, _ := new(big.Rat).SetString(text)
		return v
	}
	for range 5000 {
		a, b := randomNumber(r), randomNumber(r)
		require.Zero(t, exact(a).Cmp(exact(parse(t, a).Text())), a)
		require.Equal(t, exact(a).Cmp(exact(b)), jsonb.Compare(parse(t, a), parse(t, b)), "%s %s", a, b)
	}
}

func TestEveryOffsetWidth(t *testing.T) {
	for _, boundary := range []int{1 << 8, 1 << 16} {
		for size := boundary - 30; size < boundary+5; size++ {
			long := strings.Repeat("x", size)
			v := parse(t, fmt.Sprintf(`{"z": 1, "a": %q}`, long))
			a, _ := v.Field("a")
			z, _ := v.Field("z")
			require.Equal(t, []string{long, "1"}, []string{a.Text(), z.Text()})
		}
	}
}

func TestEveryKeyIsFound(t *testing.T) {
	members := map[string]int{"": -1}
	for n := range 70 {
		text, err := json.Marshal(members)
		require.NoError(t, err)
		v := parse(t, string(text))
		for key, want := range members {
			got, _ := v.Field(key)
			require.Equal(t, fmt.Sprint(want), got.Text())
			require.False(t, v.Has(key+"!"))
		}
		members[fmt.Sprint(n*n)] = n
	}
}

func TestAReplacedPartIsEncodedAsIfParsed(t *testing.T) {
	document := func(part string) jsonb.Value { return parse(t, `{"a": 1, "b": [true, `+part+`, "x"], "c": null}`) }
	parts := []string{"7", "[]", "[1, 2]", "[[]]"}
	for _, length := range []int{200, 220, 240, 260, 65_480, 65_500, 65_540} {
		parts = append(parts, `"`+strings.Repeat("x", length)+`"`)
	}
	for _, old := range parts {
		for _, part := range parts {
			got, err := (&jsonb.Edit{Action: jsonb.Set, Path: []string{"b", "1"}, Value: parse(t, part)}).Apply(document(old))
			require.NoError(t, err)
			require.Equal(t, document(part), got)
		}
	}
}

func TestEditsCannotNestBeyondTheLimit(t *testing.T) {
	deepest := parse(t, strings.Repeat("[", limit.JSONDepth.Get())+strings.Repeat("]", limit.JSONDepth.Get()))
	edit := jsonb.Edit{Action: jsonb.Set, Path: []string{"k"}, Value: deepest}
	_, err := edit.Apply(jsonb.EmptyObject)
	require.Equal(t, pgerr.StatementTooComplex, pgerr.From(err).Code)
}

func TestPaddingIsBounded(t *testing.T) {
	edit := jsonb.Edit{Action: jsonb.Assign, Path: []string{"2000000000"}, Value: jsonb.Null}
	_, err := edit.Apply(jsonb.EmptyArray)
	require.Equal(t, pgerr.ProgramLimitExceeded, pgerr.From(err).Code)
}

func TestFiltersDoNotAllocate(t *testing.T) {
	v, part := parse(t, metadata), parse(t, `{"tags": ["wal"], "author": {"team": 4.0}}`)
	matches := true
	require.Zero(t, testing.AllocsPerRun(10, func() {
		page, _ := v.Field("page")
		matches = matches && page.Text() == "117" && v.Contains(part, uninterrupted) && v.Has("draft")
	}))
	require.True(t, matches)
}

// FuzzParse checks that a document means to the standard library what its source did, and that its
// text is read back as the same bytes.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{metadata, `{"a":1,"a":[-0.0,1e-2,"\n\u00e9"],"":{}}`, `[1e400]`, `{"a":`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := jsonb.Parse(text)
		if err != nil || !utf8.ValidString(text) {
			return
		}
		printed := v.AppendText(nil)
		require.Equal(t, v, parse(t, string(printed)))
		var want, got any
		if json.Unmarshal([]byte(text), &want) == nil {
			require.NoError(t, json.Unmarshal(printed, &got))
			require.Equal(t, want, got)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	b.SetBytes(int64(len(metadata)))
	for b.Loop() {
		parse(b, metadata)
	}
}

func BenchmarkContains(b *testing.B) {
	v, part := parse(b, metadata), parse(b, `{"lang": "en"}`)
	for b.Loop() {
		v.Contains(part, uninterrupted)
	}
}

func uninterrupted() error { return nil }
