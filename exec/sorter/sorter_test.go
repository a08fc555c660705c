package sorter

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/types"
)

// ascending is the kind of key whose values never fall.
const ascending, kinds = 2, 7

func randomKey(random *rand.Rand, n, kind int) Key {
	key := Key{Descending: random.IntN(2) == 0, NullsFirst: random.IntN(2) == 0}
	spread, prefix := int64(1)<<random.IntN(62), strings.Repeat("p", random.IntN(300))
	switch kind {
	case 0:
		key.Column = types.Int8.Column()
		for range n {
			types.Append(key.Column, random.Int64N(spread)-spread/2)
		}
	case 1:
		key.Column = types.Text.Column()
		for range n {
			types.Append(key.Column, prefix+strconv.FormatInt(random.Int64N(spread), 3))
		}
	case ascending:
		key.Column = types.Int8.Column()
		for i := range n {
			types.Append(key.Column, int64(i)/(1+spread%5))
		}
	case 3:
		key.Column = types.Int8.Column()
		for range n {
			types.Append(key.Column, []int64{math.MinInt64, math.MaxInt64, 0, spread}[random.IntN(4)])
		}
	case 4:
		key.Column = types.Numeric.Column()
		change := random.IntN(3) * types.BatchSize // the first row of another scale
		for i := range n {
			types.Append(key.Column, decimal.New(random.Int64N(spread)-spread/2, min(i/max(change, 1), change, 1)))
		}
	case 5:
		key.Column = types.Text.Column()
		for range n {
			types.Append(key.Column, strings.Repeat("p", random.IntN(300))+prefix[:random.IntN(2)*len(prefix)]+"q")
		}
	default:
		key.Column = types.Float8.Column()
		for range n {
			types.Append(key.Column, float64(random.IntN(7)-3)/float64(random.IntN(3)))
		}
	}
	for range random.IntN(2) * n / 5 {
		key.Column.SetNull(random.IntN(n))
	}
	return key
}

func inOrder(c *types.Column, descending bool) *types.Column {
	key, rows := Key{Column: c, Descending: descending}, make(types.Selection, c.Len())
	for i := range rows {
		rows[i] = int32(i)
	}
	slices.SortFunc(rows, func(a, b int32) int { return key.Compare(int(a), c, int(b)) })
	sorted := c.Type.NewColumn(len(rows))
	sorted.AppendRows(c, rows)
	return sorted
}

func TestAgreesWithStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	s := Sorter{Env: &functions.Env{Ctx: t.Context()}}
	for round := range 600 {
		n := random.IntN(1 << random.IntN(14))
		keys := make([]Key, 1+random.IntN(3))
		for k := range keys {
			if keys[k] = randomKey(random, n, []int{ascending, random.IntN(kinds)}[round%2]); round%3 == 0 {
				keys[k].Column = inOrder(keys[k].Column, random.IntN(2) == 0)
			}
		}
		want := make(types.Selection, n)
		for i := range want {
			want[i] = int32(i)
		}
		slices.SortStableFunc(want, func(a, b int32) (order int) {
			for _, key := range keys {
				order = cmp.Or(order, key.Compare(int(a), key.Column, int(b)))
			}
			return order
		})
		got, err := s.Sort(keys, n)
		require.NoError(t, err)
		require.True(t, slices.Equal(want, got))
		require.Zero(t, s.Env.Reserved())
	}
}
