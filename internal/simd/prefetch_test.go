package simd

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPrefetchesTakeAnyPositionAndDoNotAllocate(t *testing.T) {
	items, texts := make([]int64, cachedBytes), []string{"", "short", string(make([]byte, 200))}
	rows, wild := slices.Repeat([]int32{0, 1, 2}, prefetchRun), []int32{-1, math.MaxInt32, math.MinInt32}
	manyWild := slices.Repeat(wild, prefetchRun)
	require.Zero(t, testing.AllocsPerRun(1, func() {
		PrefetchItems(items, manyWild)
		PrefetchItemsAt(items, wild, rows)
		PrefetchTexts(texts, nil, rows)
	}))
}
