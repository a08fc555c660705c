package keyset

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

// colliding has four hashes for all of its values, so that most probes meet another key.
var colliding = types.Define(types.Def[int]{
	OID: 9001, Name: "colliding",
	AppendKey: func(dst []byte, v int) []byte { return append(dst, byte(v)) },
	Hash:      func(v int) uint64 { return uint64(v % 4) },
})

func TestAgreesWithMap(t *testing.T) {
	type tuple struct {
		number int
		text   string // "" stands for NULL
	}
	random := rand.New(rand.NewPCG(1, 2))
	env := &functions.Env{Ctx: t.Context()}
	set := New(env, functions.Args(colliding, types.Text))
	for range 3 {
		known := map[tuple]int32{}
		for range 20 {
			keys, tuples, rows := types.NewColumns(functions.Args(colliding, types.Text)), []tuple{}, types.Selection{}
			for i := range random.IntN(types.BatchSize) {
				v := tuple{random.IntN(40), strings.Repeat("x", random.IntN(60))}
				tuples = append(tuples, v)
				types.Append(keys[0], v.number)
				if types.Append(keys[1], v.text); v.text == "" {
					keys[1].SetNull(i)
				}
				if random.IntN(3) == 0 {
					rows = append(rows, int32(i))
				}
			}
			found := find(t, set, keys, rows)
			for _, i := range rows {
				want, ok := known[tuples[i]]
				if !ok {
					want = Absent
				}
				require.Equal(t, want, found[i])
			}
			ids, added, err := set.Add(keys, rows)
			require.NoError(t, err)
			var fresh types.Selection
			for _, i := range rows {
				if _, ok := known[tuples[i]]; !ok {
					known[tuples[i]], fresh = ids[i], append(fresh, i)
				}
				require.Equal(t, known[tuples[i]], ids[i])
				require.Equal(t, tuples[i].number, types.Values[int](set.Keys[0])[ids[i]])
			}
			require.True(t, slices.Equal(fresh, added))
			require.Len(t, known, set.Len())
		}
		require.Positive(t, env.Reserved())
		set.Clear()
		require.Zero(t, env.Reserved())
	}
}

func TestFindsTheOnlyTuple(t *testing.T) {
	keyTypes := functions.Args(colliding, types.Text)
	keys, set := types.NewColumns(keyTypes), New(&functions.Env{Ctx: t.Context()}, keyTypes)
	for i, number := range []int{1, 5, 1, 1, 1} {
		types.Append(keys[0], number)
		if types.Append(keys[1], "x"); i != 2 {
			keys[1].SetNull(i)
		}
	}
	_, _, err := set.Add(keys, types.Selection{0})
	require.NoError(t, err)
	require.Equal(t, []int32{0, Absent, Absent, 0}, find(t, set, keys, types.FirstRows(4))[:4])
	require.Equal(t, int32(0), find(t, set, keys, types.Selection{0})[0])
	ids, _, err := set.Add(keys, types.FirstRows(5))
	require.NoError(t, err)
	require.Equal(t, []int32{0, 0, 0}, []int32{ids[0], ids[3], ids[4]})
	require.Equal(t, 3, set.Len())
}

func TestIntegersAgreeWithMapInEitherTable(t *testing.T) {
	type key struct {
		value int64
		null  bool
	}
	random := rand.New(rand.NewPCG(5, 6))
	env := &functions.Env{Ctx: t.Context()}
	set, batchesByTable := New(env, functions.Args(types.Int8)), map[bool]int{}
	for range 40 {
		known := map[key]int32{}
		middle := []int64{0, math.MaxInt64 - 3000, math.MinInt64 + 3000}[random.IntN(3)]
		spread, drift, nulls := int64(1)<<random.IntN(17), random.Int64N(2000)-1000, random.IntN(2)
		for range 16 {
			column, keys, rows := types.Int8.Column(), []key{}, types.Selection{}
			for i := range random.IntN(types.BatchSize) {
				k := key{value: middle + random.Int64N(spread)}
				if random.IntN(10_000) == 0 {
					k.value += 1 << random.IntN(62)
				}
				if types.Append(column, k.value); random.IntN(50) < nulls {
					column.SetNull(i)
					k = key{null: true}
				}
				if keys = append(keys, k); random.IntN(3) > 0 {
					rows = append(rows, int32(i))
				}
			}
			found := slices.Clone(find(t, set, []*types.Column{column}, rows))
			ids, added, err := set.Add([]*types.Column{column}, rows)
			require.NoError(t, err)
			before := int32(len(known))
			var fresh types.Selection
			for _, i := range rows {
				if _, ok := known[keys[i]]; !ok {
					known[keys[i]], fresh = ids[i], append(fresh, i)
				}
				want := known[keys[i]]
				require.True(t, ids[i] == want && column.Compare(int(i), set.Keys[0], int(want)) == 0)
				require.True(t, want < before && found[i] == want || want >= before && found[i] == Absent)
			}
			require.True(t, slices.Equal(fresh, added))
			require.Len(t, known, set.Len())
			middle += drift
			batchesByTable[set.direct.inUse()]++
		}
		set.Clear()
		require.Zero(t, env.Reserved())
	}
	require.Greater(t, min(batchesByTable[true], batchesByTable[false]), 100)
}

func find(t *testing.T, set *Set, keys []*types.Column, rows types.Selection) []int32 {
	ids, err := set.Find(keys, rows)
	require.NoError(t, err)
	return ids
}
