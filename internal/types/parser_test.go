package types_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// The run is longer than a batch, and each value is followed by a part of itself, which usually fails.
func TestARunReadsAsItsValuesDoAlone(t *testing.T) {
	for _, samples := range sampleColumns(t) {
		for _, binary := range []bool{false, true} {
			alone, together := samples.Type.NewColumn(0), samples.Type.NewColumn(0)
			run, shared := types.Parser{Expected: 100}, &types.Context{Bytes: new(lists.Slab[byte])}
			for i := range 3 * types.BatchSize / 2 {
				row := i % samples.Len()
				if samples.IsNull(row) {
					continue
				}
				whole := samples.FormatNullable(defaults, nil, row, binary)[4:]
				for _, input := range [][]byte{whole, whole[:len(whole)*9/10]} {
					err := (*types.Parser)(nil).Parse(defaults, alone, input, types.NoTypmod, binary)
					if got := run.Parse(shared, together, input, types.NoTypmod, binary); got != nil || err != nil {
						require.Equal(t, err, got)
					}
				}
				clear(whole)
			}
			require.Equal(t, spellings(alone), spellings(together), "%s", samples.Type)
			rows := types.FirstRows(min(alone.Len(), types.BatchSize))
			require.Equal(t, alone.Bytes(rows), together.Bytes(rows), "%s", samples.Type)
		}
	}
}

func TestARunOfArraysAndRowsAllocatesLittle(t *testing.T) {
	const count = 1000
	all := elementTypes()
	for of, text := range map[*types.Type]string{types.Int4.Array: "{1,NULL}", types.Varchar.Array: `{a,"b c"}`, all[len(all)-1]: `(1.5,"a b")`} {
		input, c := []byte(text), of.NewColumn(count)
		require.Less(t, testing.AllocsPerRun(1, func() {
			run, shared := types.Parser{Expected: count}, &types.Context{Bytes: new(lists.Slab[byte])}
			for c.Reset(0); c.Len() < count; {
				if err := run.Parse(shared, c, input, types.NoTypmod, false); err != nil {
					t.Fatal(err)
				}
			}
		}), count/20.0, "%s", of)
	}
}
