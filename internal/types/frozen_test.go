package types_test

import (
	"runtime"
	"runtime/metrics"
	"strconv"
	"strings"
	"testing"
	"weak"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/types"
)

func parsedColumn(t *testing.T, of *types.Type, rows int, text func(i int) string) *types.Column {
	c := of.NewColumn(0)
	for i := range rows {
		if i%7 == 3 {
			c.AppendNull()
		} else {
			require.NoError(t, c.ParseText(&types.Context{}, []byte(text(i)), types.NoTypmod))
		}
	}
	return c
}

func scannedBytes() int {
	runtime.GC()
	sample := []metrics.Sample{{Name: "/gc/scan/heap:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

func TestFrozenValuesOutliveTheirSourceUnscanned(t *testing.T) {
	const rows = 20_000
	for of, text := range map[*types.Type]func(int) string{
		types.Text.Type:     func(i int) string { return strings.Repeat(strconv.Itoa(i), i%3) },
		types.JSONB.Type:    func(i int) string { return "[" + strconv.Itoa(i) + "]" },
		types.Numeric.Type:  func(i int) string { return []string{strconv.Itoa(i) + ".50", "NaN"}[i%2] },
		types.Int4.Array:    func(i int) string { return []string{"{}", "{{1,2},{3,4}}", "[5:5]={" + strconv.Itoa(i) + "}"}[i%3] },
		types.Text.Array:    func(i int) string { return `{NULL,"",` + strconv.Itoa(i) + "}" },
		types.Numeric.Array: func(i int) string { return "{" + strconv.Itoa(i) + "}" },
	} {
		before := scannedBytes()
		frozen := parsedColumn(t, of, rows, text).Frozen()
		require.Less(t, scannedBytes()-before, 8*rows, "%s", of)
		some := frozen.Clone(rows-100, rows)
		runtime.GC()
		want := parsedColumn(t, of, rows, text) // which would reuse whatever has been freed
		for i := range some.Len() {
			require.Zero(t, some.Compare(i, want, rows-100+i), "%s", of)
		}
	}
}

func TestWhatPointsElsewhereIsNotFrozen(t *testing.T) {
	for of, text := range map[*types.Type]string{
		types.Numeric.Type: "1e30", types.Numeric.Array: "{1,1e30}", types.Inet.Array: "{::1}", types.Vector.Type: "[1]",
		types.Int4.Type: "1", types.Text.Type: strings.Repeat("long", 1000),
	} {
		require.Nil(t, parsedColumn(t, of, 10, func(int) string { return text }).Frozen(), "%s", of)
	}
}

func TestThawedValuesLetTheirBlockGo(t *testing.T) {
	for of, text := range map[*types.Type]string{types.Text.Type: "x", types.JSONB.Type: "[1]", types.Text.Array: "{{a},{b}}"} {
		frozen := parsedColumn(t, of, 1000, func(int) string { return text }).Frozen()
		block, kept := weak.Make(&frozen.Nulls()[0]), frozen.Clone(0, 5)
		kept.Thaw(0, kept.Len())
		runtime.GC()
		require.Nil(t, block.Value(), "%s", of)
		require.Equal(t, text, string(kept.FormatText(&types.Context{}, nil, 4)))
	}
}
